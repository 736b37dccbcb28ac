package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Plans;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Aggregates both inputs of an inner join whose keys are among the grouping keys, so that nothing
 * is left to aggregate above it.
 *
 * <pre>
 * Before                             After
 * Aggregate((d.k, d.name), SUM(f.x))   Project(d.k, d.name, s * n)
 *   Join(f.k = d.k)                      Join(f.k = d.k)
 *     f                                    Aggregate(f.k, s = SUM(f.x))
 *     d                                      f
 *                                          Aggregate((d.k, d.name), n = COUNT(*))
 *                                            d
 * </pre>
 *
 * <p>A group is then the product of one group of each input, and no other pair of groups has its
 * keys.
 */
final class BothInputs {
  /** Hive would round a product of decimals with a larger scale. */
  private static final int MAX_SCALE = 6;

  private BothInputs() {}

  static Optional<RelNode> of(Aggregate aggregate, TwoLevels split) {
    RelNode below = aggregate.getInput();
    List<RexNode> keys = Plans.columns(below, aggregate.getGroupSet());
    List<RexNode> arguments = split.arguments();
    for (; below instanceof Project && Plans.isMovableStep(below); below = below.getInput(0)) {
      keys = Exprs.substitute(keys, Plans.expressions(below)::get);
      arguments = Exprs.substitute(arguments, Plans.expressions(below)::get);
    }
    if (!(below instanceof Join)
        || !Aggregate.isSimple(aggregate)
        || !joinsOnKeys((Join) below, keys)
        || !keys.stream().allMatch(key -> Exprs.hasPlainEquality(key.getType()))
        || split.calls().stream()
            .anyMatch(call ->
                SqlTypeUtil.isDecimal(call.getType()) && call.getType().getScale() > MAX_SCALE)) {
      return Optional.empty();
    }
    Join join = (Join) below;
    for (int measured = 0; measured < 2; measured++) {
      if (Joins.columnsOf(join, measured).contains(Exprs.columns(arguments))
          && keys.stream()
              .map(Exprs::columns)
              .allMatch(key ->
                  Joins.columnsOf(join, 0).contains(key)
                      || Joins.columnsOf(join, 1).contains(key))) {
        return Optional.of(rewrite(aggregate, split, join, measured, keys, arguments));
      }
    }
    return Optional.empty();
  }

  private static boolean joinsOnKeys(Join join, List<RexNode> keys) {
    List<List<Integer>> pairs = Joins.equalColumns(join);
    int leftWidth = Plans.width(join.getLeft());
    return join.getJoinType() == JoinRelType.INNER
        && !pairs.isEmpty()
        && pairs.size() == RelOptUtil.conjunctions(join.getCondition()).size()
        && pairs.stream()
            .allMatch(pair -> {
              RexNode left = Plans.column(join, pair.get(0));
              RexNode right = Plans.column(join, leftWidth + pair.get(1));
              return (keys.contains(left) || keys.contains(right))
                  && left.getType().getSqlTypeName() == right.getType().getSqlTypeName();
            });
  }

  private static RelNode rewrite(
      Aggregate aggregate,
      TwoLevels split,
      Join join,
      int measured,
      List<RexNode> keys,
      List<RexNode> arguments) {
    List<RexNode> grouped = new ArrayList<>();
    Plans.columns(join, Exprs.columns(join.getCondition()))
        .forEach(column -> Exprs.intern(grouped, column));
    keys.forEach(key -> Exprs.intern(grouped, key));
    List<RelNode> inputs = new ArrayList<>();
    Map<RexNode, Integer> positions = new HashMap<>();
    List<Integer> firstCalls = new ArrayList<>();
    for (int side = 0; side < 2; side++) {
      ImmutableBitSet own = Joins.columnsOf(join, side);
      int offset = side == 0 ? 0 : Plans.width(inputs.get(0));
      List<RexNode> ownKeys =
          grouped.stream().filter(key -> own.contains(Exprs.columns(key))).collect(toList());
      ownKeys.forEach(key -> positions.put(key, offset + ownKeys.indexOf(key)));
      firstCalls.add(offset + ownKeys.size());
      RelNode input = join.getInput(side);
      IntFunction<RexNode> inInput = column -> Plans.column(input, own.indexOf(column));
      List<RexNode> inputKeys = Exprs.substitute(ownKeys, inInput);
      inputs.add(
          side == measured
              ? split.partial(input, inputKeys, Exprs.substitute(arguments, inInput))
              : counted(input, inputKeys));
    }
    RelNode joined =
        Joins.rejoin(
            join,
            inputs.get(0),
            inputs.get(1),
            column -> positions.get(Plans.column(join, column)));
    List<RexNode> outputs =
        Plans.columns(joined, keys.stream().map(positions::get).collect(toList()));
    RexNode copies = Plans.column(joined, firstCalls.get(1 - measured));
    for (int call = 0; call < split.partialCount(); call++) {
      outputs.add(
          split.repeated(call, Plans.column(joined, firstCalls.get(measured) + call), copies));
    }
    return Plans.projectLike(aggregate, joined, outputs);
  }

  private static RelNode counted(RelNode input, List<RexNode> keys) {
    List<RexNode> columns = new ArrayList<>(keys);
    columns.add(Plans.rex(input).makeExactLiteral(BigDecimal.ONE));
    return Plans.aggregate(
        Plans.project(input, columns),
        keys.size(),
        Collections.singletonList(
            Plans.call("count", keys.size(), Util.last(columns).getType(), Plans.bigint(input))));
  }
}
