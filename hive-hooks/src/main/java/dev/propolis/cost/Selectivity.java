package dev.propolis.cost;

import dev.propolis.plan.Exprs;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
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
    ImmutableBitSet columns = Exprs.columns(predicate);
    Estimate thinned = Sample.tested(input.thinned(share), input.columns(columns), share);
    Estimate result = Sample.narrow(thinned, predicate);
    if (columns.cardinality() != 1 || predicate.isA(SqlKind.IS_NULL)) {
      return result;
    }
    int index = columns.nth(0);
    ColumnEstimate before = input.column(index);
    double valueShare = Math.min(1, share / Math.max(1e-9, 1 - before.nullShare()));
    ColumnEstimate after =
        result.column(index).withDistinct(before.distinct() * valueShare).withNullShare(0);
    Optional<Interval> left = Interval.of(before, predicate);
    if (left.isPresent()) {
      return result.withColumn(index, after.withRange(left.get().low, left.get().high));
    }
    return result.withColumn(
        index, predicate.isA(SqlKind.IS_NOT_NULL) ? after : after.withHistogram(Histogram.NONE));
  }

  private static double share(Estimate input, RexNode predicate) {
    if (!(predicate instanceof RexCall)) {
      return predicate instanceof RexLiteral ? (predicate.isAlwaysTrue() ? 1 : 0) : 0.5;
    }
    Optional<Double> measured = Sample.share(input, predicate);
    if (measured.isPresent()) {
      return measured.get();
    }
    List<RexNode> operands = ((RexCall) predicate).getOperands();
    switch (predicate.getKind()) {
      case AND:
        return filter(input, predicate).rows() / input.rows();
      case OR:
        return rangeShare(input, predicate).orElseGet(() -> eitherShare(input, predicate));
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
        return rangeShare(input, predicate).orElse(UNKNOWN);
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

  private static Optional<Double> rangeShare(Estimate input, RexNode predicate) {
    ImmutableBitSet columns = Exprs.columns(predicate);
    return columns.cardinality() == 1
        ? Interval.share(input.column(columns.nth(0)), predicate)
        : Optional.empty();
  }
}
