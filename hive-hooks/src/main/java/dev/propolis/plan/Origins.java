package dev.propolis.plan;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Where a column's values come from, and whether computing them could fail. */
public final class Origins {
  private final Set<String> places = new TreeSet<>();
  private final Set<List<Object>> visited = new HashSet<>();
  private boolean mayFail;

  private Origins() {}

  public static Origins of(RelNode node, ImmutableBitSet columns) {
    Origins origins = new Origins();
    origins.traceAll(node, columns, "");
    return origins;
  }

  /** The lowest nodes that have the values, as paths. Equal sets are filtered at the same depth. */
  public Set<String> places() {
    return places;
  }

  public boolean mayFail() {
    return mayFail;
  }

  private void traceAll(RelNode node, Iterable<Integer> columns, String path) {
    for (int column : columns) {
      if (visited.add(Arrays.asList(path, column))) {
        trace(node, column, path);
      }
    }
  }

  private void trace(RelNode node, int column, String path) {
    if (node instanceof Project) {
      RexNode expression = ((Project) node).getProjects().get(column);
      mayFail |= Exprs.mayFail(expression);
      if (Exprs.hasWindow(expression)) {
        places.add(path);
      }
      descend(node, 0, Exprs.columns(expression), path);
    } else if (node instanceof Aggregate) {
      traceAggregate((Aggregate) node, column, path);
    } else if (node instanceof Join) {
      int leftWidth = Plans.width(node.getInput(0));
      int side = column < leftWidth ? 0 : 1;
      descend(node, side, ImmutableBitSet.of(column - side * leftWidth), path);
    } else if (node instanceof Filter || node instanceof Sort || node instanceof SetOp) {
      for (int input = 0; input < node.getInputs().size(); input++) {
        descend(node, input, ImmutableBitSet.of(column), path);
      }
    } else {
      places.add(path);
      mayFail |= Plans.anyExpression(node, Exprs::mayFail);
    }
  }

  private void traceAggregate(Aggregate aggregate, int column, String path) {
    if (column < aggregate.getGroupCount()) {
      descend(aggregate, 0, ImmutableBitSet.of(aggregate.getGroupSet().nth(column)), path);
      return;
    }
    AggregateCall call = aggregate.getAggCallList().get(column - aggregate.getGroupCount());
    places.add(path);
    mayFail |= Functions.aggregateMayFail(call.getAggregation());
    mayFail |= of(aggregate.getInput(), ImmutableBitSet.of(call.getArgList())).mayFail;
  }

  private void descend(RelNode node, int input, ImmutableBitSet columns, String path) {
    traceAll(node.getInput(input), columns, path + "/" + input);
  }
}
