package dev.propolis.plan;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveJoin;

/** Building joins, and what each type does to the rows of its inputs. */
public final class Joins {
  private Joins() {}

  public static RelNode crossJoin(List<RelNode> inputs) {
    RelNode joined = inputs.get(0);
    for (RelNode next : Util.skip(inputs)) {
      joined =
          HiveJoin.getJoin(
              next.getCluster(),
              joined,
              next,
              Plans.rex(next).makeLiteral(true),
              JoinRelType.INNER);
    }
    return joined;
  }

  /** The join over new inputs, whose columns {@code position} finds in the new joined row. */
  public static RelNode rejoin(Join join, RelNode left, RelNode right, IntUnaryOperator position) {
    List<RexNode> row = joinedRow(left, right);
    RexNode condition = Exprs.substitute(join.getCondition(), i -> row.get(position.applyAsInt(i)));
    return join.copy(join.getTraitSet(), condition, left, right, join.getJoinType(), false);
  }

  /** The columns that a condition over two inputs can refer to. */
  public static List<RexNode> joinedRow(RelNode left, RelNode right) {
    List<RexNode> row = Plans.columns(left);
    Plans.columns(right).forEach(column -> row.add(RexUtil.shift(column, Plans.width(left))));
    return row;
  }

  /** Whether the join outputs this input's rows as they are, and never NULLs in their place. */
  public static boolean passesRowsOf(Join join, int input) {
    JoinRelType type = join.getJoinType();
    return input == 0
        ? !type.generatesNullsOnLeft()
        : type.projectsRight() && !type.generatesNullsOnRight();
  }

  /** Whether the join drops the rows of this input that have no partner. */
  public static boolean dropsUnmatched(Join join, int input) {
    JoinRelType type = join.getJoinType();
    return input == 0
        ? !type.generatesNullsOnRight() && type != JoinRelType.ANTI
        : !type.generatesNullsOnLeft();
  }

  /**
   * The pairs of a left and a right column, each numbered within its input, that a join tests with
   * {@code =}.
   */
  public static List<List<Integer>> equalColumns(Join join) {
    int leftWidth = Plans.width(join.getLeft());
    List<List<Integer>> pairs = new ArrayList<>();
    for (RexNode test : RelOptUtil.conjunctions(join.getCondition())) {
      List<Integer> columns =
          Exprs.parts(test).stream().map(Exprs::column).sorted().collect(toList());
      if (test.isA(SqlKind.EQUALS)
          && columns.get(0) >= 0
          && columns.get(0) < leftWidth
          && columns.get(1) >= leftWidth) {
        pairs.add(Arrays.asList(columns.get(0), columns.get(1) - leftWidth));
      }
    }
    return pairs;
  }

  /** The columns of the joined row that come from one input. */
  public static ImmutableBitSet columnsOf(Join join, int input) {
    int offset = input * Plans.width(join.getLeft());
    return ImmutableBitSet.range(offset, offset + Plans.width(join.getInput(input)));
  }

  /** Those of the joined row's columns that come from one input, as that input numbers them. */
  public static ImmutableBitSet inInput(Join join, int input, ImmutableBitSet columns) {
    return columns.intersect(columnsOf(join, input)).shift(-input * Plans.width(join.getLeft()));
  }
}
