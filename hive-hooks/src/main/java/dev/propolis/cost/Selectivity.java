package dev.propolis.cost;

import dev.propolis.plan.Exprs;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Estimates what a filter leaves. Conjuncts narrow their columns, so later ones are conditional.
 */
final class Selectivity {
  /** Guesses, as in System R, for predicates of which statistics say nothing. */
  private static final double UNKNOWN_EQUALITY = 0.1;

  private static final double UNKNOWN = 1.0 / 3;

  private Selectivity() {}

  static Estimate filter(Estimate input, RexNode condition) {
    Estimate result = input;
    for (RexNode conjunct : RelOptUtil.conjunctions(condition)) {
      result = apply(result, conjunct);
    }
    return result;
  }

  private static Estimate apply(Estimate input, RexNode predicate) {
    double share = Math.max(0, Math.min(1, share(input, predicate)));
    Estimate result = input.thinned(share);
    ImmutableBitSet columns = Exprs.columns(predicate);
    if (columns.cardinality() != 1 || predicate.isA(SqlKind.IS_NULL)) {
      return result;
    }
    int index = columns.nth(0);
    ColumnEstimate before = input.column(index);
    double valueShare = Math.min(1, share / Math.max(1e-9, 1 - before.nullShare()));
    ColumnEstimate after =
        result.column(index).withDistinct(before.distinct() * valueShare).withNullShare(0);
    double[] bounds = bounds(before, predicate);
    if (bounds.length > 0) {
      return result.withColumn(index, after.withRange(bounds[0], bounds[1]));
    }
    return result.withColumn(
        index, predicate.isA(SqlKind.IS_NOT_NULL) ? after : after.withHistogram(Histogram.NONE));
  }

  private static double share(Estimate input, RexNode predicate) {
    if (!(predicate instanceof RexCall)) {
      return predicate instanceof RexLiteral ? (predicate.isAlwaysTrue() ? 1 : 0) : 0.5;
    }
    List<RexNode> operands = ((RexCall) predicate).getOperands();
    switch (predicate.getKind()) {
      case AND:
        return filter(input, predicate).rows() / input.rows();
      case OR:
        return eitherShare(input, predicate);
      case NOT:
        return 1 - share(input, operands.get(0));
      case IS_TRUE:
        return share(input, operands.get(0));
      case IS_NULL:
        return Math.max(0.01, Estimator.expression(input, operands.get(0)).nullShare());
      case IS_NOT_NULL:
        return 1 - Estimator.expression(input, operands.get(0)).nullShare();
      case EQUALS:
        return equalShare(input, operands.get(0), operands.get(1));
      case NOT_EQUALS:
        return 1 - Math.min(0.5, equalShare(input, operands.get(0), operands.get(1)));
      case IN:
        return Math.min(
            1, (operands.size() - 1) * equalShare(input, operands.get(0), operands.get(1)));
      default:
        return rangeShare(input, predicate);
    }
  }

  private static double eitherShare(Estimate input, RexNode predicate) {
    double sum = 0;
    double none = 1;
    for (RexNode arm : RelOptUtil.disjunctions(predicate)) {
      double share = Math.min(1, share(input, arm));
      sum += share;
      none *= 1 - share;
    }
    // Tests of one column mostly exclude each other; others are taken as independent.
    return Exprs.columns(predicate).cardinality() == 1 ? Math.min(1, sum) : 1 - none;
  }

  private static double equalShare(Estimate input, RexNode left, RexNode right) {
    ColumnEstimate a = Estimator.expression(input, left);
    ColumnEstimate b = Estimator.expression(input, right);
    if (left.equals(right)) {
      return 1 - a.nullShare();
    }
    ColumnEstimate varied = a.distinct() >= b.distinct() ? a : b;
    double common =
        Math.max(
            a.histogram().shareOfCommon(Exprs.number(right)),
            b.histogram().shareOfCommon(Exprs.number(left)));
    double share =
        (1 - a.nullShare()) * (1 - b.nullShare()) * Math.max(common, 1 / varied.distinct());
    return varied.source() == null && !varied.hasRange()
        ? Math.max(share, UNKNOWN_EQUALITY)
        : share;
  }

  private static double rangeShare(Estimate input, RexNode predicate) {
    ImmutableBitSet columns = Exprs.columns(predicate);
    if (columns.cardinality() != 1) {
      return UNKNOWN;
    }
    ColumnEstimate column = input.column(columns.nth(0));
    double[] bounds = bounds(column, predicate);
    if (bounds.length == 0) {
      return UNKNOWN;
    }
    // A closed range over evenly spaced values holds one more of them than its length says.
    double step =
        Math.max(1e-9, (column.max() - column.min()) / Math.max(1, column.distinct() - 1));
    double share =
        column.histogram().isKnown()
            ? column.histogram().share(bounds[0], bounds[1])
            : (bounds[1] - bounds[0] + step) / (column.max() - column.min() + step);
    return (1 - column.nullShare()) * Math.max(share, 1 / column.distinct());
  }

  /** The part of a column's range that a comparison with literals leaves; empty if unknown. */
  private static double[] bounds(ColumnEstimate column, RexNode predicate) {
    List<RexNode> operands = Exprs.parts(predicate);
    double low = column.min();
    double high = column.max();
    if (predicate.isA(SqlKind.BETWEEN)
        && operands.get(0).isAlwaysFalse()
        && isColumn(operands.get(1))) {
      low = Math.max(low, Exprs.number(operands.get(2)));
      high = Math.min(high, Exprs.number(operands.get(3)));
    } else if (predicate.isA(SqlKind.COMPARISON) && operands.size() == 2) {
      int side = isColumn(operands.get(0)) ? 0 : 1;
      double value =
          isColumn(operands.get(side)) ? Exprs.number(operands.get(1 - side)) : Double.NaN;
      SqlKind kind = side == 0 ? predicate.getKind() : predicate.getKind().reverse();
      if (kind == SqlKind.LESS_THAN || kind == SqlKind.LESS_THAN_OR_EQUAL) {
        high = Math.min(high, kind == SqlKind.LESS_THAN ? Math.nextDown(value) : value);
      } else if (kind == SqlKind.GREATER_THAN || kind == SqlKind.GREATER_THAN_OR_EQUAL) {
        low = Math.max(low, kind == SqlKind.GREATER_THAN ? Math.nextUp(value) : value);
      } else {
        return new double[0];
      }
    } else {
      return new double[0];
    }
    return Double.isNaN(low + high) ? new double[0] : new double[] {Math.min(low, high), high};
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
}
