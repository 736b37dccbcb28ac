package dev.propolis.hive;

import static java.util.stream.Collectors.toList;

import dev.propolis.cost.ColumnEstimate;
import dev.propolis.cost.Estimate;
import dev.propolis.plan.TemporaryTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.metadata.TableConstraintsInfo;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.optimizer.calcite.translator.TypeConverter;
import org.apache.hadoop.hive.ql.plan.ColStatistics;

/**
 * A temporary table as Hive's Calcite rules see it: with our estimates, and without the metastore.
 */
final class TemporaryRelTable extends RelOptHiveTable {
  /** No user can create a database of this name, so no table of theirs is hidden. */
  static final String DATABASE = "_propolis";

  private final TemporaryTable table;
  private final Estimate estimate;

  TemporaryRelTable(
      RelDataTypeFactory types, HiveConf conf, TemporaryTable table, Estimate estimate) {
    // The estimates stay out of the table's parameters, from which Hive would answer count(*).
    super(
        null,
        types,
        Arrays.asList(DATABASE, table.name()),
        table.rowType(),
        metadata(table),
        columns(table),
        Collections.emptyList(),
        Collections.emptyList(),
        conf,
        null,
        null,
        new HashMap<>(),
        new HashMap<>(),
        new AtomicInteger());
    this.table = table;
    this.estimate = estimate;
  }

  /** Saying that it has no constraints keeps Hive from asking the metastore for them. */
  static Table metadata(TemporaryTable table) {
    Table metadata = new Table(DATABASE, table.name());
    metadata.setTableConstraintsInfo(new TableConstraintsInfo());
    return metadata;
  }

  private static List<ColumnInfo> columns(TemporaryTable table) {
    return table.rowType().getFieldList().stream()
        .map(field ->
            new ColumnInfo(
                field.getName(), TypeConverter.convert(field.getType()), table.name(), false))
        .collect(toList());
  }

  static ColStatistics statistics(String name, String type, ColumnEstimate column, double rows) {
    ColStatistics statistics = new ColStatistics(name, type);
    statistics.setCountDistint(Math.round(column.distinct()));
    statistics.setNumNulls(Math.round(column.nullShare() * rows));
    statistics.setAvgColLen(Math.max(1, column.bytes()));
    return statistics;
  }

  @Override
  public double getRowCount() {
    return estimate.rows();
  }

  @Override
  public List<ColStatistics> getColStat(List<Integer> columns, boolean allowMissing) {
    List<ColStatistics> result = new ArrayList<>();
    for (int index : columns) {
      ColumnInfo column = getNonPartColumns().get(index);
      result.add(
          statistics(
              column.getInternalName(),
              column.getTypeName(),
              estimate.column(index),
              estimate.rows()));
    }
    return result;
  }

  @Override
  public void computePartitionList(HiveConf conf, RexNode filter, Set<Integer> partitionColumns) {
    // It has no partitions.
  }

  @Override
  public RelOptHiveTable copy(RelDataType rowType) {
    return this;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return type.isInstance(table) ? type.cast(table) : super.unwrap(type);
  }
}
