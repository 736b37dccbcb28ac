package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.Plans;
import dev.propolis.plan.RuntimeTypes;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveGroupingID;

/** Splits an aggregate into a partial one and a final one that rolls the partial results up. */
final class TwoLevels {

  private final Aggregate aggregate;
  private final List<AggregateCall> calls;

  private final RuntimeTypes types;

  private TwoLevels(Aggregate aggregate, RuntimeTypes types) {
    this.types = types;
    this.aggregate = aggregate;
    this.calls =
        aggregate.getAggCallList().stream()
            .filter(call -> !namesTheSet(call) && !call.isDistinct())
            .collect(toList());
  }

  /** Empty unless every call can be split. Hive has already written AVG as SUM over COUNT. */
  static Optional<TwoLevels> of(Aggregate aggregate, RuntimeTypes types) {
    return aggregate.containsDistinctCall()
        ? Optional.empty()
        : ofOtherThanDistinct(aggregate, types);
  }

  /**
   * For an aggregate whose DISTINCT calls share one argument, which must become the last partial
   * key.
   */
  static Optional<TwoLevels> ofOtherThanDistinct(Aggregate aggregate, RuntimeTypes types) {
    boolean plainDistinct =
        aggregate.getAggCallList().stream()
            .filter(AggregateCall::isDistinct)
            .allMatch(call ->
                call.getArgList().size() == 1 && Functions.ignoresNulls(call.getAggregation()));
    return Optional.of(new TwoLevels(aggregate, types))
        .filter(split -> plainDistinct && split.calls.stream().allMatch(split::canSplit));
  }

  private boolean canSplit(AggregateCall call) {
    SqlKind kind = call.getAggregation().getKind();
    if (call.hasFilter()) {
      return false;
    }
    return kind == SqlKind.SUM
        ? hasRoomToSum(aggregate, call)
        : kind == SqlKind.COUNT || kind == SqlKind.MIN || kind == SqlKind.MAX;
  }

  /**
   * Without its extra digits a partial sum could overflow to NULL, which the final one would skip.
   */
  static boolean hasRoomToSum(Aggregate aggregate, AggregateCall sum) {
    RelDataType summed = Plans.column(aggregate.getInput(), sum.getArgList().get(0)).getType();
    return !SqlTypeUtil.isDecimal(summed)
        || summed.getPrecision() + RuntimeTypes.SUM_DIGITS <= HiveDecimal.MAX_PRECISION;
  }

  static boolean namesTheSet(AggregateCall call) {
    return call.getAggregation().equals(HiveGroupingID.INSTANCE);
  }

  /** The arguments of all calls, one after the other, over the aggregate's input. */
  List<RexNode> arguments() {
    return calls.stream()
        .flatMap(call -> Plans.columns(aggregate.getInput(), call.getArgList()).stream())
        .collect(toList());
  }

  int partialCount() {
    return calls.size();
  }

  /** The partial aggregate: the keys, then one column for each call. */
  RelNode partial(RelNode input, List<RexNode> keys, List<RexNode> arguments) {
    List<RexNode> columns = new ArrayList<>(keys);
    Iterator<RexNode> next = arguments.iterator();
    List<AggregateCall> partials = new ArrayList<>();
    for (AggregateCall call : calls) {
      List<Integer> positions = new ArrayList<>();
      call.getArgList().forEach(unused -> positions.add(Exprs.intern(columns, next.next())));
      partials.add(call.copy(positions, -1, RelCollations.EMPTY).rename(null));
    }
    return Plans.aggregate(Plans.project(input, columns), keys.size(), partials);
  }

  /**
   * The original aggregate's rows, from an input that holds its keys and then the partial results.
   */
  RelNode rollUp(RelNode input) {
    int keys = aggregate.getGroupCount();
    List<AggregateCall> finals = new ArrayList<>();
    int partial = aggregate.containsDistinctCall() ? keys + 1 : keys;
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (call.isDistinct()) {
        finals.add(
            Plans.call(
                Functions.name(call.getAggregation()),
                keys,
                Plans.column(input, keys).getType(),
                call.getType()));
      } else {
        finals.add(namesTheSet(call) ? call : finalCall(call, input, partial++));
      }
    }
    List<ImmutableBitSet> sets = new ArrayList<>();
    for (ImmutableBitSet set : aggregate.getGroupSets()) {
      sets.add(
          ImmutableBitSet.of(
              set.asList().stream().map(aggregate.getGroupSet()::indexOf).collect(toList())));
    }
    RelNode rolledUp =
        aggregate.copy(aggregate.getTraitSet(), input, ImmutableBitSet.range(keys), sets, finals);
    List<RexNode> outputs = Plans.columns(rolledUp);
    for (int i = keys; i < outputs.size(); i++) {
      outputs.set(i, restore(i, outputs.get(i)));
    }
    return Plans.projectLike(aggregate, rolledUp, outputs);
  }

  /** The original aggregate's rows, from a partial one with all of its keys. */
  RelNode fromFinestGroups() {
    RelNode input = aggregate.getInput();
    return rollUp(partial(input, Plans.columns(input, aggregate.getGroupSet()), arguments()));
  }

  /** The value of a call over so many copies of the rows that gave its partial result. */
  RexNode repeated(int call, RexNode partial, RexNode copies) {
    SqlKind kind = calls.get(call).getAggregation().getKind();
    return kind == SqlKind.MIN || kind == SqlKind.MAX
        ? partial
        : restore(
            aggregate.getGroupCount() + call,
            Plans.rex(aggregate)
                .makeCall(
                    partial.getType(),
                    SqlStdOperatorTable.MULTIPLY,
                    Arrays.asList(partial, copies)));
  }

  /** Gives a rolled-up value the value and the type that the original call has. */
  private RexNode restore(int column, RexNode value) {
    AggregateCall call = aggregate.getAggCallList().get(column - aggregate.getGroupCount());
    SqlKind kind = call.getAggregation().getKind();
    RexBuilder rex = Plans.rex(aggregate);
    if (kind == SqlKind.COUNT && aggregate.getGroupSets().contains(ImmutableBitSet.of())) {
      // A grand total over no rows sums no counts.
      return rex.makeCall(
          call.getType(),
          SqlStdOperatorTable.COALESCE,
          Arrays.asList(value, rex.makeBigintLiteral(BigDecimal.ZERO)));
    }
    if (kind != SqlKind.SUM || call.isDistinct() || !SqlTypeUtil.isDecimal(call.getType())) {
      return value;
    }
    RexNode narrowed = rex.makeAbstractCast(types.of(aggregate).get(column), value);
    // The plus sign does nothing in Hive, and lets Calcite go on believing the type that it
    // declared.
    return narrowed.getType().equals(call.getType())
        ? narrowed
        : rex.makeCall(
            call.getType(), SqlStdOperatorTable.UNARY_PLUS, Collections.singletonList(narrowed));
  }

  private static AggregateCall finalCall(AggregateCall call, RelNode input, int column) {
    SqlKind kind = call.getAggregation().getKind();
    RelDataType type = Plans.nullable(input, call.getType());
    if (kind == SqlKind.MIN || kind == SqlKind.MAX) {
      return Plans.call(Functions.name(call.getAggregation()), column, type, type);
    }
    return Plans.call(
        "sum", column, type, RuntimeTypes.sumOf(input.getCluster().getTypeFactory(), type, type));
  }

  /** The calls that are split, in the order of their partial results. */
  List<AggregateCall> calls() {
    return calls;
  }
}
