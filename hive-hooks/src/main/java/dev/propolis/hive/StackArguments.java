package dev.propolis.hive;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.Plans;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * Steps around a fault of Hive 4.0.1's {@code stack}, which compares types by identity. It can
 * refuse a MIN or MAX whose type has a length or a precision, depending on what its JVM has run
 * before. COALESCE hands on the one instance that it accepts. Hive would fold it over a constant,
 * so a constant goes round the call.
 */
final class StackArguments {
  private StackArguments() {}

  /** The node itself, unless it is a call of {@code stack} on its input's columns. */
  static RelNode shield(RelNode node) {
    if (!(node instanceof TableFunctionScan)) {
      return node;
    }
    TableFunctionScan scan = (TableFunctionScan) node;
    RexCall call = (RexCall) scan.getCall();
    if (!Functions.name(call.getOperator()).equals("stack")) {
      return node;
    }
    RexBuilder rex = Plans.rex(node);
    List<RexNode> operands = new ArrayList<>(call.getOperands());
    List<RexNode> values = operands.subList(1, operands.size());
    Map<Integer, RexNode> constants = new HashMap<>();
    for (int i = 0; i < values.size(); i++) {
      RexNode value = values.get(i);
      int column = i % Plans.width(node);
      if (value instanceof RexInputRef
          && (SqlTypeUtil.isDecimal(value.getType()) || SqlTypeUtil.isCharacter(value.getType()))) {
        Optional<RexNode> constant =
            isInEveryRow(call, column, Plans.width(node))
                ? constant(node.getInput(0), value)
                : Optional.empty();
        constant.ifPresent(literal -> constants.put(column, literal));
        values.set(
            i,
            constant.isPresent()
                ? rex.makeExactLiteral(BigDecimal.ZERO)
                : rex.makeCall(
                    value.getType(),
                    SqlStdOperatorTable.COALESCE,
                    Collections.singletonList(value)));
      }
    }
    RelNode stacked =
        scan.copy(
            scan.getTraitSet(),
            scan.getInputs(),
            call.clone(call.getType(), operands),
            scan.getElementType(),
            scan.getRowType(),
            scan.getColumnMappings());
    List<RexNode> outputs = Plans.columns(stacked);
    constants.forEach(outputs::set);
    return constants.isEmpty()
        ? stacked
        : Plans.project(stacked, outputs, node.getRowType().getFieldNames());
  }

  private static boolean isInEveryRow(RexCall stack, int column, int width) {
    List<RexNode> values = Util.skip(stack.getOperands());
    return values.size() == width * Exprs.number(stack.getOperands().get(0))
        && IntStream.range(0, values.size() / width)
            .allMatch(row -> values.get(row * width + column).equals(values.get(column)));
  }

  /** Hive writes an input that it has proved empty as a row of NULLs with a limit of 0. */
  private static Optional<RexNode> constant(RelNode input, RexNode column) {
    boolean empty =
        Plans.nodes(input).stream()
            .allMatch(node ->
                node instanceof Project
                    || (node instanceof Values && Values.isEmpty((Values) node)));
    return empty
        ? Optional.of(Plans.unread(input, column.getType()))
        : Plans.constant(input, Exprs.column(column));
  }
}
