package dev.propolis.rules;

import dev.propolis.control.Rule;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import dev.propolis.plan.RuntimeTypes;
import dev.propolis.plan.SqlText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveUnion;

/**
 * Computes the grouping sets that lack some key from a pre-aggregate without that key, and the
 * others directly. It serves where the finest grain barely shrinks the input, but the next one
 * does.
 *
 * <pre>
 * Before                            After
 * Aggregate(ROLLUP(a, b, c), SUM(x))  Union
 *   input                               Aggregate((a, b, c), SUM(x))
 *                                         input
 *                                       Aggregate(ROLLUP(a, b), SUM(s))
 *                                         Aggregate((a, b), s = SUM(x))
 *                                           input
 * </pre>
 *
 * <p>Each set is in one branch, which gives it the NULL keys and the {@code grouping__id} that it
 * had. The input is read twice, so it must give the same rows each time.
 */
final class SplitRollup extends PreAggregation {
  SplitRollup(RuntimeTypes types) {
    super(Rule.SPLIT_ROLLUP, types);
  }

  @Override
  public String applied() {
    return "split";
  }

  @Override
  public boolean reportsRejections() {
    return false;
  }

  /** It reads the input again on the strength of an estimated number of groups. */
  @Override
  public double leastSaving() {
    return 0.3;
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    List<Proposal> proposals = new ArrayList<>();
    if (!(node instanceof Aggregate)
        || Aggregate.isSimple((Aggregate) node)
        || !canSplit((Aggregate) node)) {
      return proposals;
    }
    Aggregate aggregate = (Aggregate) node;
    Set<List<ImmutableBitSet>> tried = new HashSet<>();
    for (int key : aggregate.getGroupSet()) {
      Map<Boolean, List<ImmutableBitSet>> having =
          aggregate.getGroupSets().stream().collect(Collectors.partitioningBy(set -> set.get(key)));
      List<ImmutableBitSet> coarse = having.get(false);
      if (coarse.size() > 1 && !having.get(true).isEmpty() && tried.add(coarse)) {
        List<RelNode> branches =
            Arrays.asList(
                branch(aggregate, having.get(true), part -> part),
                branch(
                    aggregate,
                    coarse,
                    part ->
                        TwoLevels.of(part, types)
                            .orElseThrow(IllegalStateException::new)
                            .fromFinestGroups()));
        RelNode union = new HiveUnion(node.getCluster(), node.getTraitSet(), branches);
        proposals.add(
            new Proposal(
                Plans.projectLike(node, union, Plans.columns(union)),
                "grouping sets over " + SqlText.tables(node),
                "Its "
                    + coarse.size()
                    + " sets without "
                    + node.getInput(0).getRowType().getFieldNames().get(key)
                    + " are computed from the groups without it."));
      }
    }
    return proposals;
  }

  private boolean canSplit(Aggregate aggregate) {
    return TwoLevels.of(aggregate, types).isPresent()
        && Plans.isRepeatable(aggregate.getInput())
        && Plans.columns(aggregate).stream().allMatch(column -> Exprs.isScalar(column.getType()));
  }

  /** The aggregate's rows for some of its sets. */
  private static RelNode branch(
      Aggregate whole, List<ImmutableBitSet> sets, Function<Aggregate, RelNode> compute) {
    ImmutableBitSet keys = ImmutableBitSet.union(sets);
    List<AggregateCall> calls = new ArrayList<>(whole.getAggCallList());
    calls.removeIf(call -> sets.size() == 1 && TwoLevels.namesTheSet(call));
    RelNode part =
        compute.apply(whole.copy(whole.getTraitSet(), whole.getInput(), keys, sets, calls));
    Iterator<RexNode> values = Plans.columns(part).iterator();
    List<RexNode> outputs = new ArrayList<>();
    for (int key : whole.getGroupSet()) {
      outputs.add(
          keys.get(key)
              ? values.next()
              : Plans.unread(
                  whole, Plans.nullable(whole, Plans.column(whole.getInput(), key).getType())));
    }
    for (AggregateCall call : whole.getAggCallList()) {
      RexNode value = calls.contains(call) ? values.next() : null;
      outputs.add(TwoLevels.namesTheSet(call) ? originalId(whole, sets, value) : value);
    }
    return Plans.project(part, outputs, whole.getRowType().getFieldNames());
  }

  /** Translates a branch's {@code grouping__id}, which a single set does not have. */
  private static RexNode originalId(Aggregate whole, List<ImmutableBitSet> sets, RexNode ownId) {
    RexBuilder rex = Plans.rex(whole);
    List<RexNode> arms = new ArrayList<>();
    for (ImmutableBitSet set : Util.skipLast(sets)) {
      arms.add(
          rex.makeCall(
              SqlStdOperatorTable.EQUALS, ownId, id(rex, ImmutableBitSet.union(sets), set)));
      arms.add(id(rex, whole.getGroupSet(), set));
    }
    arms.add(id(rex, whole.getGroupSet(), Util.last(sets)));
    return arms.size() == 1
        ? arms.get(0)
        : rex.makeCall(Plans.bigint(whole), SqlStdOperatorTable.CASE, arms);
  }

  /** A bit for each key, the first one highest, that is set if the key is rolled up. */
  private static RexNode id(RexBuilder rex, ImmutableBitSet keys, ImmutableBitSet set) {
    long id = 0;
    for (int key : keys) {
      id = 2 * id + (set.get(key) ? 0 : 1);
    }
    return rex.makeBigintLiteral(BigDecimal.valueOf(id));
  }
}
