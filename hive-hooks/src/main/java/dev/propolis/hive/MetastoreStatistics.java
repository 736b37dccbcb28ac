package dev.propolis.hive;

import dev.propolis.cost.ColumnEstimate;
import dev.propolis.cost.Estimate;
import dev.propolis.cost.Histogram;
import dev.propolis.cost.TableStatistics;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.hive.common.StatsSetupConst;
import org.apache.hadoop.hive.ql.metadata.HiveUtils;
import org.apache.hadoop.hive.ql.metadata.Partition;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;
import org.apache.hadoop.hive.ql.optimizer.calcite.stats.FilterSelectivityEstimator;
import org.apache.hadoop.hive.ql.parse.PrunedPartitionList;
import org.apache.hadoop.hive.ql.parse.SemanticAnalyzer;
import org.apache.hadoop.hive.ql.plan.ColStatistics;
import org.apache.hive.org.apache.datasketches.kll.KllFloatsSketch;
import org.apache.hive.org.apache.datasketches.memory.Memory;

/** The metastore's statistics, as Hive has already fetched them for its own plan. */
final class MetastoreStatistics implements TableStatistics {
  private static final int RANKS = 100;

  /**
   * The share of a scan's partitions, the newest as a rule, whose rows Hive may guess from their
   * size.
   */
  private static final double MOST_UNCOUNTED = 0.1;

  private final IdentityHashMap<TableScan, Estimate> known = new IdentityHashMap<>();

  static Table metadata(RelNode scan) {
    return ((RelOptHiveTable) scan.getTable()).getHiveTableMD();
  }

  static boolean isDummy(Table table) {
    return SemanticAnalyzer.DUMMY_DATABASE.equals(table.getDbName());
  }

  @Override
  public Estimate estimate(TableScan scan) {
    return known.computeIfAbsent(scan, MetastoreStatistics::read);
  }

  private static Estimate read(TableScan scan) {
    Map<Integer, ColStatistics> read = columnStatistics(scan);
    double rows = isDummy(metadata(scan)) ? 1 : Math.max(1, scan.getTable().getRowCount());
    Object source = new Object();
    Set<Partition> partitions = partitionsOf(scan);
    DistinctCount counts =
        new DistinctCount(
            rows,
            partitions.size(),
            (double)
                partitions.stream()
                    .mapToLong(partition -> rowCount(partition.getParameters()))
                    .max()
                    .orElse(0));
    List<ColumnEstimate> columns = new ArrayList<>();
    for (RelDataTypeField field : scan.getRowType().getFieldList()) {
      ColStatistics statistics = read.get(field.getIndex());
      if (statistics == null) {
        double bytes =
            read.containsKey(field.getIndex()) ? ColumnEstimate.typicalBytes(field.getType()) : 0;
        columns.add(new ColumnEstimate(rows, bytes, source, rows));
      } else {
        double distinct =
            counts.of(field.getType(), statistics, Plans.partitionKeys(scan).get(field.getIndex()));
        columns.add(column(field.getType(), statistics, distinct, source, rows));
      }
    }
    return new Estimate(rows, columns);
  }

  private static ColumnEstimate column(
      RelDataType type, ColStatistics statistics, double distinct, Object source, double rows) {
    ColStatistics.Range range = statistics.getRange();
    boolean ranged = range != null && range.minValue != null && range.maxValue != null;
    boolean varying = SqlTypeUtil.isCharacter(type) || SqlTypeUtil.isBinary(type);
    double unit =
        type.getSqlTypeName() == SqlTypeName.TIMESTAMP ? (double) TimeUnit.DAYS.toSeconds(1) : 1;
    double min = ranged ? range.minValue.doubleValue() : Double.NaN;
    double max = ranged ? range.maxValue.doubleValue() : Double.NaN;
    double bytes =
        varying ? Math.max(8, statistics.getAvgColLen()) : ColumnEstimate.typicalBytes(type);
    return new ColumnEstimate(distinct, bytes, source, rows)
        .withNullShare(statistics.getNumNulls() / rows)
        .withRange(min / unit, max / unit)
        .withHistogram(histogram(type, statistics));
  }

  /**
   * Hive keeps a KLL sketch where hive.stats.kll.enable is on. It holds floats, and for dates their
   * seconds.
   */
  private static Histogram histogram(RelDataType type, ColStatistics statistics) {
    if (!FilterSelectivityEstimator.isHistogramAvailable(statistics)) {
      return Histogram.NONE;
    }
    KllFloatsSketch sketch = KllFloatsSketch.heapify(Memory.wrap(statistics.getHistogram()));
    if (sketch.isEmpty()) {
      return Histogram.NONE;
    }
    DoubleStream values =
        IntStream.range(0, RANKS)
            .mapToDouble(rank ->
                Double.parseDouble(Float.toString(sketch.getQuantile((rank + 0.5) / RANKS))));
    return new Histogram(
        (SqlTypeUtil.isDatetime(type)
                ? values.map(seconds -> Math.rint(seconds / TimeUnit.DAYS.toSeconds(1)))
                : values)
            .toArray());
  }

  @Override
  public Optional<String> missing(TableScan scan) {
    Table table = metadata(scan);
    if (isDummy(table)) {
      return Optional.empty();
    }
    boolean complete = table.isPartitioned() ? areCounted(partitionsOf(scan)) : isCounted(table);
    for (Map.Entry<Integer, ColStatistics> column : columnStatistics(scan).entrySet()) {
      boolean hasNone = column.getValue() == null || column.getValue().isEstimated();
      // Hive gathers nothing for complex types or virtual columns.
      boolean couldHave =
          Exprs.isScalar(Plans.column(scan, column.getKey()).getType())
              && column.getKey() < ((RelOptHiveTable) scan.getTable()).getNoOfNonVirtualCols();
      complete &= !(hasNone && couldHave);
    }
    String name =
        HiveUtils.unparseIdentifier(table.getDbName())
            + "."
            + HiveUtils.unparseIdentifier(table.getTableName());
    return complete
        ? Optional.empty()
        : Optional.of("ANALYZE TABLE " + name + " COMPUTE STATISTICS FOR COLUMNS");
  }

  @Override
  public int partitions(TableScan scan) {
    return partitionsOf(scan).size();
  }

  private static Set<Partition> partitionsOf(TableScan scan) {
    PrunedPartitionList read = Internals.partitions((RelOptHiveTable) scan.getTable());
    return metadata(scan).isPartitioned() && read != null
        ? read.getPartitions()
        : Collections.emptySet();
  }

  /**
   * Like Hive, we use a row count that is no longer marked exact, but not the 0 of a table that was
   * once empty.
   */
  private static boolean isCounted(Table table) {
    return hasRows(table.getParameters())
        || StatsSetupConst.areBasicStatsUptoDate(table.getParameters());
  }

  /** Hive can mark a count of 0 as exact for a partition that it has just filled. */
  private static boolean areCounted(Set<Partition> partitions) {
    long uncounted =
        partitions.stream()
            .map(Partition::getParameters)
            .filter(facts -> !hasRows(facts) && !"0".equals(facts.get(StatsSetupConst.TOTAL_SIZE)))
            .count();
    return uncounted <= MOST_UNCOUNTED * partitions.size();
  }

  private static boolean hasRows(Map<String, String> facts) {
    return rowCount(facts) > 0;
  }

  private static long rowCount(Map<String, String> facts) {
    return NumberUtils.toLong(facts.get(StatsSetupConst.ROW_COUNT));
  }

  /** For each column that the scan reads, its statistics or null. */
  private static Map<Integer, ColStatistics> columnStatistics(TableScan scan) {
    RelOptHiveTable table = (RelOptHiveTable) scan.getTable();
    List<Integer> read = ((HiveTableScan) scan).getNeededColIndxsFrmReloptHT();
    Map<String, ColStatistics> byName = new HashMap<>();
    if (!isDummy(table.getHiveTableMD())) {
      table.getColStat(read, true).stream()
          .filter(Objects::nonNull)
          .forEach(column -> byName.put(column.getColumnName(), column));
    }
    Map<Integer, ColStatistics> byIndex = new HashMap<>();
    read.forEach(
        index -> byIndex.put(index, byName.get(scan.getRowType().getFieldNames().get(index))));
    return byIndex;
  }
}
