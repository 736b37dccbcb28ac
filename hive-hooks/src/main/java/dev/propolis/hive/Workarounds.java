package dev.propolis.hive;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveAntiJoin;

/** Keeps a rewritten plan away from the parts of Hive that would make it wrong. */
final class Workarounds {
  private Workarounds() {}

  /** Runs the pushdown, and again without each rule that has left a fault in its result. */
  static RelNode avoid(HiveConf conf, Supplier<RelNode> pushDown) {
    RelNode plan = pushDown.get();
    Optional<ConfVars> culprit = culprits(plan).stream().filter(conf::getBoolVar).findFirst();
    if (!culprit.isPresent()) {
      return plan;
    }
    try (ChangedSettings settings = new ChangedSettings(conf)) {
      settings.set(culprit.get(), false);
      return avoid(conf, pushDown);
    }
  }

  private static List<ConfVars> culprits(RelNode plan) {
    List<ConfVars> rules = new ArrayList<>();
    if (Plans.nodes(plan).stream().anyMatch(node -> losesRows(node) || losesColumns(node))) {
      rules.add(ConfVars.HIVE_CONVERT_ANTI_JOIN);
    }
    if (Plans.anyExpression(plan, Exprs::hasOpenNotBetween)) {
      rules.add(ConfVars.HIVE_POINT_LOOKUP_OPTIMIZER);
    }
    return rules;
  }

  /**
   * Hive 4.0.1 drops the rows that fail a test of the left side alone, which an anti join must
   * keep.
   */
  private static boolean losesRows(RelNode node) {
    return node instanceof HiveAntiJoin
        && RelOptUtil.conjunctions(((Join) node).getCondition()).stream()
            .anyMatch(test -> Exprs.columns(test).length() <= Plans.width(node));
  }

  /**
   * It also makes an anti join below an expression that reads both sides, though only the left one
   * remains.
   */
  private static boolean losesColumns(RelNode node) {
    return node instanceof Project
        && Exprs.columns(Plans.expressions(node)).length() > Plans.width(node.getInput(0));
  }

  /**
   * A copy of a finished plan that Hive may convert, without the expressions that fail when they
   * run.
   */
  static RelNode runnableCopy(RelNode plan) {
    return Plans.deepCopy(shield(plan));
  }

  private static RelNode shield(RelNode node) {
    return StackArguments.shield(
        Plans.mapInputs(node, Workarounds::shield).accept(new NarrowDecimals(Plans.rex(node))));
  }
}
