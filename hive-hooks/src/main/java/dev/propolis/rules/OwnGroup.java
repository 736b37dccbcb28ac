package dev.propolis.rules;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.HivePlanner;
import dev.propolis.plan.JoinBlock;
import dev.propolis.plan.Plans;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.Pair;

/**
 * An aggregate of a result, joined to that result on all of its keys: each row meets the group that
 * it belongs to.
 */
final class OwnGroup {
  private OwnGroup() {}

  static Optional<Partner> of(
      HivePlanner hive,
      RelNode core,
      List<RexNode> projected,
      Predicate<RelNode> isCore,
      Aggregate aggregate,
      List<Pair<RexNode, RexNode>> equalities) {
    return Slice.of(aggregate, isCore)
        .filter(slice ->
            slice.core.size() == 1 && isCore.test(slice.core.get(0)) && !slice.hasDistinctCall())
        .filter(slice -> joinsOnAllKeys(slice, aggregate, equalities))
        .flatMap(slice -> fetch(hive, core, projected, slice, aggregate));
  }

  private static boolean joinsOnAllKeys(
      Slice slice, Aggregate aggregate, List<Pair<RexNode, RexNode>> equalities) {
    return IntStream.range(0, slice.keys.size())
        .allMatch(
            key -> equalities.contains(Pair.of(slice.keys.get(key), Plans.column(aggregate, key))));
  }

  private static Optional<Partner> fetch(
      HivePlanner hive, RelNode input, List<RexNode> projected, Slice slice, Aggregate aggregate) {
    // Hive rounds an average as the quotient of a sum and a count, which a window's AVG would not.
    JoinBlock above = new JoinBlock(hive.expandAggregate(aggregate), node -> false);
    Optional<Slice> expanded = Slice.of(above.inputs().get(0), aggregate.getInput()::equals);
    if (!expanded.isPresent()) {
      return Optional.empty();
    }
    RexNode mask = RexUtil.composeConjunction(Plans.rex(input), slice.conjuncts);
    Partner partner =
        new Partner(
            input,
            projected,
            slice.freeKeys(),
            Optional.empty(),
            "Its join to its own aggregate is a window.");
    List<RexNode> group = new ArrayList<>(slice.keys);
    RexNode one = Plans.onlyIf(input, mask, Plans.rex(input).makeExactLiteral(BigDecimal.ONE));
    for (AggregateCall call : expanded.get().calls) {
      List<RexNode> arguments = Exprs.substitute(expanded.get().arguments(call), slice::input);
      if (arguments.size() > 1) {
        return Optional.empty();
      }
      RexNode argument = arguments.isEmpty() ? one : Plans.onlyIf(input, mask, arguments.get(0));
      group.add(partner.over(Functions.name(call.getAggregation()), argument, call.getType()));
    }
    partner.columns.addAll(Exprs.substitute(above.outputs(), group::get));
    if (slice.grouped && !mask.isAlwaysTrue()) {
      partner.presence.add(
          Plans.isPositive(input, partner.over("count", one, Plans.bigint(input))));
    }
    return Optional.of(partner);
  }
}
