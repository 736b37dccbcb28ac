package dev.propolis.share;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexCorrelVariable;

/**
 * Where Hive's own plan may give wrong rows. Sharing could hide the cause from Hive, and the rows
 * must be Hive's.
 */
public final class HiveFaults {
  private HiveFaults() {}

  /** What Hive does to this statement, if it meets one of the faults. */
  public static Optional<String> in(RelNode written, RelNode hivePlan) {
    if (Plans.anyExpression(hivePlan, Exprs::hasOpenNotBetween)) {
      return Optional.of("drops rows where a bound of NOT BETWEEN is NULL");
    }
    if (Plans.nodes(written).stream()
        .noneMatch(node -> node instanceof Aggregate && !Aggregate.isSimple((Aggregate) node))) {
      return Optional.empty();
    }
    if (Plans.anyExpression(written, e -> Exprs.any(e, RexCorrelVariable.class::isInstance))) {
      return Optional.of("drops subtotals anywhere in a statement with a correlated subquery");
    }
    if (RolledUpKeys.mayMislead(written, hivePlan)) {
      return Optional.of("drops the NULL of a subtotal where the key is filtered or constant");
    }
    return Plans.nodes(hivePlan).stream()
        .filter(Values.class::isInstance)
        .findAny()
        .map(empty -> "drops subtotals of rows that it proves to be none");
  }
}
