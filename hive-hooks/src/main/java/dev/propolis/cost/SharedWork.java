package dev.propolis.cost;

import dev.propolis.plan.Plans;
import dev.propolis.plan.Shapes;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexOver;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;

/** What Tez computes only once by itself, as one pass over a plan meets its nodes. */
final class SharedWork {
  /**
   * Tez gives up for reasons that a logical plan does not show, so a repeat keeps this share of its
   * cost. A guess.
   */
  private static final double MERGED = 0.15;

  /**
   * A reducer that goes on to a join has other inputs than its copy, and is seldom merged. A guess.
   */
  private static final double JOINING_REDUCER = 0.7;

  /** Where a node's rows go before they leave its vertex. */
  enum Outlet {
    EDGE,
    JOIN,
    /** Tez never merges a vertex that writes into a union. */
    UNION,
    /** A node that is itself merged with its copy. */
    MERGED
  }

  private final Estimator estimator;
  private final Shapes shapes;
  private final MapJoins mapJoins;
  private final OperatorCosts operators;
  private final Map<List<Object>, Copies> copies = new HashMap<>();

  SharedWork(Estimator estimator, Shapes shapes, MapJoins mapJoins, OperatorCosts operators) {
    this.estimator = estimator;
    this.shapes = shapes;
    this.mapJoins = mapJoins;
    this.operators = operators;
  }

  /** Notes a node, and says whether Tez could merge it with one that came before. */
  boolean repeats(RelNode node, Outlet outlet) {
    return outlet != Outlet.UNION && copiesOf(node).add(node, outlet);
  }

  /** What is left of the cost of the repeat that was noted last. */
  Cost remainder(RelNode node, Outlet outlet, Cost own) {
    if (node instanceof HiveTableScan) {
      return own.times(MERGED + (1 - MERGED) * furtherShare(node));
    }
    double inReducer = reducersMerge(node, outlet) ? MERGED : JOINING_REDUCER;
    if (node instanceof Aggregate && !followsShuffle(node.getInput(0))) {
      return own.times(inReducer)
          .plus(operators.mapSide((Aggregate) node).times(MERGED - inReducer));
    }
    return own.times(followsShuffle(node) ? inReducer : MERGED);
  }

  Outlet outletOfInput(RelNode node, int input, Outlet outlet, boolean repeat) {
    if (node instanceof Union) {
      return Outlet.UNION;
    }
    if (repeat && reducersMerge(node, outlet)) {
      return Outlet.MERGED;
    }
    if (!(node instanceof Join)) {
      return shuffles(node) ? Outlet.EDGE : outlet;
    }
    int streamed = mapJoins.streamedInput((Join) node);
    if (streamed == 1 - input) {
      return Outlet.EDGE;
    }
    return streamed == input && outlet == Outlet.UNION ? Outlet.UNION : Outlet.JOIN;
  }

  private boolean reducersMerge(RelNode repeat, Outlet outlet) {
    return outlet == Outlet.MERGED || (outlet == Outlet.EDGE && copiesOf(repeat).earlierAvoidsJoin);
  }

  /** Scans of one table are merged even if their filters differ, so only further columns cost. */
  private double furtherShare(RelNode scan) {
    Set<Integer> further = new HashSet<>(columns(scan));
    further.removeAll(copiesOf(scan).earlierColumns);
    Estimate table = estimator.of(scan);
    return table.rowBytes(further) / Math.max(1, table.rowBytes(columns(scan)));
  }

  private static List<Integer> columns(RelNode node) {
    return node instanceof HiveTableScan
        ? ((HiveTableScan) node).getNeededColIndxsFrmReloptHT()
        : Collections.emptyList();
  }

  private Copies copiesOf(RelNode node) {
    String partitions =
        node instanceof HiveTableScan
            ? ((RelOptHiveTable) node.getTable()).getPartitionListKey()
            : null;
    return copies.computeIfAbsent(Arrays.asList(shapes.of(node), partitions), key -> new Copies());
  }

  private boolean shuffles(RelNode node) {
    if (node instanceof Join) {
      return mapJoins.streamedInput((Join) node) < 0;
    }
    return node instanceof Aggregate
        || node instanceof Sort
        || (node instanceof Project && RexOver.containsOver(Plans.expressions(node), null));
  }

  private boolean followsShuffle(RelNode node) {
    if (shuffles(node) || node instanceof SetOp) {
      return true;
    }
    int streamed = node instanceof Join ? mapJoins.streamedInput((Join) node) : 0;
    return !node.getInputs().isEmpty() && followsShuffle(node.getInput(streamed));
  }

  /** What the last copy of a shape needs to know of those before it. */
  private static final class Copies {
    final Set<Integer> earlierColumns = new HashSet<>();
    boolean earlierAvoidsJoin;
    private RelNode last;
    private Outlet lastOutlet;

    /** False for the first. */
    boolean add(RelNode node, Outlet outlet) {
      boolean repeat = last != null;
      if (repeat) {
        earlierColumns.addAll(columns(last));
        earlierAvoidsJoin |= lastOutlet != Outlet.JOIN;
      }
      last = node;
      lastOutlet = outlet;
      return repeat;
    }
  }
}
