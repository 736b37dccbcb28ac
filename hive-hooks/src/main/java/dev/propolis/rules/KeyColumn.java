package dev.propolis.rules;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Plans;
import dev.propolis.plan.RuntimeTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * A column that a join tests for equality, followed down the plan to where its values come from.
 */
final class KeyColumn {
  final RelNode node;
  final int index;

  private final RuntimeTypes types;

  KeyColumn(RelNode node, int index, RuntimeTypes types) {
    this.node = node;
    this.index = index;
    this.types = types;
  }

  /** Whether the two hold the same kind of value, which no comparison converts. */
  boolean isComparableTo(KeyColumn other) {
    RelDataType own = types.of(node).get(index);
    RelDataType others = types.of(other.node).get(other.index);
    return (SqlTypeUtil.isIntType(own) && SqlTypeUtil.isIntType(others))
        || (Exprs.hasPlainEquality(own)
            && SqlTypeUtil.equalSansNullability(node.getCluster().getTypeFactory(), own, others));
  }

  /** Columns of the inputs, each of which holds every value of this one other than NULL. */
  List<KeyColumn> supersets() {
    Map<Integer, KeyColumn> inputs = node instanceof Union ? new TreeMap<>() : origins();
    if (node instanceof Join && !Joins.dropsUnmatched((Join) node, ownInput())) {
      inputs.remove(1 - ownInput());
    }
    return new ArrayList<>(inputs.values());
  }

  /**
   * By input, a column by whose values that input may be filtered: this node's rows with any value
   * that passes stay as they are.
   */
  Map<Integer, KeyColumn> origins() {
    Map<Integer, KeyColumn> origins = new TreeMap<>();
    if (node instanceof Filter || node instanceof Union) {
      IntStream.range(0, node.getInputs().size()).forEach(input -> add(origins, input, index));
    } else if (node instanceof Project) {
      RexNode value = Plans.expressions(node).get(index);
      if (Plans.expressions(node).stream()
          .noneMatch(e -> Exprs.any(e, part -> looksAcross(part, value)))) {
        add(origins, 0, Exprs.column(value));
      }
    } else if (node instanceof Aggregate && isPlainKey((Aggregate) node)) {
      add(origins, 0, ((Aggregate) node).getGroupSet().nth(index));
    } else if (node instanceof Join && Joins.passesRowsOf((Join) node, ownInput())) {
      int input = ownInput();
      int own = index - input * Plans.width(node.getInput(0));
      add(origins, input, own);
      Joins.equalColumns((Join) node).stream()
          .filter(pair -> pair.get(input) == own)
          .forEach(pair -> add(origins, 1 - input, pair.get(1 - input)));
    }
    if (!Plans.expressions(node).stream().allMatch(Exprs::isHarmless)) {
      origins.clear();
    }
    return origins;
  }

  private int ownInput() {
    return index < Plans.width(node.getInput(0)) ? 0 : 1;
  }

  private boolean isPlainKey(Aggregate aggregate) {
    return Aggregate.isSimple(aggregate)
        && index < aggregate.getGroupCount()
        && aggregate.getAggCallList().stream()
            .noneMatch(call -> Functions.aggregateMayFail(call.getAggregation()));
  }

  /** Whether it is a window that sees rows with other values of the key. */
  private static boolean looksAcross(RexNode expression, RexNode key) {
    return expression instanceof RexOver
        && !((RexOver) expression).getWindow().partitionKeys.contains(key);
  }

  private void add(Map<Integer, KeyColumn> origins, int input, int column) {
    KeyColumn origin = new KeyColumn(node.getInput(input), column, types);
    if (column >= 0 && isComparableTo(origin)) {
      origins.putIfAbsent(input, origin);
    }
  }
}
