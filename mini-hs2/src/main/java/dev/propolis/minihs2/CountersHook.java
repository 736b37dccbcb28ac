package dev.propolis.minihs2;

import com.google.gson.Gson;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hive.ql.MapRedStats;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.hooks.Entity;
import org.apache.hadoop.hive.ql.hooks.ExecuteWithHookContext;
import org.apache.hadoop.hive.ql.hooks.HookContext;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.mapreduce.TaskCounter;

/**
 * Named in {@code hive.exec.pre.hooks} and {@code hive.exec.post.hooks}, it leaves what each
 * statement has done in a setting of the session, as JSON. Local tasks do not count their bytes of
 * files, so those are the whole server's, which must run one statement at a time.
 */
public final class CountersHook implements ExecuteWithHookContext {
  public static final String SETTING = "mini.counters";

  private static final ThreadLocal<long[]> BEFORE = new ThreadLocal<>();

  @Override
  public void run(HookContext context) {
    long[] now = {QuickLocalFiles.COUNTS.getBytesRead(), QuickLocalFiles.COUNTS.getBytesWritten()};
    if (context.getHookType() == HookContext.HookType.PRE_EXEC_HOOK) {
      BEFORE.set(now);
      return;
    }
    List<Task<?>> tasks = context.getQueryPlan().getRootTasks();
    List<TezTask> dags =
        Utilities.getTezTasks(tasks).stream().filter(dag -> dag.getTezCounters() != null).toList();
    Collection<MapRedStats> jobs =
        Objects.requireNonNullElse(
                SessionState.get().getMapRedStats(), Map.<String, MapRedStats>of())
            .values();
    long shuffled =
        total(dags, "TaskCounter", "OUTPUT_BYTES")
            + jobs.stream()
                .map(MapRedStats::getCounters)
                .filter(Objects::nonNull)
                .mapToLong(counters -> counters.getCounter(TaskCounter.MAP_OUTPUT_BYTES))
                .sum();
    Map<String, Long> counters =
        Map.of(
            "stages",
            (long) dags.size() + jobs.size(),
            "tasks",
            total(dags, "DAGCounter", "TOTAL_LAUNCHED_TASKS"),
            "partitions",
            context.getInputs().stream()
                .filter(input -> input.getType() == Entity.Type.PARTITION)
                .count(),
            "bytesRead",
            now[0] - BEFORE.get()[0],
            "bytesShuffled",
            shuffled,
            "bytesWritten",
            now[1] - BEFORE.get()[1]);
    SessionState.get().getConf().set(SETTING, new Gson().toJson(counters));
  }

  private static long total(List<TezTask> dags, String group, String counter) {
    return dags.stream()
        .mapToLong(dag ->
            dag.getTezCounters()
                .findCounter("org.apache.tez.common.counters." + group, counter)
                .getValue())
        .sum();
  }
}
