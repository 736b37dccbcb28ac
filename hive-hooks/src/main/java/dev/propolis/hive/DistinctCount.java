package dev.propolis.hive;

import dev.propolis.cost.ColumnEstimate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.hadoop.hive.ql.plan.ColStatistics;

/**
 * The distinct values in the columns of a scan, where the metastore's count is absent or too low.
 */
final class DistinctCount {
  /** What the metastore sends in place of a sketch that it has not fetched. */
  private static final int EMPTY_SKETCH_BYTES = 2;

  private final double rows;
  private final int partitions;
  private final double largestPartition;

  /** {@code partitions} is 0 for a table that has none. */
  DistinctCount(double rows, int partitions, double largestPartition) {
    this.rows = rows;
    this.partitions = partitions;
    this.largestPartition = largestPartition;
  }

  double of(RelDataType type, ColStatistics statistics, boolean isPartitionKey) {
    if (SqlTypeUtil.isBoolean(type)) {
      return 2;
    }
    double counted = (double) statistics.getCountDistint();
    double most = Math.min(rows, valuesInRange(type, statistics.getRange()));
    // Hive passes on no count for some types, dates among them.
    if (counted <= 0) {
      return most;
    }
    return isPartitionKey || coversAllPartitions(statistics)
        ? counted
        : Math.max(counted, Math.min(most, counted * partitions));
  }

  /**
   * Unless it merges sketches, the metastore gives the largest count of any one partition. Values
   * with many rows there are likely to recur in the others; the rest may all be new.
   */
  private boolean coversAllPartitions(ColStatistics statistics) {
    byte[] sketch = statistics.getBitVectors();
    return (sketch != null && sketch.length > EMPTY_SKETCH_BYTES)
        || largestPartition / statistics.getCountDistint() > ColumnEstimate.RECORD_ROWS;
  }

  private static double valuesInRange(RelDataType type, ColStatistics.Range range) {
    if (range == null
        || range.minValue == null
        || range.maxValue == null
        || SqlTypeUtil.isApproximateNumeric(type)) {
      return Double.POSITIVE_INFINITY;
    }
    double perUnit =
        type.getSqlTypeName() == SqlTypeName.DECIMAL ? Math.pow(10, type.getScale()) : 1;
    return (range.maxValue.doubleValue() - range.minValue.doubleValue()) * perUnit + 1;
  }
}
