package dev.propolis.cli.compare;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.apache.commons.text.StringEscapeUtils;

/** A drawing on a white ground. */
public final class Svg {
  private final StringBuilder text = new StringBuilder();

  public Svg(int width, int height) {
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
            + " font-size='12'>",
        width, height);
    add("<rect width='100%%' height='100%%' fill='white'/>");
  }

  @FormatMethod
  public void add(String template, Object... values) {
    text.append(String.format(Locale.ROOT, template, values)).append('\n');
  }

  /** {@code anchor} is start, middle or end. */
  public void write(double x, double y, String anchor, String words) {
    add(
        "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>",
        x, y, anchor, StringEscapeUtils.escapeXml10(words));
  }

  public String finish() {
    return text + "</svg>\n";
  }
}
