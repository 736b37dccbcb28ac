package dev.propolis.plan;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/** The columns from which an aggregate removes duplicates on behalf of DISTINCT calls. */
public final class DistinctValues {
  /** Marks the key that stands for such calls, since Propolis cannot add node classes. */
  private static final String NAME = "distinct_value";

  private DistinctValues() {}

  /** The arguments of its own DISTINCT calls, as columns of its input. */
  public static ImmutableBitSet arguments(Aggregate aggregate) {
    ImmutableBitSet.Builder columns = ImmutableBitSet.builder();
    aggregate.getAggCallList().stream()
        .filter(AggregateCall::isDistinct)
        .forEach(call -> columns.addAll(call.getArgList()));
    return columns.build();
  }

  /** Those arguments, or the key that stands for the DISTINCT calls of the aggregate above. */
  public static ImmutableBitSet of(Aggregate aggregate) {
    int key = aggregate.getInput().getRowType().getFieldNames().indexOf(NAME);
    return key >= 0 && aggregate.getGroupSet().get(key)
        ? ImmutableBitSet.of(key)
        : arguments(aggregate);
  }

  /** An aggregate of a projection, with its last key marked as standing for DISTINCT calls. */
  public static RelNode markLastKey(Aggregate aggregate) {
    RelNode project = aggregate.getInput();
    List<String> names = new ArrayList<>(project.getRowType().getFieldNames());
    names.set(Util.last(aggregate.getGroupSet().asList()), NAME);
    return Plans.withInput(
        aggregate, 0, Plans.project(project.getInput(0), Plans.expressions(project), names));
  }
}
