package dev.propolis.share;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.JoinBlock;
import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexSubQuery;

/**
 * Turns subqueries into joins without losing repeats. Hive's decorrelation moves filters into the
 * copies of a CTE, so it is shown a placeholder for each, and their common body is put back after.
 */
public final class Subqueries {
  private final Planning planning;
  private final Predicate<RelNode> repeated;
  private final Map<Integer, RelNode> done = new HashMap<>();

  private Subqueries(Planning planning, RelNode root) {
    this.planning = planning;
    this.repeated = planning.labels().repeatedIn(root).and(Subqueries::canBeHidden);
  }

  public static RelNode remove(Planning planning, RelNode root) {
    return new Subqueries(planning, root).remove(root);
  }

  private RelNode remove(RelNode plan) {
    if (!Plans.anyExpression(
        plan, expression -> Exprs.any(expression, RexSubQuery.class::isInstance))) {
      return plan;
    }
    int shape = planning.shapes().of(plan);
    if (!done.containsKey(shape)) {
      done.put(shape, planning.labels().inherit(plan, decorrelateAroundRepeats(plan)));
    }
    return done.get(shape);
  }

  private RelNode decorrelateAroundRepeats(RelNode plan) {
    Map<TemporaryTable, RelNode> bodies = new HashMap<>();
    RelNode outline =
        Plans.replace(
            plan,
            node -> {
              if (node.equals(plan) || !repeated.test(node)) {
                return null;
              }
              TemporaryTable placeholder = TemporaryTable.placeholder("body" + bodies.size(), node);
              bodies.put(placeholder, Plans.projectLikeIfNeeded(node, remove(node)));
              return planning.hive().scan(placeholder);
            });
    return Plans.replace(
        planning.hive().decorrelate(outline),
        node -> TemporaryTable.scannedBy(node).map(bodies::get).orElse(null));
  }

  /**
   * Hive must see that a scalar subquery has one row, or it adds a check that reads it again. It
   * must see a LIMIT too: its decorrelation treats one in a way of its own, and the rows must be
   * Hive's.
   */
  private static boolean canBeHidden(RelNode node) {
    return !JoinBlock.hasOneRow(node)
        && !isCorrelated(node)
        && Plans.nodes(node).stream().noneMatch(Sort.class::isInstance);
  }

  /**
   * Whether it refers to the query around it. References within its own subqueries do not count.
   */
  private static boolean isCorrelated(RelNode node) {
    return Plans.expressions(node).stream()
            .anyMatch(e -> Exprs.any(e, RexCorrelVariable.class::isInstance))
        || node.getInputs().stream().anyMatch(Subqueries::isCorrelated);
  }
}
