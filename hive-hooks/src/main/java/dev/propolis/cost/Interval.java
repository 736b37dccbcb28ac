package dev.propolis.cost;

import dev.propolis.plan.Exprs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/** The part of a column's range that comparisons with literals leave. */
final class Interval {
  final double low;
  final double high;

  private Interval(double low, double high) {
    this.low = Math.min(low, high);
    this.high = high;
  }

  /** The least one that holds all that passes a test of this column alone; empty if unknown. */
  static Optional<Interval> of(ColumnEstimate column, RexNode predicate) {
    if (predicate.isA(SqlKind.OR)) {
      return ofEach(column, Exprs.parts(predicate))
          .flatMap(arms -> arms.stream().reduce(Interval::hull));
    }
    if (predicate.isA(SqlKind.AND)) {
      return ofEach(column, Exprs.parts(predicate))
          .flatMap(all -> all.stream().reduce(Interval::intersection));
    }
    return ofComparison(predicate)
        .map(new Interval(column.min(), column.max())::intersection)
        .filter(interval -> !Double.isNaN(interval.low + interval.high));
  }

  /**
   * The share of the rows that such a test keeps. Where the arms of an OR overlap, rows count once.
   */
  static Optional<Double> share(ColumnEstimate column, RexNode predicate) {
    return ofEach(column, RelOptUtil.disjunctions(predicate))
        .map(arms -> merged(arms).stream().mapToDouble(arm -> arm.share(column)).sum());
  }

  private double share(ColumnEstimate column) {
    // A closed range over evenly spaced values holds one more of them than its length says.
    double step = Math.max(1e-9, column.span() / Math.max(1, column.distinct() - 1));
    // A histogram is of the whole range. Users ask for the part of it that is in use.
    double share =
        column.histogram().isKnown() && column.span() == column.max() - column.min()
            ? column.histogram().share(low, high)
            : Math.min(1, (high - low + step) / (column.span() + step));
    return (1 - column.nullShare()) * Math.max(share, 1 / column.distinct());
  }

  private static List<Interval> merged(List<Interval> intervals) {
    intervals.sort(Comparator.comparingDouble(interval -> interval.low));
    List<Interval> apart = new ArrayList<>();
    for (Interval next : intervals) {
      if (!apart.isEmpty() && next.low <= Util.last(apart).high) {
        apart.set(apart.size() - 1, Util.last(apart).hull(next));
      } else {
        apart.add(next);
      }
    }
    return apart;
  }

  private static Optional<List<Interval>> ofEach(ColumnEstimate column, List<RexNode> predicates) {
    List<Interval> known = new ArrayList<>();
    predicates.forEach(predicate -> of(column, predicate).ifPresent(known::add));
    return Optional.of(known).filter(all -> all.size() == predicates.size());
  }

  private static Optional<Interval> ofComparison(RexNode predicate) {
    List<RexNode> operands = Exprs.parts(predicate);
    if (predicate.isA(SqlKind.BETWEEN)
        && operands.get(0).isAlwaysFalse()
        && isColumn(operands.get(1))) {
      return Optional.of(
          new Interval(Exprs.number(operands.get(2)), Exprs.number(operands.get(3))));
    }
    if (!predicate.isA(SqlKind.COMPARISON) || operands.size() != 2) {
      return Optional.empty();
    }
    int side = isColumn(operands.get(0)) ? 0 : 1;
    double value = isColumn(operands.get(side)) ? Exprs.number(operands.get(1 - side)) : Double.NaN;
    switch (side == 0 ? predicate.getKind() : predicate.getKind().reverse()) {
      case LESS_THAN:
        return Optional.of(new Interval(Double.NEGATIVE_INFINITY, Math.nextDown(value)));
      case LESS_THAN_OR_EQUAL:
        return Optional.of(new Interval(Double.NEGATIVE_INFINITY, value));
      case GREATER_THAN:
        return Optional.of(new Interval(Math.nextUp(value), Double.POSITIVE_INFINITY));
      case GREATER_THAN_OR_EQUAL:
        return Optional.of(new Interval(value, Double.POSITIVE_INFINITY));
      default:
        return Optional.empty();
    }
  }

  /** A cast keeps the numbers of a range between numeric types, and between dates and times. */
  private static boolean isColumn(RexNode expression) {
    if (expression.isA(SqlKind.CAST)) {
      RexNode inner = Exprs.parts(expression).get(0);
      return (SqlTypeUtil.isNumeric(inner.getType()) || SqlTypeUtil.isDatetime(inner.getType()))
          && isColumn(inner);
    }
    return expression instanceof RexInputRef;
  }

  private Interval intersection(Interval other) {
    return new Interval(Math.max(low, other.low), Math.min(high, other.high));
  }

  private Interval hull(Interval other) {
    return new Interval(Math.min(low, other.low), Math.max(high, other.high));
  }
}
