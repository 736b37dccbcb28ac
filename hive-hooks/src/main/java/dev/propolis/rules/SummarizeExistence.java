package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.control.Rule;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Keys;
import dev.propolis.plan.Plans;
import dev.propolis.plan.Shapes;
import dev.propolis.plan.SqlText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Where only the existence of a partner with a different, larger or smaller value matters, joins to
 * the least and greatest value of each key and not to every row.
 *
 * <pre>
 * Before                          After
 * SemiJoin(a.k = b.k, a.v != b.v)   SemiJoin(a.k = b.k, a.v != lo OR a.v != hi)
 *   a                                 a
 *   b                                 Aggregate(k, lo = MIN(v), hi = MAX(v))
 *                                       b
 * </pre>
 *
 * <p>Some value differs from x exactly if the least or the greatest does. MIN and MAX skip NULLs,
 * as the comparison does. The number of pairs changes, so an inner join is rewritten only below a
 * node that ignores duplicates, and only if nothing above reads the summarized value. Other columns
 * that are read become keys.
 */
final class SummarizeExistence implements LocalRule {
  private final Shapes shapes;

  SummarizeExistence(Shapes shapes) {
    this.shapes = shapes;
  }

  @Override
  public Rule rule() {
    return Rule.SUMMARIZE_EXISTENCE;
  }

  @Override
  public String applied() {
    return "summarized";
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    List<RelNode> plans = new ArrayList<>();
    if (node instanceof Aggregate
        && ((Aggregate) node).getAggCallList().stream().allMatch(Functions::ignoresDuplicates)) {
      plans.addAll(below(node, 0, ImmutableBitSet.of(RelOptUtil.getAllFields((Aggregate) node))));
    } else if (node instanceof Join && !((Join) node).getJoinType().projectsRight()) {
      Join join = (Join) node;
      if (Exprs.isMovable(join.getCondition())) {
        summarize(join, 1, ImmutableBitSet.of()).ifPresent(plans::add);
        plans.addAll(below(join, 1, Joins.inInput(join, 1, Exprs.columns(join.getCondition()))));
      }
    }
    String effect = "The join meets each key's least and greatest value, not all of its rows.";
    return plans.stream()
        .map(plan -> new Proposal(plan, "existence test on " + SqlText.tables(node), effect))
        .collect(toList());
  }

  /** The node over each rewritten form of one input, of which only some columns are read. */
  private List<RelNode> below(RelNode node, int input, ImmutableBitSet read) {
    return descend(node.getInput(input), read).stream()
        .map(rewritten -> Plans.withInput(node, input, rewritten))
        .collect(toList());
  }

  private List<RelNode> descend(RelNode node, ImmutableBitSet read) {
    List<RelNode> plans = new ArrayList<>();
    List<RexNode> expressions = Plans.expressions(node);
    if (!Exprs.allMovable(expressions)) {
      return plans;
    }
    if (node instanceof Project) {
      plans.addAll(
          below(
              node,
              0,
              Exprs.columns(read.asList().stream().map(expressions::get).collect(toList()))));
    } else if (node instanceof Filter) {
      plans.addAll(below(node, 0, read.union(Exprs.columns(expressions))));
    } else if (node instanceof Join && ((Join) node).getJoinType() == JoinRelType.INNER) {
      Join join = (Join) node;
      Optional<Join> right = summarize(join, 1, Joins.inInput(join, 1, read));
      Stream.of(
              right.flatMap(r -> summarize(r, 0, Joins.inInput(join, 0, read))),
              right,
              summarize(join, 0, Joins.inInput(join, 0, read)))
          .forEach(way -> way.ifPresent(summarized -> plans.add(withoutBounds(join, summarized))));
      for (int input = 0; input < 2; input++) {
        plans.addAll(
            below(join, input, Joins.inInput(join, input, read.union(Exprs.columns(expressions)))));
      }
    }
    return plans;
  }

  /**
   * The join with one input summarized: it keeps its columns, NULL where unread, and gains the two
   * bounds.
   */
  private static Optional<Join> summarize(Join join, int side, ImmutableBitSet read) {
    RelNode input = join.getInput(side);
    int offset = side * Plans.width(join.getLeft());
    ImmutableBitSet own = Joins.columnsOf(join, side);
    List<RexNode> conjuncts = RelOptUtil.conjunctions(join.getCondition());
    List<RexNode> tests =
        conjuncts.stream()
            .filter(c -> !c.isA(SqlKind.EQUALS) && Exprs.columns(c).intersects(own))
            .collect(toList());
    if (tests.size() != 1 || Exprs.columns(tests.get(0)).intersect(own).cardinality() != 1) {
      return Optional.empty();
    }
    conjuncts.remove(tests.get(0));
    int value = Joins.inInput(join, side, Exprs.columns(tests.get(0))).nth(0);
    ImmutableBitSet joined = Joins.inInput(join, side, Exprs.columns(conjuncts));
    ImmutableBitSet keys = joined.union(read);
    List<RexNode> grouped = Plans.columns(input, keys);
    grouped.add(Plans.column(input, value));
    List<RexNode> arms = RelOptUtil.disjunctions(tests.get(0));
    if (joined.isEmpty() || keys.get(value)) {
      return Optional.empty();
    }
    if (!grouped.stream().allMatch(c -> Exprs.hasPlainEquality(c.getType()))
        || !arms.stream().allMatch(arm -> comparesValue(arm, offset + value))) {
      return Optional.empty();
    }
    RelNode summary = summary(input, keys, grouped);
    RelNode left = side == 0 ? summary : join.getLeft();
    RelNode right = side == 0 ? join.getRight() : summary;
    List<RexNode> row = Joins.joinedRow(left, right);
    IntFunction<RexNode> moved = i -> row.get(side == 0 && i >= own.length() ? i + 2 : i);
    List<RexNode> bounded = new ArrayList<>();
    for (RexNode arm : arms) {
      // Whichever way the comparison points, one of the two bounds is the most likely to pass it.
      for (RexNode bound : row.subList(own.length(), own.length() + 2)) {
        bounded.add(Exprs.substitute(arm, i -> i == offset + value ? bound : moved.apply(i)));
      }
    }
    RexBuilder rex = Plans.rex(join);
    List<RexNode> condition = new ArrayList<>(Exprs.substitute(conjuncts, moved));
    condition.add(RexUtil.composeDisjunction(rex, bounded));
    return Optional.of(
        join.copy(
            join.getTraitSet(),
            RexUtil.composeConjunction(rex, condition),
            left,
            right,
            join.getJoinType(),
            false));
  }

  /**
   * Whether the arm compares the bare column with something of its type that does not depend on it.
   */
  private static boolean comparesValue(RexNode arm, int value) {
    if (!arm.isA(SqlKind.COMPARISON)
        || arm.isA(SqlKind.EQUALS)
        || arm.isA(SqlKind.IN)
        || Exprs.parts(arm).size() != 2) {
      return false;
    }
    int side = Exprs.column(Exprs.parts(arm).get(0)) == value ? 0 : 1;
    RexNode column = Exprs.parts(arm).get(side);
    RexNode other = Exprs.parts(arm).get(1 - side);
    return Exprs.column(column) == value
        && !Exprs.columns(other).get(value)
        && column.getType().getSqlTypeName() == other.getType().getSqlTypeName();
  }

  private static RelNode summary(RelNode input, ImmutableBitSet keys, List<RexNode> grouped) {
    int count = keys.cardinality();
    RelDataType type = Plans.nullable(input, Util.last(grouped).getType());
    List<AggregateCall> bounds =
        Arrays.asList(Plans.call("min", count, type, type), Plans.call("max", count, type, type));
    RelNode aggregate = Plans.aggregate(Plans.project(input, grouped), count, bounds);
    List<RexNode> columns = new ArrayList<>();
    for (RexNode column : Plans.columns(input)) {
      int key = keys.indexOf(Exprs.column(column));
      columns.add(key >= 0 ? Plans.column(aggregate, key) : Plans.unread(input, column.getType()));
    }
    columns.addAll(Plans.columns(aggregate, Arrays.asList(count, count + 1)));
    return Plans.project(aggregate, columns);
  }

  private RelNode withoutBounds(Join original, Join summarized) {
    int shift = Plans.width(summarized.getLeft()) - Plans.width(original.getLeft());
    int leftWidth = Plans.width(original.getLeft());
    RelNode rows = withoutSelfJoin(summarized);
    return Plans.projectLike(
        original,
        rows,
        Exprs.substitute(
            Plans.columns(original), i -> Plans.column(rows, i < leftWidth ? i : i + shift)));
  }

  /**
   * Where both inputs are the same summary, joined on all of its keys, each row meets itself alone.
   */
  private RelNode withoutSelfJoin(Join join) {
    RelNode left = join.getLeft();
    ImmutableBitSet joined =
        ImmutableBitSet.of(
            Joins.equalColumns(join).stream()
                .filter(pair -> pair.get(0).equals(pair.get(1)))
                .map(pair -> pair.get(0))
                .collect(toList()));
    if (shapes.of(left) != shapes.of(join.getRight())
        || !Keys.areUnique(left, joined)
        || !Plans.isRepeatable(left)) {
      return join;
    }
    List<RexNode> row = Plans.columns(left);
    row.addAll(Plans.columns(left));
    return Plans.projectLike(
        join,
        Plans.filter(left, Collections.singleton(Exprs.substitute(join.getCondition(), row::get))),
        row);
  }
}
