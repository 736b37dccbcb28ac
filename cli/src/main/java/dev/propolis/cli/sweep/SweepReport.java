package dev.propolis.cli.sweep;

import dev.propolis.cli.compare.Svg;
import java.util.List;
import java.util.Locale;

/** The sweeps as a table, and as a chart with a panel for each. */
public final class SweepReport {
  private static final int PANEL_WIDTH = 400;
  private static final int PANEL_HEIGHT = 190;
  private static final int MARGIN = 45;
  private static final int PLOT_HEIGHT = 110;
  private static final String KEPT = "#555555";
  private static final String APPLIED = "#c98a12";

  private SweepReport() {}

  public static String table(List<Curves> sweeps) {
    StringBuilder table =
        new StringBuilder(
            "| sweep | quantity | the times cross at | the choice flips at |\n|---|---|---|---|\n");
    for (Curves curves : sweeps) {
      table.append(
          "| %s | %s | %s | %s |\n"
              .formatted(
                  curves.sweep().label(),
                  curves.sweep().quantity,
                  number(curves.crossing()),
                  number(curves.flip())));
    }
    return table.toString();
  }

  public static String svg(List<Curves> sweeps) {
    Svg svg = new Svg(2 * PANEL_WIDTH, 25 + PANEL_HEIGHT * ((sweeps.size() + 1) / 2));
    svg.write(
        8, 16, "start", "Seconds with each way forced. A dot marks the one that Propolis chooses.");
    for (int i = 0; i < sweeps.size(); i++) {
      int row = i / 2;
      svg.add("<g transform='translate(%d,%d)'>", i % 2 * PANEL_WIDTH, 50 + row * PANEL_HEIGHT);
      panel(svg, sweeps.get(i));
      svg.add("</g>");
    }
    return svg.finish();
  }

  private static void panel(Svg svg, Curves curves) {
    List<Curves.Point> points = curves.points();
    double most =
        points.stream()
            .mapToDouble(point -> Math.max(point.kept(), point.applied()))
            .max()
            .orElseThrow();
    svg.add(
        "<path d='M%d 0V%dH%d' fill='none' stroke='#bbb'/>",
        MARGIN, PLOT_HEIGHT, PANEL_WIDTH - MARGIN);
    svg.write(MARGIN - 6, 4, "end", number(most));
    svg.write(MARGIN - 6, PLOT_HEIGHT, "end", "0");
    points.forEach(point ->
        svg.write(
            across(points, point), PLOT_HEIGHT + 15, "middle", Integer.toString(point.value())));
    svg.write(PANEL_WIDTH / 2.0, PLOT_HEIGHT + 32, "middle", curves.sweep().quantity);
    for (boolean applied : List.of(false, true)) {
      String colour = applied ? APPLIED : KEPT;
      StringBuilder line = new StringBuilder();
      for (Curves.Point point : points) {
        double x = across(points, point);
        double y = PLOT_HEIGHT * (1 - (applied ? point.applied() : point.kept()) / most);
        line.append(Math.round(x)).append(',').append(Math.round(y)).append(' ');
        if (point.chosen() == applied) {
          svg.add("<circle cx='%.0f' cy='%.0f' r='4' fill='%s'/>", x, y, colour);
        }
      }
      svg.add("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>", line, colour);
      Sweep.Choice choice = curves.sweep().choice;
      svg.add(
          "<text x='%d' y='-8' fill='%s'>%s</text>",
          MARGIN + (applied ? 50 : 0), colour, applied ? choice.applied : choice.kept);
    }
  }

  private static double across(List<Curves.Point> points, Curves.Point point) {
    double first = points.getFirst().value();
    return MARGIN
        + (PANEL_WIDTH - 2 * MARGIN)
            * Math.log(point.value() / first)
            / Math.log(points.getLast().value() / first);
  }

  private static String number(double value) {
    return Double.isNaN(value) ? "no point" : String.format(Locale.ROOT, "%.1f", value);
  }
}
