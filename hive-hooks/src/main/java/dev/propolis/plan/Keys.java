package dev.propolis.plan;

import static java.util.stream.Collectors.toList;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The columns that are proven unique, by the plan or by a RELY constraint. Statistics prove
 * nothing.
 */
public final class Keys {
  private Keys() {}

  /** Whether no two rows agree on all of these columns, apart from rows in which one is NULL. */
  public static boolean areUnique(RelNode node, ImmutableBitSet columns) {
    if (node instanceof TableScan) {
      // Hive's planner is given only the constraints that are marked RELY.
      return !TemporaryTable.scannedBy(node).isPresent() && node.getTable().isKey(columns);
    }
    return passesColumnsOn(node)
        ? areUnique(node.getInput(0), sources(node, columns))
        : areGroupKeys(node, columns);
  }

  /**
   * Whether a column is a row number that no two rows share if they agree on the {@code fixed}
   * columns.
   */
  public static boolean numbersRows(RelNode node, int column, ImmutableBitSet fixed) {
    if (!passesColumnsOn(node)) {
      return false;
    }
    RexNode value =
        node instanceof Project ? Plans.expressions(node).get(column) : Plans.column(node, column);
    ImmutableBitSet passed = sources(node, fixed);
    if (value instanceof RexInputRef) {
      return numbersRows(node.getInput(0), Exprs.column(value), passed);
    }
    return value instanceof RexOver && hasNoTies((RexOver) value, node.getInput(0), passed);
  }

  private static boolean hasNoTies(RexOver over, RelNode input, ImmutableBitSet fixed) {
    if (!fixed.contains(Exprs.columns(over.getWindow().partitionKeys))) {
      return false;
    }
    List<RexNode> order =
        over.getWindow().orderKeys.stream().map(key -> key.left).collect(toList());
    String name = Functions.name(over.getOperator());
    return name.equals("row_number")
        || (name.matches("(dense_)?rank")
            && order.stream().allMatch(key -> Exprs.hasPlainEquality(key.getType()))
            && areGroupKeys(input, fixed.union(bare(order))));
  }

  /** As {@link #areUnique}, with NULL counted as a value. */
  private static boolean areGroupKeys(RelNode node, ImmutableBitSet columns) {
    if (node instanceof Aggregate) {
      Aggregate aggregate = (Aggregate) node;
      return Aggregate.isSimple(aggregate)
          && columns.contains(ImmutableBitSet.range(aggregate.getGroupCount()));
    }
    return passesColumnsOn(node) && areGroupKeys(node.getInput(0), sources(node, columns));
  }

  private static boolean passesColumnsOn(RelNode node) {
    return node instanceof Project || node instanceof Filter || node instanceof Sort;
  }

  private static ImmutableBitSet sources(RelNode node, ImmutableBitSet columns) {
    return node instanceof Project
        ? bare(columns.asList().stream().map(Plans.expressions(node)::get).collect(toList()))
        : columns;
  }

  private static ImmutableBitSet bare(List<RexNode> expressions) {
    return Exprs.columns(
        expressions.stream().filter(RexInputRef.class::isInstance).collect(toList()));
  }
}
