package dev.propolis.hive;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.MapRedStats;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.mapred.Counters;
import org.apache.tez.common.counters.TezCounter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the engine has counted while a statement ran. */
final class RowCounters {
  private static final Logger LOG = LoggerFactory.getLogger(RowCounters.class);

  /** Tez has one for each vertex that scans, with the vertex's name appended. */
  private static final String ROWS_READ = "RECORDS_IN";

  private RowCounters() {}

  /** The rows that the finished tasks have scanned; empty if the engine reports none. */
  static OptionalLong rowsRead(HiveConf conf, List<Task<?>> roots) {
    String group = conf.getVar(ConfVars.HIVE_COUNTER_GROUP);
    try {
      List<Long> counts =
          "tez".equals(conf.getVar(ConfVars.HIVE_EXECUTION_ENGINE))
              ? ofDags(roots, group)
              : ofJobs(group);
      return counts.stream().mapToLong(Long::longValue).reduce(Long::sum);
    } catch (RuntimeException | LinkageError e) {
      // The statement has written its rows by now, and must not fail.
      LOG.warn("Propolis could not read the statement's counters", e);
      return OptionalLong.empty();
    }
  }

  private static List<Long> ofDags(List<Task<?>> roots, String group) {
    List<Long> counts = new ArrayList<>();
    for (TezTask dag : Utilities.getTezTasks(roots)) {
      if (dag.getTezCounters() != null) {
        for (TezCounter counter : dag.getTezCounters().getGroup(group)) {
          if (counter.getName().startsWith(ROWS_READ + "_")) {
            counts.add(counter.getValue());
          }
        }
      }
    }
    return counts;
  }

  private static List<Long> ofJobs(String group) {
    List<Long> counts = new ArrayList<>();
    for (MapRedStats job : SessionState.get().getMapRedStats().values()) {
      if (job.getCounters() != null) {
        for (Counters.Counter counter : job.getCounters().getGroup(group)) {
          if (counter.getName().equals(ROWS_READ)) {
            counts.add(counter.getValue());
          }
        }
      }
    }
    return counts;
  }
}
