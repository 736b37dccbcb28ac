package dev.propolis.cost;

import dev.propolis.plan.Exprs;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The sampled rows of one scan that the predicates tried so far have left. A further predicate is
 * tried on those, so shares are joint and not a product.
 */
public final class Sample {
  /** Fewer rows say no more than a guess does. */
  private static final int LEAST_ROWS = 20;

  private final SampledRows rows;
  private final ImmutableBitSet left;

  private Sample(SampledRows rows, ImmutableBitSet left) {
    this.rows = rows;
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
    Sample sample = new Sample(rows, ImmutableBitSet.range(rows.size()));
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
    return tried(
            input,
            predicate,
            (all, kept) -> input.withSamples(other -> other.equals(all) ? kept : other))
        .orElse(input);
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
    return input.withSamples(
        sample -> copies.computeIfAbsent(sample, s -> new Sample(s.rows, s.left)));
  }

  private static Optional<Sample> behind(Estimate input, RexNode predicate) {
    if (!input.hasSample() || !couldMeasure(predicate)) {
      return Optional.empty();
    }
    Set<Sample> samples = new HashSet<>();
    Exprs.columns(predicate).forEach(column -> samples.add(input.column(column).sample()));
    return Optional.ofNullable(samples.size() == 1 ? samples.iterator().next() : null)
        .filter(sample -> sample.left.cardinality() >= LEAST_ROWS);
  }

  private Optional<Sample> where(Estimate input, RexNode predicate) {
    RexNode onTable = Exprs.renumber(predicate, column -> input.column(column).sampledColumn());
    return rows.passing(onTable).map(passing -> new Sample(rows, left.intersect(passing)));
  }
}
