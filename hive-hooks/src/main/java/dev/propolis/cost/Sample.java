package dev.propolis.cost;

import dev.propolis.plan.Exprs;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * The sampled rows of one scan that the predicates tried so far have left. A further predicate is
 * tried on those, so shares are joint and not a product.
 */
public final class Sample {
  private final SampledRows rows;
  private final double scannedRows;
  private final ImmutableBitSet left;

  /** The share of the scan's rows that filters and joins have kept, by the columns they tested. */
  private final Map<ImmutableBitSet, Double> keptShares;

  private Sample(
      SampledRows rows,
      double scannedRows,
      ImmutableBitSet left,
      Map<ImmutableBitSet, Double> keptShares) {
    this.keptShares = keptShares;
    this.rows = rows;
    this.scannedRows = scannedRows;
    this.left = left;
  }

  /** Whether statistics say nothing of a predicate, and a sample could be asked. */
  public static boolean couldMeasure(RexNode predicate) {
    boolean guessed =
        Exprs.any(
            predicate,
            e ->
                e instanceof RexCall
                    && !e.isA(SqlKind.CAST)
                    && !e.isA(SqlKind.ROW)
                    && (!Exprs.isPlainTest(e) || comparesColumns(e)));
    return guessed && Exprs.isMovable(predicate);
  }

  private static boolean comparesColumns(RexNode call) {
    return call.isA(SqlKind.COMPARISON)
        && Exprs.parts(call).stream().filter(part -> !Exprs.columns(part).isEmpty()).count() > 1;
  }

  /** A scan's estimate, with a sample of its table behind the columns that were read. */
  static Estimate attach(Estimate scan, SampledRows rows) {
    Sample sample =
        new Sample(rows, scan.rows(), ImmutableBitSet.range(rows.size()), Collections.emptyMap());
    Estimate result = scan;
    for (int column : rows.columns()) {
      result =
          result.withColumn(
              column, scan.column(column).sampled(sample, column, rows.commonestShare(column)));
    }
    return result;
  }

  static Optional<Double> share(Estimate input, RexNode predicate) {
    // Half a row, since none in the sample does not mean none in the table.
    return tried(
        input,
        predicate,
        (all, kept) -> Math.max(0.5, kept.left.cardinality()) / all.left.cardinality());
  }

  /** The estimate with only those rows in its sample that pass. */
  static Estimate narrow(Estimate input, RexNode predicate) {
    return tried(input, predicate, (all, kept) -> all.replacedIn(input, kept)).orElse(input);
  }

  /** What comes of a sample and those of its rows that pass, if the predicate can be tried. */
  private static <T> Optional<T> tried(
      Estimate input, RexNode predicate, BiFunction<Sample, Sample, T> result) {
    return behind(input, predicate)
        .flatMap(all -> all.where(input, predicate).map(kept -> result.apply(all, kept)));
  }

  /** In a self-join, the sampled rows of one side are not the partners of those of the other. */
  static Estimate apart(Estimate input) {
    Map<Sample, Sample> copies = new HashMap<>();
    return input.withSamples(sample -> copies.computeIfAbsent(sample, s -> s.leaving(s.left)));
  }

  private static Optional<Sample> behind(Estimate input, RexNode predicate) {
    if (!input.hasSample() || !couldMeasure(predicate)) {
      return Optional.empty();
    }
    List<ColumnEstimate> tested = input.columns(Exprs.columns(predicate));
    return common(tested)
        .filter(sample -> tested.stream().allMatch(ColumnEstimate::isSampled))
        .filter(sample -> sample.left.cardinality() >= SampledRows.LEAST_ROWS);
  }

  private static Optional<Sample> common(List<ColumnEstimate> columns) {
    Set<Sample> samples = new HashSet<>();
    columns.forEach(column -> samples.add(column.sample()));
    return Optional.ofNullable(samples.size() == 1 ? samples.iterator().next() : null);
  }

  /** Empty unless one sample holds columns that determine all of these. */
  private static Optional<ImmutableBitSet> determinants(List<ColumnEstimate> columns) {
    return common(columns)
        .filter(sample -> columns.stream().noneMatch(c -> c.determinants().isEmpty()))
        .map(
            sample -> ImmutableBitSet.union(Util.transform(columns, ColumnEstimate::determinants)));
  }

  /** A column whose value follows from those of {@code causes}, as far as a sample has them. */
  static ColumnEstimate derived(ColumnEstimate column, List<ColumnEstimate> causes) {
    return column.sample() != null
        ? column
        : determinants(causes)
            .map(sampled -> column.determinedBy(causes.get(0).sample(), sampled))
            .orElse(column);
  }

  /** Notes that a test of some columns has kept a share of the rows. */
  static Estimate tested(Estimate result, List<ColumnEstimate> columns, double share) {
    Optional<ImmutableBitSet> sampled = determinants(columns);
    if (!sampled.isPresent()) {
      return result;
    }
    Sample before = columns.get(0).sample();
    Map<ImmutableBitSet, Double> shares = new TreeMap<>(before.keptShares);
    shares.merge(sampled.get(), share, (a, b) -> a * b);
    return before.replacedIn(
        result, new Sample(before.rows, before.scannedRows, before.left, shares));
  }

  private Estimate replacedIn(Estimate estimate, Sample next) {
    return estimate.withSamples(other -> other.equals(this) ? next : other);
  }

  /** A bound on the combinations of some columns, since a part repeats less than the whole. */
  static Optional<Double> mostCombinations(List<ColumnEstimate> columns) {
    return determinants(columns)
        .flatMap(sampled -> columns.get(0).sample().mostCombinations(sampled));
  }

  /**
   * A test removes its share of the combinations only if they include what it tests. Including that
   * adds none where it follows from them, as an order's date does from its number.
   */
  private Optional<Double> mostCombinations(ImmutableBitSet columns) {
    Optional<Double> least = rows.distinctShare(columns);
    ImmutableBitSet counted = columns;
    double kept = 1;
    for (Map.Entry<ImmutableBitSet, Double> test : keptShares.entrySet()) {
      ImmutableBitSet more = counted.union(test.getKey());
      double share = rows.distinctShare(more).orElse(1.0) * kept * test.getValue();
      if (share < least.orElse(0.0)) {
        least = Optional.of(share);
        counted = more;
        kept *= test.getValue();
      }
    }
    return least.map(share -> Math.max(1, share * scannedRows));
  }

  private Optional<Sample> where(Estimate input, RexNode predicate) {
    RexNode onTable = Exprs.renumber(predicate, column -> input.column(column).sampledColumn());
    return rows.passing(onTable).map(passing -> leaving(left.intersect(passing)));
  }

  private Sample leaving(ImmutableBitSet some) {
    return new Sample(rows, scannedRows, some, keptShares);
  }
}
