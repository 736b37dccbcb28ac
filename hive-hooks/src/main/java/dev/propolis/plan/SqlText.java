package dev.propolis.plan;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDigestIncludeType;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlPostfixOperator;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.apache.commons.lang3.StringUtils;

/** Expressions and sub-plans in words that a user recognises. Not meant to be parsed. */
public final class SqlText {
  private static final int LIMIT = 300;

  private SqlText() {}

  public static String of(RexNode expression, List<String> columns) {
    return StringUtils.abbreviate(render(expression, columns), LIMIT);
  }

  /** The tables that a sub-plan reads, as a short list. */
  public static String tables(RelNode plan) {
    Set<String> names = new LinkedHashSet<>();
    Plans.scans(plan).forEach(scan -> names.add(Util.last(scan.getTable().getQualifiedName())));
    return StringUtils.abbreviate(String.join(", ", names), 60);
  }

  private static String render(RexNode expression, List<String> columns) {
    if (expression instanceof RexInputRef) {
      return columns.get(Exprs.column(expression));
    }
    if (expression instanceof RexLiteral) {
      return literal((RexLiteral) expression);
    }
    if (expression instanceof RexFieldAccess) {
      RexFieldAccess access = (RexFieldAccess) expression;
      return render(access.getReferenceExpr(), columns) + "." + access.getField().getName();
    }
    return expression instanceof RexCall
        ? call((RexCall) expression, columns)
        : expression.toString();
  }

  private static String literal(RexLiteral literal) {
    if (literal.isNull()) {
      return "null";
    }
    if (SqlTypeUtil.isCharacter(literal.getType())) {
      return "'" + RexLiteral.stringValue(literal) + "'";
    }
    return literal.computeDigest(RexDigestIncludeType.NO_TYPE);
  }

  private static String call(RexCall call, List<String> columns) {
    List<String> operands = new ArrayList<>();
    for (RexNode operand : call.getOperands()) {
      String text = render(operand, columns);
      operands.add(operand.isA(SqlKind.AND) || operand.isA(SqlKind.OR) ? "(" + text + ")" : text);
    }
    String name = Functions.name(call.getOperator());
    switch (call.getKind()) {
      case CAST:
        return operands.get(0);
      case IN:
        return operands.get(0) + " in (" + String.join(", ", Util.skip(operands)) + ")";
      case BETWEEN:
        String word = call.getOperands().get(0).isAlwaysTrue() ? " not between " : " between ";
        return operands.get(1) + word + operands.get(2) + " and " + operands.get(3);
      default:
        break;
    }
    if (call.getOperator() instanceof SqlBinaryOperator) {
      return String.join(" " + name + " ", operands);
    }
    return call.getOperator() instanceof SqlPostfixOperator
        ? operands.get(0) + " " + name
        : name + "(" + String.join(", ", operands) + ")";
  }
}
