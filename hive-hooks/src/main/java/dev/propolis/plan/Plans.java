package dev.propolis.plan;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveAggregate;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveFilter;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveProject;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;
import org.apache.hadoop.hive.ql.optimizer.calcite.translator.SqlFunctionConverter;
import org.apache.hive.com.google.common.collect.ImmutableList;

/** Walking plans, and building Hive's nodes without the simplifications of a builder. */
public final class Plans {
  private Plans() {}

  /** Every distinct node, each before its inputs. */
  public static List<RelNode> nodes(RelNode root) {
    List<RelNode> nodes = new ArrayList<>();
    collect(root, Collections.newSetFromMap(new IdentityHashMap<>()), nodes);
    return nodes;
  }

  private static void collect(RelNode node, Set<RelNode> seen, List<RelNode> nodes) {
    if (seen.add(node)) {
      nodes.add(node);
      children(node).forEach(child -> collect(child, seen, nodes));
    }
  }

  /** A node's inputs and the plans of the subqueries in its expressions. */
  public static List<RelNode> children(RelNode node) {
    List<RelNode> children = new ArrayList<>(node.getInputs());
    expressions(node).forEach(expression -> addSubqueries(expression, children));
    return children;
  }

  private static void addSubqueries(RexNode expression, List<RelNode> plans) {
    if (expression instanceof RexSubQuery) {
      plans.add(((RexSubQuery) expression).rel);
    }
    Exprs.parts(expression).forEach(part -> addSubqueries(part, plans));
  }

  public static List<TableScan> scans(RelNode root) {
    return nodes(root).stream()
        .filter(TableScan.class::isInstance)
        .map(TableScan.class::cast)
        .collect(toList());
  }

  public static Set<List<String>> tables(RelNode root) {
    return scans(root).stream().map(scan -> scan.getTable().getQualifiedName()).collect(toSet());
  }

  public static List<RexNode> expressions(RelNode node) {
    if (node instanceof Project) {
      return ((Project) node).getProjects();
    }
    if (node instanceof Filter) {
      return Collections.singletonList(((Filter) node).getCondition());
    }
    if (node instanceof Join) {
      return Collections.singletonList(((Join) node).getCondition());
    }
    if (node instanceof TableFunctionScan) {
      return Collections.singletonList(((TableFunctionScan) node).getCall());
    }
    return Collections.emptyList();
  }

  public static boolean anyExpression(RelNode root, Predicate<RexNode> test) {
    return nodes(root).stream().flatMap(node -> expressions(node).stream()).anyMatch(test);
  }

  public static boolean isDeterministic(RelNode root) {
    return !anyExpression(root, expression -> !Exprs.isDeterministic(expression));
  }

  /** Whether it is a projection or a filter whose expressions could be evaluated elsewhere. */
  public static boolean isMovableStep(RelNode node) {
    return (node instanceof Project || node instanceof Filter)
        && Exprs.allMovable(expressions(node));
  }

  /** The node over changed inputs; the node itself if none changed. */
  public static RelNode mapInputs(RelNode node, UnaryOperator<RelNode> change) {
    List<RelNode> inputs = node.getInputs().stream().map(change).collect(toList());
    return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
  }

  /** The node over one other input; the node itself if that is the same. */
  public static RelNode withInput(RelNode node, int position, RelNode input) {
    List<RelNode> inputs = new ArrayList<>(node.getInputs());
    return inputs.set(position, input).equals(input) ? node : node.copy(node.getTraitSet(), inputs);
  }

  /**
   * Replaces the topmost nodes for which {@code replacement} does not return null, once for each
   * edge that leads to them, inside subqueries too.
   */
  public static RelNode replace(RelNode node, UnaryOperator<RelNode> replacement) {
    RelNode replaced = replacement.apply(node);
    if (replaced != null) {
      return replaced;
    }
    RelNode changed = mapInputs(node, input -> replace(input, replacement));
    if (children(node).size() == node.getInputs().size()) {
      return changed;
    }
    return changed.accept(
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery subquery) {
            RexSubQuery visited = (RexSubQuery) super.visitSubQuery(subquery);
            RelNode plan = replace(visited.rel, replacement);
            return plan.equals(visited.rel) ? visited : visited.clone(plan);
          }
        });
  }

  /** A copy that shares no inner node, since Hive changes the plans that it converts. */
  public static RelNode deepCopy(RelNode node) {
    List<RelNode> inputs = node.getInputs().stream().map(Plans::deepCopy).collect(toList());
    return inputs.isEmpty() ? node : node.copy(node.getTraitSet(), inputs);
  }

  public static int width(RelNode node) {
    return node.getRowType().getFieldCount();
  }

  public static RexBuilder rex(RelNode node) {
    return node.getCluster().getRexBuilder();
  }

  public static RexNode column(RelNode node, int index) {
    return rex(node).makeInputRef(node, index);
  }

  public static List<RexNode> columns(RelNode node) {
    return columns(node, ImmutableBitSet.range(width(node)));
  }

  public static List<RexNode> columns(RelNode node, Iterable<Integer> indexes) {
    List<RexNode> columns = new ArrayList<>();
    indexes.forEach(index -> columns.add(column(node, index)));
    return columns;
  }

  /** A projection that keeps the names of the columns that it passes on. */
  public static RelNode project(RelNode input, List<RexNode> expressions) {
    List<String> names = new ArrayList<>();
    for (RexNode expression : expressions) {
      int column = Exprs.column(expression);
      names.add(column < 0 ? "expr" : input.getRowType().getFieldNames().get(column));
    }
    return project(input, expressions, names);
  }

  public static RelNode project(RelNode input, List<RexNode> expressions, List<String> names) {
    RelDataType type =
        RexUtil.createStructType(
            input.getCluster().getTypeFactory(),
            expressions,
            SqlValidatorUtil.uniquify(names, false),
            null);
    return HiveProject.create(
        input.getCluster(), input, expressions, type, Collections.emptyList());
  }

  /** A projection that can stand in for {@code original}: it has the same names and types. */
  public static RelNode projectLike(RelNode original, RelNode input, List<RexNode> expressions) {
    List<RexNode> typed = new ArrayList<>();
    for (RelDataTypeField field : original.getRowType().getFieldList()) {
      typed.add(Exprs.as(rex(input), field.getType(), expressions.get(field.getIndex())));
    }
    return project(input, typed, original.getRowType().getFieldNames());
  }

  public static RelNode filter(RelNode input, Collection<RexNode> conjuncts) {
    RexNode condition = RexUtil.composeConjunction(rex(input), conjuncts);
    return condition.isAlwaysTrue()
        ? input
        : new HiveFilter(
            input.getCluster(), input.getTraitSet(), input, RexUtil.flatten(rex(input), condition));
  }

  /** An aggregate whose keys are the first columns of its input. */
  public static RelNode aggregate(RelNode input, int keys, List<AggregateCall> calls) {
    return new HiveAggregate(
        input.getCluster(), input.getTraitSet(), input, ImmutableBitSet.range(keys), null, calls);
  }

  /** A call of one of Hive's aggregate functions on one column. */
  public static AggregateCall call(
      String function, int argument, RelDataType argumentType, RelDataType type) {
    return AggregateCall.create(
        function(function, argumentType, type),
        false,
        false,
        false,
        ImmutableList.of(argument),
        -1,
        RelCollations.EMPTY,
        type,
        null);
  }

  public static RelDataType nullable(RelNode any, RelDataType type) {
    return any.getCluster().getTypeFactory().createTypeWithNullability(type, true);
  }

  /** The plan itself if it has the types of {@code original}, otherwise a projection that does. */
  public static RelNode projectLikeIfNeeded(RelNode original, RelNode plan) {
    boolean same = RelOptUtil.areRowTypesEqual(original.getRowType(), plan.getRowType(), false);
    return same ? plan : projectLike(original, plan, columns(plan));
  }

  /** The partition columns of a scan; none for any other node. */
  public static ImmutableBitSet partitionKeys(RelNode node) {
    return node instanceof HiveTableScan
        ? ImmutableBitSet.of(((RelOptHiveTable) node.getTable()).getPartColInfoMap().keySet())
        : ImmutableBitSet.of();
  }

  /** A value for a column that nothing reads. */
  public static RexNode unread(RelNode any, RelDataType type) {
    return Exprs.as(rex(any), type, rex(any).makeNullLiteral(type));
  }

  /** The value that a column has in every row, if the plan says so. */
  public static Optional<RexNode> constant(RelNode node, int column) {
    if (node instanceof Project) {
      RexNode expression = expressions(node).get(column);
      if (expression instanceof RexInputRef) {
        return constant(node.getInput(0), Exprs.column(expression));
      }
      return Optional.of(expression).filter(e -> Exprs.columns(e).isEmpty() && Exprs.isMovable(e));
    }
    if (node instanceof Aggregate) {
      Aggregate aggregate = (Aggregate) node;
      boolean plainKey = Aggregate.isSimple(aggregate) && column < aggregate.getGroupCount();
      return plainKey
          ? constant(node.getInput(0), aggregate.getGroupSet().nth(column))
          : Optional.empty();
    }
    return node instanceof Filter || node instanceof Sort
        ? constant(node.getInput(0), column)
        : Optional.empty();
  }

  /** One of Hive's aggregate or window functions. */
  public static SqlAggFunction function(String name, RelDataType argumentType, RelDataType type) {
    return SqlFunctionConverter.getCalciteAggFn(name, false, ImmutableList.of(argumentType), type);
  }

  /** The value where the test passes, and NULL elsewhere. */
  public static RexNode onlyIf(RelNode any, RexNode test, RexNode value) {
    RelDataType type = nullable(any, value.getType());
    return test.isAlwaysTrue()
        ? value
        : rex(any)
            .makeCall(
                type,
                SqlStdOperatorTable.CASE,
                Arrays.asList(test, value, rex(any).makeNullLiteral(type)));
  }

  public static RexNode isPositive(RelNode any, RexNode count) {
    return rex(any)
        .makeCall(
            SqlStdOperatorTable.GREATER_THAN, count, rex(any).makeBigintLiteral(BigDecimal.ZERO));
  }

  public static RelDataType bigint(RelNode any) {
    return nullable(any, any.getCluster().getTypeFactory().createSqlType(SqlTypeName.BIGINT));
  }

  /** Whether the plan can be run on more rows, or fewer times, unnoticed. */
  public static boolean isHarmless(RelNode root) {
    return !anyExpression(root, e -> !Exprs.isHarmless(e));
  }

  /**
   * Whether two runs of the plan give the very same rows. Limits, windows and floating-point sums
   * may not.
   */
  public static boolean isRepeatable(RelNode root) {
    return nodes(root).stream()
        .allMatch(node ->
            Exprs.allMovable(expressions(node))
                && !(node instanceof Sort)
                && (!(node instanceof Aggregate)
                    || ((Aggregate) node)
                        .getAggCallList().stream()
                            .allMatch(call ->
                                Functions.ignoresNulls(call.getAggregation())
                                    && !SqlTypeUtil.isApproximateNumeric(call.getType()))));
  }
}
