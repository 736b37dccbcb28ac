package dev.propolis.share;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Hive 4.0.1 may take what it knows of a key below ROLLUP, CUBE or GROUPING SETS to hold above them
 * too, where subtotals make the key NULL. Whether it does so depends on the form of the plan.
 */
final class RolledUpKeys {
  private final IdentityHashMap<RelNode, ImmutableBitSet> known = new IdentityHashMap<>();
  private boolean tested;

  private RolledUpKeys() {}

  /** Whether such a key is a constant, or is both filtered below and looked at above. */
  static boolean mayMislead(RelNode written, RelNode hivePlan) {
    RolledUpKeys keys = new RolledUpKeys();
    Plans.nodes(written).forEach(keys::carriedBy);
    return Stream.of(written, hivePlan)
        .flatMap(plan -> Plans.nodes(plan).stream())
        .anyMatch(node -> node instanceof Aggregate && keys.isConstrained((Aggregate) node));
  }

  private boolean isConstrained(Aggregate aggregate) {
    ImmutableBitSet keys = rolledUp(aggregate);
    if (keys.isEmpty()) {
      return false;
    }
    RelOptPredicateList facts =
        aggregate.getCluster().getMetadataQuery().getPulledUpPredicates(aggregate.getInput());
    return (tested ? facts.pulledUpPredicates : facts.constantMap.keySet())
        .stream()
            .map(Exprs::columns)
            .anyMatch(
                columns -> columns.intersects(keys) && aggregate.getGroupSet().contains(columns));
  }

  /** The keys that some set lacks, as columns of the input. */
  private static ImmutableBitSet rolledUp(Aggregate aggregate) {
    return aggregate
        .getGroupSet()
        .except(
            aggregate.getGroupSets().stream()
                .reduce(aggregate.getGroupSet(), ImmutableBitSet::intersect));
  }

  /** The columns of a node that hold such a key. */
  private ImmutableBitSet carriedBy(RelNode node) {
    if (!known.containsKey(node)) {
      known.put(node, follow(node));
    }
    return known.get(node);
  }

  private ImmutableBitSet follow(RelNode node) {
    ImmutableBitSet.Builder row = ImmutableBitSet.builder();
    int offset = 0;
    for (RelNode input : node.getInputs()) {
      row.addAll(carriedBy(input).shift(offset));
      offset += node instanceof Join ? Plans.width(input) : 0;
    }
    ImmutableBitSet below = row.build();
    List<RexNode> expressions = Plans.expressions(node);
    tested |=
        expressions.stream()
            .anyMatch(e -> !(e instanceof RexInputRef) && Exprs.columns(e).intersects(below));
    tested |=
        Util.skip(Plans.children(node), node.getInputs().size()).stream()
            .anyMatch(subquery -> !carriedBy(subquery).isEmpty());
    if (node instanceof Aggregate) {
      Aggregate aggregate = (Aggregate) node;
      tested |=
          aggregate.getAggCallList().stream()
              .anyMatch(call -> below.intersects(ImmutableBitSet.of(call.getArgList())));
      return positions(aggregate.getGroupSet().asList(), below.union(rolledUp(aggregate)));
    }
    return node instanceof Project
        ? positions(expressions.stream().map(Exprs::column).collect(toList()), below)
        : below;
  }

  private static ImmutableBitSet positions(List<Integer> columns, ImmutableBitSet wanted) {
    return ImmutableBitSet.of(
        IntStream.range(0, columns.size())
            .filter(i -> columns.get(i) >= 0 && wanted.get(columns.get(i)))
            .toArray());
  }
}
