package dev.propolis.plan;

import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.optimizer.calcite.CalciteSemanticException;
import org.apache.hadoop.hive.ql.optimizer.calcite.translator.SqlFunctionConverter;
import org.apache.hadoop.hive.ql.optimizer.calcite.translator.TypeConverter;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * The types that columns have when a plan runs. Hive derives them anew from the converted plan, in
 * which a literal has lost its declared type, so they can be narrower than Calcite says. They
 * decide the result's types and the scale of quotients, so a rewrite must keep them.
 */
public final class RuntimeTypes {
  /** Hive widens a decimal sum by this many digits. */
  public static final int SUM_DIGITS = 10;

  private static final Set<String> KEEP_THEIR_ARGUMENTS_TYPE =
      new HashSet<>(Arrays.asList("min", "max", "lag", "lead", "first_value", "last_value"));

  private final IdentityHashMap<RelNode, List<RelDataType>> known = new IdentityHashMap<>();

  public boolean same(RelNode a, RelNode b) {
    return names(a).equals(names(b));
  }

  /** The type of the sum of values of a type. */
  public static RelDataType sumOf(
      RelDataTypeFactory types, RelDataType summed, RelDataType otherwise) {
    if (!SqlTypeUtil.isDecimal(summed)) {
      return otherwise;
    }
    int digits = Math.min(HiveDecimal.MAX_PRECISION, summed.getPrecision() + SUM_DIGITS);
    return types.createTypeWithNullability(
        types.createSqlType(SqlTypeName.DECIMAL, digits, summed.getScale()), true);
  }

  public List<RelDataType> of(RelNode node) {
    List<RelDataType> types = known.get(node);
    if (types == null) {
      types = derive(node);
      known.put(node, types);
    }
    return types;
  }

  private List<TypeInfo> names(RelNode node) {
    return of(node).stream().map(TypeConverter::convert).collect(toList());
  }

  private List<RelDataType> derive(RelNode node) {
    RelDataTypeFactory factory = node.getCluster().getTypeFactory();
    List<RelDataType> types = new ArrayList<>(RelOptUtil.getFieldTypeList(node.getRowType()));
    List<RelDataType> input =
        node.getInputs().stream().flatMap(child -> of(child).stream()).collect(toList());
    if (node instanceof Project) {
      return Plans.expressions(node).stream()
          .map(expression -> of(factory, expression, input))
          .collect(toList());
    } else if (node instanceof Aggregate) {
      Aggregate aggregate = (Aggregate) node;
      int column = 0;
      for (int key : aggregate.getGroupSet()) {
        types.set(column++, input.get(key));
      }
      for (AggregateCall call : aggregate.getAggCallList()) {
        types.set(
            column++,
            ofAggregate(
                factory,
                call.getAggregation(),
                call.getArgList().stream().map(input::get).collect(toList()),
                call.getType()));
      }
    } else if (node instanceof Union) {
      for (int i = 0; i < types.size(); i++) {
        int column = i;
        types.set(
            i,
            convert(
                factory,
                commonType(
                    node.getInputs().stream()
                        .map(branch -> TypeConverter.convert(of(branch).get(column)))
                        .collect(toList()))));
      }
    } else if (node instanceof TableFunctionScan) {
      RexCall call = (RexCall) ((TableFunctionScan) node).getCall();
      boolean passesOn = Functions.name(call.getOperator()).matches("lateral|stack|replicate_rows");
      // Each of these hands on its operands from the second one.
      for (int i = 0; passesOn && i < Math.min(types.size(), call.getOperands().size() - 1); i++) {
        types.set(i, of(factory, call.getOperands().get(i + 1), input));
      }
    } else if (!input.isEmpty()) {
      return input.subList(0, types.size());
    }
    TemporaryTable.scannedBy(node)
        .ifPresent(table ->
            table
                .contents()
                .ifPresent(contents ->
                    table
                        .stored()
                        .forEach(c -> types.set(c, of(contents).get(table.stored().indexOf(c))))));
    return types;
  }

  /** Void if Hive would refuse the union, so that it is the same as no sound plan. */
  private static TypeInfo commonType(List<TypeInfo> branches) {
    TypeInfo common = branches.get(0);
    for (int i = 1; i < branches.size() && common != null; i++) {
      common = FunctionRegistry.getCommonClassForUnionAll(common, branches.get(i));
    }
    return common == null ? TypeInfoFactory.voidTypeInfo : common;
  }

  private static RelDataType of(
      RelDataTypeFactory factory, RexNode expression, List<RelDataType> input) {
    if (expression instanceof RexInputRef) {
      return input.get(Exprs.column(expression));
    }
    if (Exprs.isValue(expression)) {
      return ofLiteral(factory, (RexLiteral) expression);
    }
    boolean sized =
        SqlTypeUtil.isDecimal(expression.getType())
            || SqlTypeUtil.isCharacter(expression.getType());
    if (!sized || !(expression instanceof RexCall) || expression.isA(SqlKind.CAST)) {
      return expression.getType();
    }
    RexCall call = (RexCall) expression;
    List<RelDataType> operands =
        call.getOperands().stream().map(operand -> of(factory, operand, input)).collect(toList());
    if (call instanceof RexOver) {
      return ofAggregate(factory, call.getOperator(), operands, call.getType());
    }
    return ofCall(factory, call, operands);
  }

  private static RelDataType ofLiteral(RelDataTypeFactory factory, RexLiteral literal) {
    if (SqlTypeUtil.isDecimal(literal.getType())) {
      HiveDecimal value = HiveDecimal.create(literal.getValueAs(BigDecimal.class));
      return factory.createSqlType(
          SqlTypeName.DECIMAL, Math.max(1, value.precision()), value.scale());
    }
    return SqlTypeUtil.isCharacter(literal.getType())
        ? convert(factory, TypeInfoFactory.stringTypeInfo)
        : literal.getType();
  }

  private static RelDataType ofAggregate(
      RelDataTypeFactory factory,
      SqlOperator function,
      List<RelDataType> arguments,
      RelDataType declared) {
    String name = Functions.name(function);
    if (name.equals("sum")) {
      return sumOf(factory, arguments.get(0), declared);
    }
    return KEEP_THEIR_ARGUMENTS_TYPE.contains(name) ? arguments.get(0) : declared;
  }

  /**
   * Asks Hive's function. One that is not ours to instantiate, or that wants a constant, keeps its
   * declared type.
   */
  private static RelDataType ofCall(
      RelDataTypeFactory factory, RexCall call, List<RelDataType> operands) {
    if (!Functions.weight(call).isPresent()) {
      return call.getType();
    }
    List<ExprNodeDesc> arguments = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      RexNode operand = call.getOperands().get(i);
      boolean count =
          Exprs.isValue(operand) && operand.getType().getSqlTypeName() == SqlTypeName.INTEGER;
      arguments.add(
          count
              ? new ExprNodeConstantDesc((int) Exprs.number(operand))
              : new ExprNodeColumnDesc(
                  TypeConverter.convert(operands.get(i)), "c" + i, "t", false));
    }
    GenericUDF function =
        SqlFunctionConverter.getHiveUDF(call.getOperator(), call.getType(), arguments.size());
    try {
      return function == null
          ? call.getType()
          : convert(
              factory, ExprNodeGenericFuncDesc.newInstance(function, arguments).getTypeInfo());
    } catch (UDFArgumentException | ClassCastException e) {
      return call.getType();
    }
  }

  private static RelDataType convert(RelDataTypeFactory factory, TypeInfo type) {
    try {
      return TypeConverter.convert(type, factory);
    } catch (CalciteSemanticException e) {
      throw new IllegalStateException(e);
    }
  }
}
