package dev.propolis.cost;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinInfo;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;

/**
 * Tez skips the partitions whose values the other side of a join lacks. A temporary table between
 * the join and the scan would end that, so the saving must count for the plans that keep it.
 */
final class DynamicPruning {
  private DynamicPruning() {}

  /** The share of a node's work that is left, given the shares that joins above keep by column. */
  static double keptShare(Map<Integer, Double> joinedShares) {
    return joinedShares.values().stream().mapToDouble(share -> share).min().orElse(1);
  }

  /** The shares for an input's columns. Only columns that come from a partition key have one. */
  static Map<Integer, Double> below(
      RelNode node, int input, Map<Integer, Double> joinedShares, Estimator estimator) {
    Map<Integer, Double> shares = new HashMap<>();
    joinedShares.forEach(
        (column, share) -> add(shares, node.getInput(input), source(node, input, column), share));
    if (node instanceof Join && Joins.dropsUnmatched((Join) node, input)) {
      Join join = (Join) node;
      JoinInfo keys = join.analyzeCondition();
      for (int key : input == 0 ? keys.leftKeys : keys.rightKeys) {
        if (isPartitionKey(join.getInput(input), key)) {
          shares.merge(key, estimator.join(join).matchedShare(input), Math::min);
        }
      }
    }
    return shares;
  }

  private static void add(Map<Integer, Double> shares, RelNode input, int column, double share) {
    if (column >= 0 && isPartitionKey(input, column)) {
      shares.put(column, share);
    }
  }

  private static boolean isPartitionKey(RelNode node, int column) {
    if (Plans.partitionKeys(node).get(column)) {
      return true;
    }
    for (int i = 0; i < node.getInputs().size(); i++) {
      int source = source(node, i, column);
      if (source >= 0 && isPartitionKey(node.getInput(i), source)) {
        return true;
      }
    }
    return false;
  }

  /** The column of an input to which a filter on this column could be pushed, or -1. */
  private static int source(RelNode node, int input, int column) {
    if (node instanceof Project) {
      List<RexNode> expressions = Plans.expressions(node);
      return RexOver.containsOver(expressions, null) ? -1 : Exprs.column(expressions.get(column));
    }
    if (node instanceof Aggregate) {
      Aggregate aggregate = (Aggregate) node;
      return column < aggregate.getGroupCount() ? aggregate.getGroupSet().nth(column) : -1;
    }
    if (node instanceof Join) {
      int own = column - input * Plans.width(node.getInput(0));
      return own < Plans.width(node.getInput(input)) ? own : -1;
    }
    return node instanceof Filter || node instanceof Union ? column : -1;
  }
}
