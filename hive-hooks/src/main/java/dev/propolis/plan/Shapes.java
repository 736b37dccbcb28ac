package dev.propolis.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.optimizer.calcite.functions.CanAggregateDistinct;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;

/** Numbers sub-plans so that two get the same number only if they compute the same rows. */
public final class Shapes {
  private static final Pattern CORRELATION = Pattern.compile("^\\$cor\\d+$");

  private final IdentityHashMap<RelNode, Integer> byNode = new IdentityHashMap<>();
  private final Map<List<Object>, Integer> byDescription = new HashMap<>();

  /**
   * Ignores table aliases and column names, but not the view context or the snapshot. The
   * partitions of a scan are ignored too: Hive fills them in as it plans, and the filter above says
   * which they are.
   */
  public int of(RelNode node) {
    Integer shape = byNode.get(node);
    if (shape == null) {
      List<Object> description = new ArrayList<>();
      description.add(node.getClass());
      node.getInputs().forEach(input -> description.add(of(input)));
      Plans.expressions(node).forEach(expression -> description.add(describe(expression)));
      description.add(attributes(node));
      shape = byDescription.computeIfAbsent(description, unseen -> byDescription.size());
      byNode.put(node, shape);
    }
    return shape;
  }

  /** How many times each shape is computed when nothing is shared. */
  public Map<Integer, Long> count(Collection<RelNode> roots) {
    SortedMap<Integer, RelNode> examples = new TreeMap<>(Comparator.reverseOrder());
    Map<Integer, Long> counts = new HashMap<>();
    for (RelNode root : roots) {
      counts.merge(of(root), 1L, Long::sum);
      Plans.nodes(root).forEach(node -> examples.putIfAbsent(of(node), node));
    }
    // A node's number is above those of its children, so each count is final when it is passed on.
    examples.forEach((shape, node) ->
        Plans.children(node)
            .forEach(child -> counts.merge(of(child), counts.get(shape), Long::sum)));
    return counts;
  }

  private static Object attributes(RelNode node) {
    if (node instanceof HiveTableScan) {
      return source((HiveTableScan) node);
    }
    if (node instanceof Aggregate) {
      Aggregate aggregate = (Aggregate) node;
      List<Object> attributes = new ArrayList<>(aggregate.getGroupSets());
      attributes.add(aggregate.getGroupSet());
      aggregate.getAggCallList().forEach(call -> attributes.add(call + " " + call.ignoreNulls()));
      return attributes;
    }
    if (node instanceof Sort) {
      Sort sort = (Sort) node;
      return Arrays.asList(sort.getCollation().getFieldCollations(), sort.offset, sort.fetch);
    }
    if (node instanceof Join) {
      return ((Join) node).getJoinType();
    }
    if (node instanceof SetOp) {
      return ((SetOp) node).all;
    }
    // A kind of node that we do not know matches only itself.
    return Plans.expressions(node).isEmpty() ? node : "";
  }

  private static Object source(HiveTableScan scan) {
    RelOptHiveTable table = (RelOptHiveTable) scan.getTable();
    TemporaryTable temporary = table.unwrap(TemporaryTable.class);
    return Arrays.asList(
        temporary == null ? table.getQualifiedName() : temporary,
        scan.isInsideView(),
        scan.getTableScanTrait(),
        table.getHiveTableMD().getMetaTable(),
        table.getHiveTableMD().getSnapshotRef(),
        table.getHiveTableMD().getAsOfTimestamp(),
        table.getHiveTableMD().getAsOfVersion(),
        table.getHiveTableMD().getVersionIntervalFrom());
  }

  private Object describe(RexNode expression) {
    if (expression instanceof RexInputRef) {
      return Exprs.column(expression);
    }
    List<Object> description = new ArrayList<>();
    description.add(expression.getType());
    if (expression instanceof RexCall) {
      description.add(((RexCall) expression).getOperator().getName());
    } else if (expression instanceof RexFieldAccess) {
      description.add(((RexFieldAccess) expression).getField().getIndex());
    } else {
      // Hive correlates only with the enclosing query, so the variable's number says nothing.
      description.add(CORRELATION.matcher(expression.toString()).replaceAll(""));
    }
    if (expression instanceof RexSubQuery) {
      description.add(of(((RexSubQuery) expression).rel));
      description.add(((RexSubQuery) expression).getOperator());
    } else if (expression instanceof RexOver) {
      RexOver over = (RexOver) expression;
      SqlAggFunction function = over.getAggOperator();
      description.add(over.toString());
      description.add(over.ignoreNulls());
      description.add(
          function instanceof CanAggregateDistinct
              && ((CanAggregateDistinct) function).isDistinct());
    }
    Exprs.parts(expression).forEach(part -> description.add(describe(part)));
    return description;
  }
}
