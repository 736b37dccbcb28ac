package dev.propolis.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;

/**
 * A tree of inner joins, filters and projections, read as one SELECT: some inputs, a conjunction
 * and output expressions over the inputs' columns side by side.
 */
public final class JoinBlock {
  /** Substituting projections into each other can double an expression at every level. */
  private static final int MAX_EXPRESSION_SIZE = 400;

  private final List<RelNode> inputs = new ArrayList<>();
  private final List<RexNode> conjuncts = new ArrayList<>();
  private final List<RexNode> outputs;
  private final Predicate<RelNode> opaque;

  /** Reads {@code root} down to the nodes that are opaque or that cannot be taken apart. */
  public JoinBlock(RelNode root, Predicate<RelNode> opaque) {
    this.opaque = opaque;
    this.outputs = read(root);
  }

  public List<RelNode> inputs() {
    return inputs;
  }

  public List<RexNode> conjuncts() {
    return conjuncts;
  }

  public List<RexNode> outputs() {
    return outputs;
  }

  /** The position of an input's first column. */
  public int offset(int input) {
    return inputs.subList(0, input).stream().mapToInt(Plans::width).sum();
  }

  public int inputOf(int column) {
    int input = 0;
    for (int end = Plans.width(inputs.get(0));
        end <= column;
        end += Plans.width(inputs.get(input))) {
      input++;
    }
    return input;
  }

  /** Whether a block can be read through this node. */
  public static boolean isTransparent(RelNode node) {
    if (node instanceof Join) {
      Join join = (Join) node;
      boolean alwaysMatches =
          join.getJoinType() == JoinRelType.LEFT
              && join.getCondition().isAlwaysTrue()
              && hasOneRow(join.getRight());
      return (join.getJoinType() == JoinRelType.INNER || alwaysMatches)
          && Exprs.isMovable(join.getCondition());
    }
    return Plans.isMovableStep(node);
  }

  /** Whether the node gives exactly one row, whatever its input. */
  public static boolean hasOneRow(RelNode node) {
    if (node instanceof Project) {
      return hasOneRow(node.getInput(0));
    }
    return node instanceof Aggregate
        && ((Aggregate) node).getGroupCount() == 0
        && Aggregate.isSimple((Aggregate) node);
  }

  private List<RexNode> read(RelNode node) {
    int inputCount = inputs.size();
    int conjunctCount = conjuncts.size();
    if (!opaque.test(node) && isTransparent(node)) {
      List<RexNode> row = new ArrayList<>();
      node.getInputs().forEach(input -> row.addAll(read(input)));
      List<RexNode> expressions = Exprs.substitute(Plans.expressions(node), row::get);
      if (!(node instanceof Project)) {
        conjuncts.addAll(RelOptUtil.conjunctions(expressions.get(0)));
        return row;
      }
      if (expressions.stream()
          .allMatch(expression -> Exprs.size(expression) <= MAX_EXPRESSION_SIZE)) {
        return expressions;
      }
      inputs.subList(inputCount, inputs.size()).clear();
      conjuncts.subList(conjunctCount, conjuncts.size()).clear();
    }
    int offset = offset(inputCount);
    inputs.add(node);
    return Exprs.shift(Plans.columns(node), offset);
  }
}
