package dev.propolis.rules;

import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import java.util.ArrayList;
import java.util.Arrays;
import java.math.BigDecimal;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveGroupingID;
import org.apache.calcite.util.ImmutableBitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import dev.propolis.plan.Plans;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import static java.util.stream.Collectors.toList;
/** Splits an aggregate into a partial one and a final one that rolls the partial results up. */
final class TwoLevels {
  /** Hive widens a decimal sum by this many digits, up to the largest precision. */
  private static final int SUM_DIGITS = 10;

  private static final int MAX_DIGITS = 38;

  private final Aggregate aggregate;
  private final List<AggregateCall> calls;

  private TwoLevels(Aggregate aggregate) {
    this.aggregate = aggregate;
    this.calls = aggregate.getAggCallList().stream().filter(call -> !namesTheSet(call) && !call.isDistinct()).collect(toList());
  }

  /** Empty unless every call can be split. Hive has already written AVG as SUM over COUNT. */
  static Optional<TwoLevels> of(Aggregate aggregate) {
    return aggregate.containsDistinctCall() ? Optional.empty() : ofOtherThanDistinct(aggregate);
  }

  /** For an aggregate whose DISTINCT calls share one argument, which must become the last partial key. */
  static Optional<TwoLevels> ofOtherThanDistinct(Aggregate aggregate) {
    boolean plainDistinct =
        aggregate.getAggCallList().stream()
            .filter(AggregateCall::isDistinct)
            .allMatch(call -> call.getArgList().size() == 1 && Functions.ignoresNulls(call.getAggregation()));
    return Optional.of(new TwoLevels(aggregate)).filter(split -> plainDistinct && split.calls.stream().allMatch(split::canSplit));
  }

  private boolean canSplit(AggregateCall call) {
    SqlKind kind = call.getAggregation().getKind();
    if (call.hasFilter()) {
      return false;
    }
    if (kind == SqlKind.SUM) {
      // Without its extra digits a partial sum could overflow to NULL, which the final one would skip.
      RelDataType summed = Plans.column(aggregate.getInput(), call.getArgList().get(0)).getType();
      return !SqlTypeUtil.isDecimal(summed) || summed.getPrecision() + SUM_DIGITS <= MAX_DIGITS;
    }
    return kind == SqlKind.COUNT || kind == SqlKind.MIN || kind == SqlKind.MAX;
  }

  private static boolean namesTheSet(AggregateCall call) {
    return call.getAggregation().equals(HiveGroupingID.INSTANCE);
  }

  /** The arguments of all calls, one after the other, over the aggregate's input. */
  List<RexNode> arguments() {
    return calls.stream().flatMap(call -> Plans.columns(aggregate.getInput(), call.getArgList()).stream()).collect(toList());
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

  /** The original aggregate's rows, from an input that holds its keys and then the partial results. */
  RelNode rollUp(RelNode input) {
    int keys = aggregate.getGroupCount();
    List<AggregateCall> finals = new ArrayList<>();
    int partial = aggregate.containsDistinctCall() ? keys + 1 : keys;
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (call.isDistinct()) {
        finals.add(Plans.call(Functions.name(call.getAggregation()), keys, Plans.column(input, keys).getType(), call.getType()));
      } else {
        finals.add(namesTheSet(call) ? call : finalCall(call, input, partial++));
      }
    }
    List<ImmutableBitSet> sets = new ArrayList<>();
    for (ImmutableBitSet set : aggregate.getGroupSets()) {
      sets.add(ImmutableBitSet.of(set.asList().stream().map(aggregate.getGroupSet()::indexOf).collect(toList())));
    }
    RelNode rolledUp = aggregate.copy(aggregate.getTraitSet(), input, ImmutableBitSet.range(keys), sets, finals);
    List<RexNode> outputs = Plans.columns(rolledUp);
    RexBuilder rex = Plans.rex(input);
    boolean hasGrandTotal = sets.contains(ImmutableBitSet.of());
    for (int i = 0; i < finals.size(); i++) {
      if (hasGrandTotal && aggregate.getAggCallList().get(i).getAggregation().getKind() == SqlKind.COUNT) {
        // A grand total over no rows sums no counts.
        RexNode sum = outputs.get(keys + i);
        RexNode zero = rex.makeBigintLiteral(BigDecimal.ZERO);
        outputs.set(keys + i, rex.makeCall(sum.getType(), SqlStdOperatorTable.COALESCE, Arrays.asList(sum, zero)));
      }
    }
    return Plans.projectLike(aggregate, rolledUp, outputs);
  }

  private static AggregateCall finalCall(AggregateCall call, RelNode input, int column) {
    SqlKind kind = call.getAggregation().getKind();
    RelDataType type = Plans.nullable(input, call.getType());
    if (kind == SqlKind.MIN || kind == SqlKind.MAX) {
      return Plans.call(Functions.name(call.getAggregation()), column, type, type);
    }
    RelDataType sum = type;
    if (SqlTypeUtil.isDecimal(type)) {
      int digits = Math.min(MAX_DIGITS, type.getPrecision() + SUM_DIGITS);
      sum = Plans.nullable(input, input.getCluster().getTypeFactory().createSqlType(SqlTypeName.DECIMAL, digits, type.getScale()));
    }
    return Plans.call("sum", column, type, sum);
  }
}
