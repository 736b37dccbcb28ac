package dev.propolis.cost;

import java.util.Optional;
import org.apache.calcite.rel.core.TableScan;

/**
 * What the metastore knows. Ask only about scans in optimized plans, whose partitions are pruned.
 */
public interface TableStatistics {
  /** The rows that the scan reads. Columns that it does not read have no bytes. */
  Estimate estimate(TableScan scan);

  /** The statement that would gather what is missing for this scan, if anything is. */
  Optional<String> missing(TableScan scan);

  /** The number of partitions that the scan reads; 0 if its table has none. */
  int partitions(TableScan scan);
}
