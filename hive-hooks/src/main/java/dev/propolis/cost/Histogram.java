package dev.propolis.cost;

import java.util.Arrays;

/**
 * The values at evenly spaced ranks of a column, so that each stands for the same share of its rows
 * other than NULL.
 */
public final class Histogram {
  public static final Histogram NONE = new Histogram(new double[0]);

  /** Fewer ranks say less than the column's range does. */
  private static final int LEAST_RANKS = 10;

  private final double[] quantiles;

  public Histogram(double[] quantiles) {
    this.quantiles = quantiles;
  }

  boolean isKnown() {
    return quantiles.length >= LEAST_RANKS;
  }

  Histogram between(double low, double high) {
    return new Histogram(
        Arrays.stream(quantiles).filter(value -> value >= low && value <= high).toArray());
  }

  /** The share of the values in a closed range. */
  double share(double low, double high) {
    return (double) between(low, high).quantiles.length / quantiles.length;
  }

  /** The share of the rows that hold a value, if it is common enough to show; otherwise 0. */
  double shareOfCommon(double value) {
    return isKnown() && between(value, value).quantiles.length > 1 ? share(value, value) : 0;
  }

  double commonestShare() {
    return Arrays.stream(quantiles).map(this::shareOfCommon).max().orElse(0);
  }
}
