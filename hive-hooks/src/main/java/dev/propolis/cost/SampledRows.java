package dev.propolis.cost;

import java.util.Optional;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Rows that were read from one table. Columns are numbered as in the table. */
public interface SampledRows {
  /** Fewer rows say no more than a guess does. */
  int LEAST_ROWS = 20;

  int size();

  ImmutableBitSet columns();

  /** The numbers of the rows that pass; empty if there is no time left to find out. */
  Optional<ImmutableBitSet> passing(RexNode predicate);

  /** The share of the rows that hold the column's commonest value. */
  double commonestShare(int column);

  /**
   * The different combinations of these columns' values, as a share of the rows that have no NULL
   * in them; empty if there are too few of those, or no time is left.
   */
  Optional<Double> distinctShare(ImmutableBitSet some);
}
