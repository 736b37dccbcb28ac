package dev.propolis.cost;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.calcite.util.ImmutableBitSet;

/** What is expected of a sub-plan's rows. */
public final class Estimate {
  private static final double MAX_ROWS = 1e18;

  private final double rows;
  private final List<ColumnEstimate> columns;

  public Estimate(double rows, List<ColumnEstimate> columns) {
    double bounded = Math.max(1, Math.min(MAX_ROWS, rows));
    this.rows = bounded;
    this.columns =
        columns.stream()
            .map(c -> c.distinct() > bounded ? c.withDistinct(bounded) : c)
            .collect(toList());
  }

  public double rows() {
    return rows;
  }

  public List<ColumnEstimate> columns() {
    return columns;
  }

  List<ColumnEstimate> columns(ImmutableBitSet some) {
    return some.asList().stream().map(columns::get).collect(toList());
  }

  public ColumnEstimate column(int index) {
    return columns.get(index);
  }

  public double rowBytes() {
    return columns.stream().mapToDouble(ColumnEstimate::bytes).sum();
  }

  public double rowBytes(Collection<Integer> some) {
    return some.stream().mapToDouble(index -> column(index).bytes()).sum();
  }

  public double bytes() {
    return rows * rowBytes();
  }

  /** The number of different combinations of some columns' values. */
  double combinations(Iterable<Integer> keys) {
    Map<Object, List<ColumnEstimate>> bySource = new HashMap<>();
    int count = 0;
    for (int key : keys) {
      ColumnEstimate column = columns.get(key);
      bySource
          .computeIfAbsent(column.source() == null ? key : column.source(), k -> new ArrayList<>())
          .add(column);
      count++;
    }
    double possible = 1;
    double largest = 1;
    for (List<ColumnEstimate> siblings : bySource.values()) {
      double product =
          siblings.stream().mapToDouble(ColumnEstimate::distinct).reduce(1, (a, b) -> a * b);
      double sourceRows = siblings.stream().mapToDouble(ColumnEstimate::sourceRows).max().orElse(1);
      double own = count == 1 ? product : Math.min(product, sourceRows);
      possible = Math.min(MAX_ROWS, possible * own);
      largest = Math.max(largest, own);
    }
    // Rows fall into the possible combinations at random, so some of those stay empty.
    return Math.min(rows, Math.max(largest, possible * -Math.expm1(-rows / possible)));
  }

  /** A random share of the rows. */
  Estimate thinned(double share) {
    return new Estimate(
        rows * share, columns.stream().map(c -> c.thinned(rows, share)).collect(toList()));
  }

  Estimate withColumn(int index, ColumnEstimate column) {
    List<ColumnEstimate> changed = new ArrayList<>(columns);
    changed.set(index, column);
    return new Estimate(rows, changed);
  }

  boolean hasSample() {
    return columns.stream().anyMatch(column -> column.sample() != null);
  }

  Estimate withSamples(UnaryOperator<Sample> change) {
    return !hasSample()
        ? this
        : new Estimate(
            rows,
            columns.stream()
                .map(c -> c.sample() == null ? c : c.withSample(change.apply(c.sample())))
                .collect(toList()));
  }
}
