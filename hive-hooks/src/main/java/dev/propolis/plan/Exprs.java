package dev.propolis.plan;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/** Questions about expressions, and ways to combine them. */
public final class Exprs {
  private static final Set<SqlKind> PLAIN_TESTS =
      EnumSet.of(
          SqlKind.AND,
          SqlKind.OR,
          SqlKind.NOT,
          SqlKind.IN,
          SqlKind.BETWEEN,
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL);

  private Exprs() {}

  /** Whether the expression or any part of it passes the test. */
  public static boolean any(RexNode expression, Predicate<RexNode> test) {
    if (test.test(expression)) {
      return true;
    }
    for (RexNode part : parts(expression)) {
      if (any(part, test)) {
        return true;
      }
    }
    return false;
  }

  /** The direct operands, with a window's keys and a struct access's struct. */
  public static List<RexNode> parts(RexNode expression) {
    if (expression instanceof RexFieldAccess) {
      return Collections.singletonList(((RexFieldAccess) expression).getReferenceExpr());
    }
    if (expression instanceof RexOver) {
      RexOver over = (RexOver) expression;
      List<RexNode> parts = new ArrayList<>(over.getOperands());
      parts.addAll(over.getWindow().partitionKeys);
      over.getWindow().orderKeys.forEach(key -> parts.add(key.left));
      return Collections.unmodifiableList(parts);
    }
    return expression instanceof RexCall
        ? ((RexCall) expression).getOperands()
        : Collections.emptyList();
  }

  public static boolean isDeterministic(RexNode expression) {
    return !any(
        expression,
        e -> e instanceof RexCall && !Functions.isDeterministic(((RexCall) e).getOperator()));
  }

  public static boolean mayFail(RexNode expression) {
    return any(expression, e -> e instanceof RexCall && Functions.mayFail((RexCall) e));
  }

  public static boolean hasWindow(RexNode expression) {
    return any(expression, RexOver.class::isInstance);
  }

  /** Whether it can be evaluated on more rows, or fewer times, unnoticed. */
  public static boolean isHarmless(RexNode expression) {
    return isDeterministic(expression) && !mayFail(expression);
  }

  /** Whether it can be evaluated anywhere, on any rows and any number of times, unnoticed. */
  public static boolean isMovable(RexNode expression) {
    return isHarmless(expression) && !hasWindow(expression);
  }

  public static boolean allMovable(List<RexNode> expressions) {
    return expressions.stream().allMatch(Exprs::isMovable);
  }

  /** Whether the call itself is one that statistics and file indexes understand. */
  public static boolean isPlainTest(RexNode call) {
    return call.isA(SqlKind.COMPARISON) || call.isA(PLAIN_TESTS);
  }

  /** Whether it is a literal other than NULL. */
  public static boolean isValue(RexNode expression) {
    return expression instanceof RexLiteral && !((RexLiteral) expression).isNull();
  }

  /** A numeric literal's value, or the days since 1970 of a date or time; otherwise NaN. */
  public static double number(RexNode expression) {
    if (!isValue(expression)) {
      return Double.NaN;
    }
    RexLiteral literal = (RexLiteral) expression;
    if (literal.getTypeName() == SqlTypeName.DATE) {
      return literal.getValueAs(Integer.class);
    }
    if (literal.getTypeName() == SqlTypeName.TIMESTAMP) {
      return literal.getValueAs(Long.class) / (double) TimeUnit.DAYS.toMillis(1);
    }
    Object value = literal.getValue();
    return SqlTypeUtil.isNumeric(literal.getType()) ? ((Number) value).doubleValue() : Double.NaN;
  }

  /** The column that the expression is, or -1. */
  public static int column(RexNode expression) {
    return expression instanceof RexInputRef ? ((RexInputRef) expression).getIndex() : -1;
  }

  public static ImmutableBitSet columns(RexNode expression) {
    return RelOptUtil.InputFinder.bits(expression);
  }

  public static ImmutableBitSet columns(List<RexNode> expressions) {
    return RelOptUtil.InputFinder.bits(expressions, null);
  }

  /** Replaces each column by an expression. */
  public static RexNode substitute(RexNode expression, IntFunction<RexNode> replacement) {
    return mapColumns(expression, column -> replacement.apply(column.getIndex()));
  }

  public static List<RexNode> substitute(
      List<RexNode> expressions, IntFunction<RexNode> replacement) {
    return expressions.stream().map(e -> substitute(e, replacement)).collect(toList());
  }

  /** The position of an expression in a list, to which it is added if it is new. */
  public static int intern(List<RexNode> list, RexNode expression) {
    int index = list.indexOf(expression);
    if (index < 0) {
      list.add(expression);
    }
    return index < 0 ? list.size() - 1 : index;
  }

  public static int size(RexNode expression) {
    return 1 + parts(expression).stream().mapToInt(Exprs::size).sum();
  }

  /** The expression with exactly this type. */
  public static RexNode as(RexBuilder rex, RelDataType type, RexNode expression) {
    return expression.getType().equals(type) ? expression : rex.makeAbstractCast(type, expression);
  }

  /** Whether values of the type are equal exactly when they fall into the same group. */
  public static boolean hasPlainEquality(RelDataType type) {
    return isScalar(type) && !SqlTypeUtil.isApproximateNumeric(type);
  }

  public static boolean isScalar(RelDataType type) {
    return SqlTypeUtil.isNumeric(type)
        || SqlTypeUtil.isCharacter(type)
        || SqlTypeUtil.isBoolean(type)
        || type.getSqlTypeName() == SqlTypeName.DATE
        || type.getSqlTypeName() == SqlTypeName.TIMESTAMP;
  }

  public static List<RexNode> shift(List<RexNode> expressions, int offset) {
    return expressions.stream()
        .map(expression -> RexUtil.shift(expression, offset))
        .collect(toList());
  }

  /** Whether it is there in order to fail on bad rows, and so must see all of them. */
  public static boolean isAssertion(RexNode expression) {
    return any(
        expression,
        e -> e instanceof RexCall && Functions.isAssertion(((RexCall) e).getOperator()));
  }

  /**
   * Whether it has a NOT BETWEEN with a bound that may be NULL. Hive makes one of {@code x < a OR x
   * > b}, and then drops the rows that pass one test while the other bound is NULL.
   */
  public static boolean hasOpenNotBetween(RexNode expression) {
    return any(
        expression,
        e ->
            e.isA(SqlKind.BETWEEN)
                && parts(e).get(0).isAlwaysTrue()
                && !columns(Util.skip(parts(e), 2)).isEmpty());
  }

  /** The expression over the same columns at other positions. */
  public static RexNode renumber(RexNode expression, IntUnaryOperator position) {
    return mapColumns(
        expression,
        column -> new RexInputRef(position.applyAsInt(column.getIndex()), column.getType()));
  }

  private static RexNode mapColumns(RexNode expression, Function<RexInputRef, RexNode> change) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return change.apply(column);
          }
        });
  }
}
