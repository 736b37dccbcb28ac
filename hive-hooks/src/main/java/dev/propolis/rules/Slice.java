package dev.propolis.rules;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.JoinBlock;
import dev.propolis.plan.Keys;
import dev.propolis.plan.Plans;
import dev.propolis.plan.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** An aggregate, read as keys and calls over the filtered product of some inputs: its core. */
final class Slice {
  final List<RelNode> core;
  final List<RexNode> conjuncts;
  final boolean grouped;

  /** For each key of the aggregate, its expression over the core. */
  final List<RexNode> keys;

  /** The keys that a filter above fixes to one value, so that they no longer tell groups apart. */
  final Set<Integer> pinnedKeys = new HashSet<>();

  final List<AggregateCall> calls;
  private final JoinBlock block;

  private Slice(Aggregate aggregate, JoinBlock block) {
    this.block = block;
    core = block.inputs();
    conjuncts = new ArrayList<>(block.conjuncts());
    keys = aggregate.getGroupSet().asList().stream().map(block.outputs()::get).collect(toList());
    grouped = !keys.isEmpty();
    calls = aggregate.getAggCallList();
  }

  /** Empty unless rows that belong to other slices can be hidden from every call as NULLs. */
  static Optional<Slice> of(RelNode node, Predicate<RelNode> opaque) {
    if (!(node instanceof Aggregate) || !Aggregate.isSimple((Aggregate) node)) {
      return Optional.empty();
    }
    Slice slice = new Slice((Aggregate) node, new JoinBlock(node.getInput(0), opaque));
    return Optional.of(slice)
        .filter(s -> s.calls.stream().allMatch(s::canMask) && s.hasHarmlessCore());
  }

  private boolean canMask(AggregateCall call) {
    return Functions.ignoresNulls(call.getAggregation())
        && !call.hasFilter()
        && arguments(call).stream().allMatch(argument -> Exprs.isScalar(argument.getType()));
  }

  /** Fusion widens the filters that Hive pushes into the core, and draws its rows only once. */
  private boolean hasHarmlessCore() {
    return core.stream().allMatch(Plans::isHarmless);
  }

  List<RexNode> arguments(AggregateCall call) {
    return call.getArgList().stream().map(block.outputs()::get).collect(toList());
  }

  /** A column of the aggregate's input, over the core. */
  RexNode input(int column) {
    return block.outputs().get(column);
  }

  /** Whether groups that agree on one key, and have no NULL in it, agree on another too. */
  boolean determines(int key, int other) {
    int column = Exprs.column(keys.get(key));
    if (column < 0) {
      return false;
    }
    int input = block.inputOf(column);
    return Exprs.columns(keys.get(other)).asList().stream().allMatch(c -> block.inputOf(c) == input)
        && Keys.areUnique(core.get(input), ImmutableBitSet.of(column - block.offset(input)));
  }

  boolean hasDistinctCall() {
    return calls.stream().anyMatch(AggregateCall::isDistinct);
  }

  /** Moves a test that only one value of a key passes from above the aggregate to below it. */
  void pin(int key, RexNode test) {
    IntStream.range(0, keys.size())
        .filter(same -> keys.get(same).equals(keys.get(key)))
        .forEach(pinnedKeys::add);
    conjuncts.add(Exprs.substitute(test, column -> keys.get(key)));
  }

  List<RexNode> freeKeys() {
    return IntStream.range(0, keys.size())
        .filter(key -> !pinnedKeys.contains(key))
        .mapToObj(keys::get)
        .distinct()
        .collect(toList());
  }

  /** Equal for slices with the same core and the same free keys. */
  Object signature(Shapes shapes) {
    return Arrays.asList(coreSignature(shapes), new HashSet<>(freeKeys()));
  }

  /** Equal for slices with the same inputs, joined in the same way. */
  Object coreSignature(Shapes shapes) {
    Set<RexNode> joinKeys =
        conjuncts.stream()
            .filter(c ->
                c.isA(SqlKind.EQUALS)
                    && Exprs.columns(c).asList().stream().map(block::inputOf).distinct().count()
                        > 1)
            .collect(toSet());
    return Arrays.asList(core.stream().map(shapes::of).collect(toList()), joinKeys);
  }
}
