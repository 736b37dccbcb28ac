package dev.propolis.hive;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;

/**
 * Steps around a fault of Hive 4.0.1's vectorizer. It takes every cast to a decimal of up to 18
 * digits for a 64-bit value, and fails if that meets a real one of another scale. A rewrite can
 * bring the two together by removing the join between them. Negating the cast twice hides it.
 */
final class NarrowDecimals extends RexShuttle {
  private final RexBuilder rex;

  NarrowDecimals(RexBuilder rex) {
    this.rex = rex;
  }

  @Override
  public RexNode visitCall(RexCall original) {
    RexCall call = (RexCall) super.visitCall(original);
    List<RexNode> operands = call.getOperands();
    boolean meet =
        call.getOperator() instanceof SqlBinaryOperator
            && operands.size() == 2
            && operands.stream().allMatch(NarrowDecimals::isNarrow)
            && operands.get(0).getType().getScale() != operands.get(1).getType().getScale();
    return meet
        ? call.clone(call.getType(), operands.stream().map(this::hide).collect(toList()))
        : call;
  }

  private static boolean isNarrow(RexNode value) {
    return SqlTypeUtil.isDecimal(value.getType())
        && HiveDecimalWritable.isPrecisionDecimal64(value.getType().getPrecision())
        && !Exprs.columns(value).isEmpty();
  }

  /** The cast of a whole number does give a 64-bit value. */
  private RexNode hide(RexNode value) {
    boolean misread =
        value.isA(SqlKind.CAST) && !SqlTypeUtil.isIntType(Exprs.parts(value).get(0).getType());
    return misread ? negate(negate(value)) : value;
  }

  private RexNode negate(RexNode value) {
    return rex.makeCall(
        value.getType(), SqlStdOperatorTable.UNARY_MINUS, Collections.singletonList(value));
  }
}
