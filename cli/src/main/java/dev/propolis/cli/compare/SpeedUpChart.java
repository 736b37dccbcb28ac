package dev.propolis.cli.compare;

import java.util.LinkedHashMap;
import java.util.Map;

/** Bars on a logarithmic scale, so that twice as fast and twice as slow are equally long. */
public final class SpeedUpChart {
  private static final int ROW = 18;
  private static final int PER_DOUBLING = 110;
  private static final int LETTER = 7;

  private SpeedUpChart() {}

  /** Names whose speed-up is not a number are left out. */
  public static String svg(Map<String, Double> speedUps) {
    Map<String, Double> shown = new LinkedHashMap<>(speedUps);
    shown.values().removeIf(value -> !Double.isFinite(value));
    int least =
        (int)
            Math.floor(
                Math.min(
                    -1,
                    shown.values().stream().mapToDouble(SpeedUpChart::doublings).min().orElse(0)));
    int most =
        (int)
            Math.ceil(
                Math.max(
                    1,
                    shown.values().stream().mapToDouble(SpeedUpChart::doublings).max().orElse(0)));
    int labels = 16 + LETTER * shown.keySet().stream().mapToInt(String::length).max().orElse(0);
    int origin = labels + 16 - least * PER_DOUBLING;
    int width = origin + most * PER_DOUBLING + 50;
    int height = 50 + ROW * shown.size();
    Svg svg = new Svg(width, height);
    svg.write(8, 16, "start", "Times as fast as stock Hive");
    for (int power = least; power <= most; power++) {
      int x = origin + power * PER_DOUBLING;
      svg.add(
          "<line x1='%d' x2='%d' y1='40' y2='%d' stroke='%s'/>",
          x, x, height - 6, power == 0 ? "#333" : "#ddd");
      svg.write(x, 35, "middle", power < 0 ? "1/" + (1 << -power) : Integer.toString(1 << power));
    }
    int y = 44;
    for (Map.Entry<String, Double> bar : shown.entrySet()) {
      double length = doublings(bar.getValue()) * PER_DOUBLING;
      svg.write(labels, y + 11, "end", bar.getKey());
      svg.add(
          "<rect x='%.1f' y='%d' width='%.1f' height='13' fill='%s'/>",
          origin + Math.min(0, length), y, Math.abs(length), length < 0 ? "#b2432f" : "#c98a12");
      svg.add(
          "<text x='%.1f' y='%d'>%.1f</text>",
          origin + Math.max(0, length) + 4, y + 11, bar.getValue());
      y += ROW;
    }
    return svg.finish();
  }

  private static double doublings(double ratio) {
    return Math.log(ratio) / Math.log(2);
  }
}
