package dev.propolis.cost;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Statistics to which samples of some tables are added. */
public final class SampledStatistics implements TableStatistics {
  private final TableStatistics stored;
  private final Map<List<String>, ? extends SampledRows> samples;

  /** {@code samples} are by the qualified names of their tables. */
  public SampledStatistics(
      TableStatistics stored, Map<List<String>, ? extends SampledRows> samples) {
    this.stored = stored;
    this.samples = samples;
  }

  /**
   * As if every row, or none, passed each predicate on these columns of a table that is guessed at.
   */
  public static TableStatistics extreme(
      TableStatistics stored, List<String> table, ImmutableBitSet columns, boolean allPass) {
    SampledRows rows =
        new SampledRows() {
          @Override
          public int size() {
            return 1000;
          }

          @Override
          public ImmutableBitSet columns() {
            return columns;
          }

          @Override
          public Optional<ImmutableBitSet> passing(RexNode predicate) {
            return Optional.of(ImmutableBitSet.range(allPass ? size() : 0));
          }

          @Override
          public double commonestShare(int column) {
            return 0;
          }
        };
    return new SampledStatistics(stored, Collections.singletonMap(table, rows));
  }

  @Override
  public Estimate estimate(TableScan scan) {
    SampledRows rows = samples.get(scan.getTable().getQualifiedName());
    return rows == null ? stored.estimate(scan) : Sample.attach(stored.estimate(scan), rows);
  }

  @Override
  public Optional<String> missing(TableScan scan) {
    return stored.missing(scan);
  }

  @Override
  public int partitions(TableScan scan) {
    return stored.partitions(scan);
  }
}
