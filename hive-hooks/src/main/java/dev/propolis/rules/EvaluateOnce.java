package dev.propolis.rules;

import dev.propolis.control.Rule;
import dev.propolis.cost.CostModel;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import dev.propolis.plan.SqlText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Evaluates an expression once where a projection and its filter repeat it.
 *
 * <pre>
 * Before                 After
 * Project(f(x), g(f(x)))   Project(y, g(y))
 *   Filter(p, f(x) > 0)      Filter(y > 0)
 *     input                    Project(y = f(x))
 *                                Filter(p)
 *                                  input
 * </pre>
 *
 * <p>Only a deterministic expression that cannot fail is moved, since it may now see rows that a
 * CASE or a filter kept from it.
 */
final class EvaluateOnce implements LocalRule {
  /** In comparisons. Anything cheaper costs no more than passing a column on. */
  private static final double WORTH_KEEPING = 3;

  private final CostModel costs;

  EvaluateOnce(CostModel costs) {
    this.costs = costs;
  }

  @Override
  public Rule rule() {
    return Rule.EVALUATE_ONCE;
  }

  @Override
  public String applied() {
    return "once";
  }

  @Override
  public boolean reportsRejections() {
    return false;
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    if (!(node instanceof Project) || RexOver.containsOver(Plans.expressions(node), null)) {
      return Collections.emptyList();
    }
    RelNode input = node.getInput(0);
    List<RexNode> conjuncts = new ArrayList<>();
    if (input instanceof Filter && Plans.isMovableStep(input)) {
      conjuncts.addAll(RelOptUtil.conjunctions(((Filter) input).getCondition()));
      input = input.getInput(0);
    }
    List<RexNode> uses = new ArrayList<>(Plans.expressions(node));
    // A test of a partition key must stay where Hive's pruner looks for it.
    ImmutableBitSet partitionKeys = Plans.partitionKeys(input);
    conjuncts.stream().filter(c -> !Exprs.columns(c).intersects(partitionKeys)).forEach(uses::add);
    List<RexNode> repeats = repeats(uses);
    if (repeats.isEmpty()) {
      return Collections.emptyList();
    }
    List<RexNode> later = new ArrayList<>(Util.skip(uses, Plans.width(node)));
    later.removeIf(conjunct -> !Exprs.any(conjunct, repeats::contains));
    conjuncts.removeAll(later);
    String subject = SqlText.of(repeats.get(0), input.getRowType().getFieldNames());
    String effect =
        repeats.size() == 1
            ? "It is evaluated once a row."
            : "It and " + (repeats.size() - 1) + " more are evaluated once a row.";
    return Collections.singletonList(
        new Proposal(hoist(node, Plans.filter(input, conjuncts), later, repeats), subject, effect));
  }

  private RelNode hoist(
      RelNode project, RelNode input, List<RexNode> conjuncts, List<RexNode> repeats) {
    List<RexNode> columns = new ArrayList<>();
    RexShuttle toColumns =
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return repeats.contains(call) ? asColumn(call) : super.visitCall(call);
          }

          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return asColumn(column);
          }

          private RexNode asColumn(RexNode expression) {
            return new RexInputRef(Exprs.intern(columns, expression), expression.getType());
          }
        };
    List<RexNode> outputs = toColumns.apply(Plans.expressions(project));
    List<RexNode> tests = toColumns.apply(conjuncts);
    RelNode once = Plans.project(input, columns);
    // The hoisted expressions may have parts in common in their turn.
    RelNode deeper = propose(once).stream().map(proposal -> proposal.plan).findAny().orElse(once);
    return Plans.projectLike(project, Plans.filter(deeper, tests), outputs);
  }

  /** The largest expressions that occur more than once. */
  private List<RexNode> repeats(List<RexNode> uses) {
    Map<RexNode, Integer> counts = new LinkedHashMap<>();
    uses.forEach(use -> count(use, counts));
    List<RexNode> repeats = new ArrayList<>();
    uses.forEach(use -> collect(use, counts, repeats));
    return repeats;
  }

  private static void count(RexNode expression, Map<RexNode, Integer> counts) {
    if (expression instanceof RexCall && counts.merge(expression, 1, Integer::sum) == 1) {
      Exprs.parts(expression).forEach(part -> count(part, counts));
    }
  }

  private void collect(RexNode expression, Map<RexNode, Integer> counts, List<RexNode> repeats) {
    if (counts.getOrDefault(expression, 0) > 1 && isWorthKeeping(expression)) {
      Exprs.intern(repeats, expression);
    } else {
      Exprs.parts(expression).forEach(part -> collect(part, counts, repeats));
    }
  }

  private boolean isWorthKeeping(RexNode expression) {
    return Exprs.isScalar(expression.getType())
        && !Exprs.columns(expression).isEmpty()
        && Exprs.isMovable(expression)
        && costs.weight(expression) >= WORTH_KEEPING;
  }
}
