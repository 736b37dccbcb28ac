package dev.propolis.rules;

import dev.propolis.control.Rule;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.Plans;
import dev.propolis.plan.RuntimeTypes;
import dev.propolis.plan.SqlText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Groups by the columns that conditional aggregates test, so that the tests run once a group and
 * not once a row.
 *
 * <pre>
 * Before                                       After
 * Aggregate(k, SUM(IF(d = 1, x)),              Aggregate(k, SUM(IF(d = 1, s)), SUM(IF(d = 2, s)))
 *              SUM(IF(d = 2, x)))                Aggregate((k, d), s = SUM(x))
 *   input                                          input
 * </pre>
 *
 * <p>All rows of a lower group take the same arm of each CASE, so that arm's partial result stands
 * for them. Every arm is now computed on every row, so none may be able to fail.
 */
final class PreAggregateCases extends PreAggregation {
  PreAggregateCases(RuntimeTypes types) {
    super(Rule.PRE_AGGREGATE_CASES, types);
  }

  @Override
  public boolean reportsRejections() {
    return false;
  }

  /** The number of groups is a rough estimate. */
  @Override
  public double leastSaving() {
    return 0.15;
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    if (!(node instanceof Aggregate)
        || !(node.getInput(0) instanceof Project)
        || !Plans.isMovableStep(node.getInput(0))) {
      return Collections.emptyList();
    }
    return TwoLevels.of((Aggregate) node, types)
        .flatMap(split -> new Cases((Aggregate) node, split).rewrite())
        .map(plan ->
            Collections.singletonList(
                new Proposal(
                    plan,
                    "conditional aggregates over " + SqlText.tables(node),
                    "The rows are first grouped by the columns that the conditions test.")))
        .orElse(Collections.emptyList());
  }

  /** The lower aggregate, as it is collected from the calls of the upper one. */
  private static final class Cases {
    private final Aggregate aggregate;
    private final TwoLevels split;
    private final List<RexNode> projected;
    private final RelNode input;
    private final List<RexNode> keys = new ArrayList<>();
    private final List<RexNode> columns = new ArrayList<>();
    private final List<AggregateCall> partials = new ArrayList<>();

    Cases(Aggregate aggregate, TwoLevels split) {
      this.aggregate = aggregate;
      this.split = split;
      projected = Plans.expressions(aggregate.getInput());
      input = aggregate.getInput().getInput(0);
    }

    Optional<RelNode> rewrite() {
      List<RexNode> tests = new ArrayList<>();
      split.calls().forEach(call -> collectTests(argument(call), tests));
      List<RexNode> tested = Plans.columns(input, Exprs.columns(tests));
      if (tested.isEmpty()
          || !tested.stream().allMatch(column -> Exprs.hasPlainEquality(column.getType()))
          || split.calls().stream().anyMatch(call -> call.getArgList().size() > 1)) {
        return Optional.empty();
      }
      List<RexNode> outputs = new ArrayList<>();
      aggregate.getGroupSet().forEach(key -> outputs.add(key(projected.get(key))));
      tested.forEach(this::key);
      columns.addAll(keys);
      split.calls().forEach(call -> outputs.add(partial(call, argument(call))));
      RelNode lower = Plans.aggregate(Plans.project(input, columns), keys.size(), partials);
      return Optional.of(split.rollUp(Plans.project(lower, outputs)));
    }

    private RexNode argument(AggregateCall call) {
      return call.getArgList().isEmpty()
          ? Plans.rex(input).makeExactLiteral(BigDecimal.ONE)
          : projected.get(call.getArgList().get(0));
    }

    private static void collectTests(RexNode value, List<RexNode> tests) {
      for (int i = 0; isSplittable(value) && i < Exprs.parts(value).size(); i++) {
        if (RexUtil.isCasePredicate((RexCall) value, i)) {
          tests.add(Exprs.parts(value).get(i));
        } else {
          collectTests(Exprs.parts(value).get(i), tests);
        }
      }
    }

    /**
     * Between arms of different kinds Hive converts each value, which a partial result would
     * escape.
     */
    private static boolean isSplittable(RexNode value) {
      List<RexNode> operands = Exprs.parts(value);
      return value.isA(SqlKind.CASE)
          && IntStream.range(0, operands.size())
              .allMatch(i ->
                  RexUtil.isCasePredicate((RexCall) value, i)
                      || RexUtil.isNullLiteral(operands.get(i), true)
                      || operands.get(i).getType().getSqlTypeName()
                          == value.getType().getSqlTypeName());
    }

    private RexNode key(RexNode expression) {
      return new RexInputRef(Exprs.intern(keys, expression), expression.getType());
    }

    /** The call's partial result for one value, over the lower aggregate. */
    private RexNode partial(AggregateCall call, RexNode value) {
      RexBuilder rex = Plans.rex(input);
      RelDataType type = Plans.nullable(input, call.getType());
      if (RexUtil.isNullLiteral(value, true)) {
        return call.getAggregation().getKind() == SqlKind.COUNT
            ? rex.makeBigintLiteral(BigDecimal.ZERO)
            : rex.makeNullLiteral(type);
      }
      if (isSplittable(value)) {
        List<RexNode> operands = new ArrayList<>(Exprs.parts(value));
        for (int i = 0; i < operands.size(); i++) {
          operands.set(
              i,
              RexUtil.isCasePredicate((RexCall) value, i)
                  ? Exprs.substitute(operands.get(i), column -> key(Plans.column(input, column)))
                  : partial(call, operands.get(i)));
        }
        return rex.makeCall(type, SqlStdOperatorTable.CASE, operands);
      }
      AggregateCall lower =
          Plans.call(
              Functions.name(call.getAggregation()),
              Exprs.intern(columns, value),
              value.getType(),
              type);
      if (!partials.contains(lower)) {
        partials.add(lower);
      }
      return new RexInputRef(keys.size() + partials.indexOf(lower), type);
    }
  }
}
