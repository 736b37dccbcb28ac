package dev.propolis.cost;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.core.TableScan;

/** Statistics to which samples of some tables are added. */
public final class SampledStatistics implements TableStatistics {
  private final TableStatistics stored;
  private final Map<List<String>, ? extends SampledRows> samples;

  /** {@code samples} are by the qualified names of their tables. */
  public SampledStatistics(
      TableStatistics stored, Map<List<String>, ? extends SampledRows> samples) {
    this.stored = stored;
    this.samples = samples;
  }

  /** The stored statistics, as if a sample of one table had shown this. */
  public static TableStatistics assuming(
      TableStatistics stored, List<String> table, SampledRows rows) {
    return new SampledStatistics(stored, Collections.singletonMap(table, rows));
  }

  @Override
  public Estimate estimate(TableScan scan) {
    SampledRows rows = samples.get(scan.getTable().getQualifiedName());
    return rows == null ? stored.estimate(scan) : Sample.attach(stored.estimate(scan), rows);
  }

  @Override
  public Optional<String> missing(TableScan scan) {
    return stored.missing(scan);
  }

  @Override
  public int partitions(TableScan scan) {
    return stored.partitions(scan);
  }
}
