package dev.propolis.hive;

import static java.util.stream.Collectors.toList;

import dev.propolis.cost.SampledRows;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.optimizer.calcite.translator.ExprNodeConverter;
import org.apache.hadoop.hive.ql.optimizer.calcite.translator.TypeConverter;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BooleanObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sampled rows, on which Hive's own functions evaluate predicates. They never leave this object.
 */
final class TableSample implements SampledRows {
  private static final Logger LOG = LoggerFactory.getLogger(TableSample.class);

  private final HiveConf conf;
  private final TableScan scan;
  private final ImmutableBitSet columns;
  private final List<Object[]> rows;
  private final Allowance allowance;
  private final Map<RexNode, Optional<ImmutableBitSet>> passing = new HashMap<>();
  private final Map<Integer, Double> commonest = new HashMap<>();
  private final Map<ImmutableBitSet, Optional<Double>> distinctShares = new HashMap<>();

  TableSample(
      HiveConf conf,
      TableScan scan,
      ImmutableBitSet columns,
      List<Object[]> rows,
      Allowance allowance) {
    this.conf = conf;
    this.scan = scan;
    this.columns = columns;
    this.rows = rows;
    this.allowance = allowance;
  }

  @Override
  public int size() {
    return rows.size();
  }

  @Override
  public ImmutableBitSet columns() {
    return columns;
  }

  @Override
  public Optional<ImmutableBitSet> passing(RexNode predicate) {
    return passing.computeIfAbsent(predicate, this::evaluate);
  }

  @Override
  public double commonestShare(int column) {
    return commonest.computeIfAbsent(column, this::countCommonest);
  }

  @Override
  public Optional<Double> distinctShare(ImmutableBitSet some) {
    return distinctShares.computeIfAbsent(some, this::countCombinations);
  }

  private Optional<Double> countCombinations(ImmutableBitSet some) {
    allowance.resume();
    List<Integer> wanted = some.asList();
    List<List<Object>> complete =
        rows.stream()
            .map(row -> wanted.stream().map(column -> row[column]).collect(toList()))
            .filter(values -> !values.contains(null))
            .collect(toList());
    double share = (double) new HashSet<>(complete).size() / complete.size();
    return allowance.lasts() && complete.size() >= LEAST_ROWS
        ? Optional.of(share)
        : Optional.empty();
  }

  private double countCommonest(int column) {
    Map<Object, Long> counts =
        rows.stream()
            .map(row -> row[column])
            .filter(Objects::nonNull)
            .collect(Collectors.groupingBy(value -> value, Collectors.counting()));
    return (double) counts.values().stream().mapToLong(count -> count).max().orElse(0) / size();
  }

  private Optional<ImmutableBitSet> evaluate(RexNode predicate) {
    allowance.resume();
    try {
      ExprNodeDesc test =
          predicate.accept(
              new ExprNodeConverter(
                  "sample",
                  scan.getRowType(),
                  Collections.emptySet(),
                  scan.getCluster().getTypeFactory()));
      ExprNodeEvaluator<?> evaluator = ExprNodeEvaluatorFactory.get(test, conf);
      BooleanObjectInspector result = (BooleanObjectInspector) evaluator.initialize(rowInspector());
      ImmutableBitSet.Builder passed = ImmutableBitSet.builder();
      for (int row = 0; row < size(); row++) {
        if (!allowance.lasts()) {
          return Optional.empty();
        }
        Object value = evaluator.evaluate(rows.get(row));
        if (value != null && result.get(value)) {
          passed.set(row);
        }
      }
      return Optional.of(passed.build());
    } catch (HiveException | RuntimeException e) {
      // The message could quote a row.
      LOG.debug("A predicate stays a guess after {}", e.getClass());
      return Optional.empty();
    }
  }

  private ObjectInspector rowInspector() {
    List<RelDataTypeField> fields = scan.getRowType().getFieldList().subList(0, columns.length());
    return ObjectInspectorFactory.getStandardStructObjectInspector(
        fields.stream().map(RelDataTypeField::getName).collect(toList()),
        fields.stream()
            .map(field ->
                TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(
                    TypeConverter.convert(field.getType())))
            .collect(toList()));
  }
}
