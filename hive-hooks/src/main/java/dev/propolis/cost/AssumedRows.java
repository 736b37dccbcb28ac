package dev.propolis.cost;

import java.util.Optional;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** The most or the least that a sample could show of one kind of guess. It knows nothing else. */
public final class AssumedRows implements SampledRows {
  private static final int SIZE = 1000;

  private final ImmutableBitSet columns;
  private final Optional<ImmutableBitSet> passing;
  private final Optional<Double> distinctShare;

  private AssumedRows(
      ImmutableBitSet columns, Optional<ImmutableBitSet> passing, Optional<Double> distinctShare) {
    this.columns = columns;
    this.passing = passing;
    this.distinctShare = distinctShare;
  }

  /** Every row passes each predicate on these columns, or none does. */
  public static SampledRows filtered(ImmutableBitSet columns, boolean allPass) {
    return new AssumedRows(
        columns, Optional.of(ImmutableBitSet.range(allPass ? SIZE : 0)), Optional.empty());
  }

  /** Each row differs in these columns, or the rows of a record agree in all of them. */
  public static SampledRows grouped(ImmutableBitSet columns, boolean allDiffer) {
    return new AssumedRows(
        columns, Optional.empty(), Optional.of(allDiffer ? 1 : 1 / ColumnEstimate.RECORD_ROWS));
  }

  @Override
  public int size() {
    return SIZE;
  }

  @Override
  public ImmutableBitSet columns() {
    return columns;
  }

  @Override
  public Optional<ImmutableBitSet> passing(RexNode predicate) {
    return passing;
  }

  @Override
  public double commonestShare(int column) {
    return 0;
  }

  @Override
  public Optional<Double> distinctShare(ImmutableBitSet some) {
    return distinctShare;
  }
}
