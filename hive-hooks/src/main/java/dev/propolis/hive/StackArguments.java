package dev.propolis.hive;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Functions;
import java.util.Collections;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Steps around a fault of Hive 4.0.1's {@code stack}, which compares types by identity. It can
 * refuse a MIN or MAX whose type has a length or a precision, depending on what its JVM has run
 * before. COALESCE hands on the one instance that it accepts.
 */
final class StackArguments extends RexShuttle {
  private final RexBuilder rex;

  StackArguments(RexBuilder rex) {
    this.rex = rex;
  }

  @Override
  public RexNode visitCall(RexCall call) {
    return Functions.name(call.getOperator()).equals("stack")
        ? call.clone(
            call.getType(), call.getOperands().stream().map(this::canonical).collect(toList()))
        : super.visitCall(call);
  }

  private RexNode canonical(RexNode value) {
    boolean sized =
        SqlTypeUtil.isDecimal(value.getType()) || SqlTypeUtil.isCharacter(value.getType());
    return sized && value instanceof RexInputRef
        ? rex.makeCall(
            value.getType(), SqlStdOperatorTable.COALESCE, Collections.singletonList(value))
        : value;
  }
}
