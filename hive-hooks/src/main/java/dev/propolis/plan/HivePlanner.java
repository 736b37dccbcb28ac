package dev.propolis.plan;

import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;

/** The phases of Hive's own optimizer. None of them changes the plan that it is given. */
public interface HivePlanner {
  /** Turns subqueries into joins. */
  RelNode decorrelate(RelNode plan);

  /**
   * Writes averages and variances as the sums and counts that Hive computes them from, over the
   * same input.
   */
  RelNode expandAggregate(Aggregate aggregate);

  /** Pushes filters down, prunes partitions and trims columns. */
  RelNode pushDown(RelNode plan);

  /**
   * Orders the joins of a pushed-down plan, and does all else that precedes the conversion into
   * operators.
   */
  RelNode orderJoins(RelNode pushed);

  /** A scan that Hive tells apart from every other scan of the table. */
  RelNode scan(TemporaryTable table);

  /** The partitions that an optimized plan reads. */
  Set<String> partitions(RelNode plan);

  /** Why data derived from this plan's tables must not go to scratch space, if it must not. */
  Optional<String> storageObstacle(RelNode plan);

  /** Hive's strict mode refuses the plan, because a scan has no partition filter. */
  final class UnprunedScanException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnprunedScanException(Throwable cause) {
      super(cause);
    }
  }
}
