package dev.propolis.cli.sweep;

import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** What one sweep measured. */
public record Curves(Sweep sweep, List<Curves.Point> points) {
  /** The seconds of Hive's way and of the other, and whether Propolis chose the other. */
  public record Point(int value, double kept, double applied, boolean chosen) {
    private double advantage() {
      return Math.log(kept / applied);
    }
  }

  /** Where the times cross, between two points on a logarithmic axis; NaN if they do not. */
  public double crossing() {
    int before = change(Point::advantage);
    if (before < 0) {
      return Double.NaN;
    }
    double first = Math.abs(points.get(before).advantage());
    return between(before, first / (first + Math.abs(points.get(before + 1).advantage())));
  }

  /** Halfway between the two points at which the choice differs; NaN if it never does. */
  public double flip() {
    int before = change(point -> point.chosen() ? 1 : -1);
    return before < 0 ? Double.NaN : between(before, 0.5);
  }

  /**
   * The point after which a figure changes its sign. If noise makes it change often, the one that
   * fits best, where a figure counts by its size: a near tie says little.
   */
  private int change(ToDoubleFunction<Point> figure) {
    double last = Math.signum(figure.applyAsDouble(points.getLast()));
    ToDoubleFunction<Integer> fit =
        before -> last * points.stream().skip(before + 1L).mapToDouble(figure).sum();
    return IntStream.range(-1, points.size() - 1)
        .boxed()
        .max(Comparator.comparingDouble(fit))
        .orElseThrow();
  }

  private double between(int before, double share) {
    double low = points.get(before).value();
    return low * Math.pow(points.get(before + 1).value() / low, share);
  }
}
