package dev.propolis.cost;

import static dev.propolis.cost.OperatorCosts.missFactor;
import static dev.propolis.cost.OperatorCosts.rowFactor;

import dev.propolis.plan.DistinctValues;
import dev.propolis.plan.Plans;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** The cost of an aggregate. Each task hashes its own rows, and shuffles the groups. */
final class Aggregation {
  /**
   * Measured: at this many groups, a row's key, entry and each call's state are no longer in the
   * nearest caches.
   */
  private static final double CACHED_STATES = 20_000;

  /** Measured: fetching one of those then costs this share of hashing a key. */
  private static final double STATE_MISS = 0.5;

  /** Hive's vectorized map-side aggregation flushes at this many groups. */
  private static final double MAX_HASHED_GROUPS = 1_000_000;

  /**
   * Measured: a reducer with DISTINCT calls is not vectorized, which adds this many shuffles'
   * worth.
   */
  private static final double ROW_MODE_FACTOR = 2;

  private final CostProfile profile;
  private final OperatorCosts operators;
  private final Aggregate aggregate;
  private final Estimate input;

  /** The arguments of DISTINCT calls are hashed and shuffled as further keys. */
  private final ImmutableBitSet extraKeys;

  private final double rows;
  private final double groups;
  private final double emitted;
  private final double keyBytes;
  private final double stateBytes;

  Aggregation(Aggregate aggregate, Estimate input, CostProfile profile, OperatorCosts operators) {
    List<AggregateCall> calls = aggregate.getAggCallList();
    this.aggregate = aggregate;
    this.input = input;
    this.profile = profile;
    this.operators = operators;
    extraKeys = DistinctValues.arguments(aggregate);
    rows = input.rows() * aggregate.getGroupSets().size();
    groups = Estimator.groups(aggregate, input, extraKeys);
    double flushedShare = Math.max(0, 1 - MAX_HASHED_GROUPS / groups);
    emitted =
        Math.min(
            Estimator.mostGroups(aggregate, input) * aggregate.getGroupSets().size(),
            groups * profile.tasks(input.rows()) + rows * flushedShare);
    keyBytes =
        aggregate.getGroupSet().union(extraKeys).asList().stream()
            .mapToDouble(key -> Math.max(8, input.column(key).bytes()))
            .sum();
    stateBytes =
        calls.stream().mapToDouble(call -> SqlTypeUtil.isDecimal(call.getType()) ? 24 : 8).sum();
  }

  Cost mapSide() {
    double perRow =
        profile.get(Constant.GROUP_NANOS) * keyWeight() * missFactor(groups)
            + profile.get(Constant.COMPARE_NANOS) * aggregate.getAggCallList().size()
            + profile.get(Constant.GROUP_NANOS)
                * STATE_MISS
                * (2 + aggregate.getAggCallList().size())
                * Math.min(1, groups / CACHED_STATES);
    double perGroup = profile.get(Constant.BUILD_NANOS) * rowFactor(stateBytes) / 2;
    return profile.work(rows * perRow + emitted * perGroup, input.rows());
  }

  /**
   * Measured, against a single number: further ones add a third each, and a short text as much as
   * two and a half.
   */
  private double keyWeight() {
    double weight = aggregate.getGroupSet().union(extraKeys).isEmpty() ? 0 : 2.0 / 3;
    for (int key : aggregate.getGroupSet().union(extraKeys)) {
      RelDataType type = Plans.column(aggregate.getInput(), key).getType();
      weight +=
          SqlTypeUtil.isCharacter(type) || SqlTypeUtil.isDecimal(type)
              ? 2 + input.column(key).bytes() / 16
              : 1.0 / 3;
    }
    return weight;
  }

  Cost reduceSide() {
    Cost shuffle =
        operators.shuffle(
            emitted * Math.max(1, extraKeys.cardinality()),
            keyBytes + stateBytes,
            Math.min(emitted, groups * profile.get(Constant.ROWS_PER_TASK)));
    if (extraKeys.isEmpty() || aggregate.getGroupCount() == 0) {
      return shuffle;
    }
    return shuffle.plus(
        operators.work(
            emitted,
            ROW_MODE_FACTOR
                * profile.get(Constant.SHUFFLE_NANOS)
                * rowFactor(keyBytes + stateBytes)));
  }
}
