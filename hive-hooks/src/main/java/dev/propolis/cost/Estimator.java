package dev.propolis.cost;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.DistinctValues;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveGroupingID;

/**
 * Estimates the rows of optimized plans. Hive's own estimates are not used, since they take a third
 * for every range and know nothing of which columns come from one table.
 */
public final class Estimator {
  /** A guess: rows that a table function makes of one. */
  private static final double TABLE_FUNCTION_ROWS = 5;

  /** A guess: the values of one character of a text, as in a code of digits. */
  private static final double CHARACTER_VALUES = 10;

  private final TableStatistics statistics;
  private final IdentityHashMap<RelNode, Estimate> known = new IdentityHashMap<>();

  private final IdentityHashMap<TableScan, Optional<String>> missing = new IdentityHashMap<>();

  public Estimator(TableStatistics statistics) {
    this.statistics = statistics;
  }

  public Estimate of(RelNode node) {
    Estimate estimate = known.get(node);
    if (estimate == null) {
      estimate = compute(node);
      known.put(node, estimate);
    }
    return estimate;
  }

  /** The statement that would gather the statistics which this scan lacks, if it lacks any. */
  public Optional<String> missingStatistics(TableScan scan) {
    return missing.computeIfAbsent(scan, statistics::missing);
  }

  /** All declared columns of a temporary table; those that are not stored have no bytes. */
  public Estimate of(TemporaryTable table) {
    Optional<Estimate> contents = table.contents().map(this::of);
    List<ColumnEstimate> columns = new ArrayList<>();
    for (RelDataTypeField field : table.rowType().getFieldList()) {
      int position = table.stored().indexOf(field.getIndex());
      columns.add(
          position >= 0 && contents.isPresent()
              ? contents.get().column(position)
              : ColumnEstimate.computed(field.getType(), 1).withBytes(0));
    }
    return new Estimate(contents.map(Estimate::rows).orElse(1.0), columns);
  }

  int partitions(TableScan scan) {
    return statistics.partitions(scan);
  }

  JoinEstimate join(Join join) {
    return new JoinEstimate(join, of(join.getLeft()), Sample.apart(of(join.getRight())));
  }

  private Estimate compute(RelNode node) {
    if (node instanceof TableScan) {
      return TemporaryTable.scannedBy(node)
          .map(this::of)
          .orElseGet(() -> statistics.estimate((TableScan) node));
    }
    if (node instanceof Join) {
      return join((Join) node).result();
    }
    if (node instanceof Union) {
      return union(node);
    }
    if (node.getInputs().size() != 1) {
      return new Estimate(1, computedColumns(node, 0, 1));
    }
    Estimate input = of(node.getInput(0));
    if (node instanceof Filter) {
      return Selectivity.filter(input, ((Filter) node).getCondition());
    }
    if (node instanceof Project) {
      return new Estimate(
          input.rows(),
          Plans.expressions(node).stream().map(e -> expression(input, e)).collect(toList()));
    }
    if (node instanceof Aggregate) {
      return aggregate((Aggregate) node, input);
    }
    if (node instanceof TableFunctionScan) {
      return tableFunction((TableFunctionScan) node, input);
    }
    boolean limited = node instanceof Sort && ((Sort) node).fetch != null;
    return limited
        ? new Estimate(Math.min(input.rows(), Exprs.number(((Sort) node).fetch)), input.columns())
        : input;
  }

  private Estimate union(RelNode union) {
    List<Estimate> inputs = union.getInputs().stream().map(this::of).collect(toList());
    double rows = inputs.stream().mapToDouble(Estimate::rows).sum();
    List<ColumnEstimate> columns = new ArrayList<>();
    for (int i = 0; i < Plans.width(union); i++) {
      ColumnEstimate widest = inputs.get(0).column(i);
      for (Estimate input : inputs) {
        widest = input.column(i).distinct() > widest.distinct() ? input.column(i) : widest;
      }
      // Branches mostly draw on the same values, except for a constant that tags each of them.
      columns.add(
          (widest.distinct() > 1 ? widest : widest.withDistinct(inputs.size())).undetermined());
    }
    return new Estimate(rows, columns);
  }

  private static Estimate aggregate(Aggregate aggregate, Estimate input) {
    double groups = groups(aggregate, input, ImmutableBitSet.of());
    List<ColumnEstimate> columns = new ArrayList<>();
    for (ColumnEstimate key : input.columns(aggregate.getGroupSet())) {
      columns.add(asKey(Aggregate.isSimple(aggregate) ? key : key.undetermined()));
    }
    for (AggregateCall call : aggregate.getAggCallList()) {
      SqlKind kind = call.getAggregation().getKind();
      if (kind == SqlKind.MIN || kind == SqlKind.MAX) {
        ColumnEstimate argument = input.column(call.getArgList().get(0));
        columns.add(
            ColumnEstimate.computed(call.getType(), argument.distinct())
                .withBytes(argument.bytes()));
      } else {
        boolean namesTheSet = call.getAggregation().equals(HiveGroupingID.INSTANCE);
        columns.add(
            ColumnEstimate.computed(
                call.getType(), namesTheSet ? aggregate.getGroupSets().size() : groups));
      }
    }
    return new Estimate(groups, columns);
  }

  /** The groups of all of an aggregate's sets, if each set had these keys too. */
  static double groups(Aggregate aggregate, Estimate input, ImmutableBitSet furtherKeys) {
    double most = mostGroups(aggregate, input);
    return aggregate.getGroupSets().stream()
        .map(furtherKeys::union)
        .mapToDouble(keys ->
            Math.min(
                Math.min(most, input.combinations(keys)),
                Sample.mostCombinations(input.columns(keys)).orElse(most)))
        .sum();
  }

  /**
   * A bound on the groups of one set, even if DISTINCT values count as keys. Where such a value
   * names a record, its rows are stored together, and may all fall into one group or each into
   * another. Without a sample, the geometric mean of the two is taken.
   */
  static double mostGroups(Aggregate aggregate, Estimate input) {
    Optional<Double> measured = Sample.mostCombinations(keysAndValues(aggregate, input));
    if (measured.isPresent()) {
      return Math.min(input.rows(), measured.get());
    }
    ImmutableBitSet values = DistinctValues.of(aggregate);
    if (values.cardinality() != 1) {
      return input.rows();
    }
    ColumnEstimate value = input.column(values.nth(0));
    return value.rowsPerValue() > ColumnEstimate.RECORD_ROWS
        ? input.rows()
        : Math.max(value.distinct(), input.rows() / Math.sqrt(value.rowsPerValue()));
  }

  private static List<ColumnEstimate> keysAndValues(Aggregate aggregate, Estimate input) {
    return input.columns(aggregate.getGroupSet().union(DistinctValues.of(aggregate)));
  }

  /**
   * The scan whose records an aggregate counts or groups by, if it has other keys, which may or may
   * not follow from the record.
   */
  public Optional<TableScan> recordsAmongKeys(Aggregate aggregate) {
    List<ColumnEstimate> keys = keysAndValues(aggregate, of(aggregate.getInput()));
    return keys.stream()
        .filter(key -> keys.size() > 1 && key.namesARecord())
        .flatMap(key ->
            Plans.scans(aggregate).stream()
                .filter(scan -> of(scan).column(0).source().equals(key.source())))
        .max(Comparator.comparingDouble(scan -> of(scan).rows()));
  }

  /** Among groups, a common value or NULL is no more frequent than any other. */
  private static ColumnEstimate asKey(ColumnEstimate column) {
    return column
        .unsampled()
        .withHistogram(Histogram.NONE)
        .withNullShare(Math.min(column.nullShare(), 1 / column.distinct()));
  }

  /** Whether the node is a table function that does not say how many rows it makes of one. */
  static boolean guessesFanOut(RelNode node) {
    return node instanceof TableFunctionScan
        && !Functions.name(((RexCall) ((TableFunctionScan) node).getCall()).getOperator())
            .equals("stack");
  }

  private static Estimate tableFunction(TableFunctionScan function, Estimate input) {
    RexCall call = (RexCall) function.getCall();
    boolean lateral = call.isA(SqlKind.LATERAL);
    double rows =
        input.rows()
            * (guessesFanOut(function)
                ? TABLE_FUNCTION_ROWS
                : Exprs.number(call.getOperands().get(0)));
    List<ColumnEstimate> columns =
        new ArrayList<>(lateral ? input.columns() : Collections.emptyList());
    columns.addAll(computedColumns(function, columns.size(), rows));
    return new Estimate(Double.isNaN(rows) ? input.rows() : rows, columns);
  }

  private static List<ColumnEstimate> computedColumns(RelNode node, int first, double distinct) {
    return node.getRowType().getFieldList().stream()
        .skip(first)
        .map(field -> ColumnEstimate.computed(field.getType(), distinct))
        .collect(toList());
  }

  static ColumnEstimate expression(Estimate input, RexNode expression) {
    if (expression instanceof RexInputRef) {
      return input.column(Exprs.column(expression));
    }
    if (expression instanceof RexOver) {
      return window(input, (RexOver) expression);
    }
    ColumnEstimate values = function(input, expression);
    return input.hasSample() && Exprs.isDeterministic(expression) && !Exprs.hasWindow(expression)
        ? Sample.derived(values, input.columns(Exprs.columns(expression)))
        : values;
  }

  private static ColumnEstimate function(Estimate input, RexNode expression) {
    ImmutableBitSet columns = Exprs.columns(expression);
    double distinct = Math.min(input.combinations(columns), outcomes(input, expression));
    ColumnEstimate computed = ColumnEstimate.computed(expression.getType(), distinct);
    Set<Object> sources = new HashSet<>();
    columns.forEach(column -> sources.add(input.column(column).source()));
    if (sources.size() != 1) {
      return computed;
    }
    ColumnEstimate first = input.column(columns.nth(0));
    double bytes =
        SqlTypeUtil.isCharacter(expression.getType())
            ? Math.max(8, first.bytes())
            : computed.bytes();
    return new ColumnEstimate(distinct, bytes, first.source(), first.sourceRows())
        .withNullShare(first.nullShare());
  }

  /** A bound on the values of a CASE, a test or a substring, which have fewer than their inputs. */
  private static double outcomes(Estimate input, RexNode expression) {
    double length = substringLength(expression);
    if (length >= 0) {
      return Math.pow(CHARACTER_VALUES, length);
    }
    if (!expression.isA(SqlKind.CASE)) {
      return SqlTypeUtil.isBoolean(expression.getType()) ? 2 : Double.MAX_VALUE;
    }
    List<RexNode> operands = Exprs.parts(expression);
    double outcomes = 0;
    for (int i = 0; i < operands.size(); i++) {
      outcomes +=
          RexUtil.isCasePredicate((RexCall) expression, i)
              ? 0
              : expression(input, operands.get(i)).distinct();
    }
    return outcomes;
  }

  /** Not a number, unless the expression is a substring of a constant length. */
  private static double substringLength(RexNode expression) {
    if (!(expression instanceof RexCall)) {
      return Double.NaN;
    }
    RexCall call = (RexCall) expression;
    String name = Functions.name(call.getOperator());
    return call.getOperands().size() == 3 && (name.equals("substr") || name.equals("substring"))
        ? Exprs.number(call.getOperands().get(2))
        : Double.NaN;
  }

  private static ColumnEstimate window(Estimate input, RexOver over) {
    String name = Functions.name(over.getOperator());
    if (name.equals("row_number") || name.equals("rank") || name.equals("dense_rank")) {
      double ranks =
          input.rows() / input.combinations(Exprs.columns(over.getWindow().partitionKeys));
      return ColumnEstimate.computed(over.getType(), ranks).withRange(1, ranks);
    }
    double tiles = name.equals("ntile") ? Exprs.number(over.getOperands().get(0)) : Double.NaN;
    return Double.isNaN(tiles)
        ? ColumnEstimate.computed(over.getType(), input.rows())
        : ColumnEstimate.computed(over.getType(), tiles).withRange(1, tiles);
  }
}
