package dev.propolis.acceptance.server;

import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hive.ql.hooks.ExecuteWithHookContext;
import org.apache.hadoop.hive.ql.hooks.HookContext;
import org.apache.hadoop.hive.ql.parse.ColumnAccessInfo;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Keeps what a post-execution hook sees in the session's {@code propolis.audit}, where a test can
 * read it.
 */
public final class AuditHook implements ExecuteWithHookContext {
  @Override
  public void run(HookContext context) {
    Set<String> seen = new TreeSet<>();
    context
        .getInputs()
        .forEach(
            input -> seen.add("read " + input + " " + input.isDirect() + " " + input.getParents()));
    context.getOutputs().stream()
        .filter(output -> !output.isTempURI())
        .forEach(output -> seen.add("wrote " + output));
    ColumnAccessInfo columns = context.getQueryPlan().getColumnAccessInfo();
    if (columns != null) {
      columns
          .getTableToColumnAccessMap()
          .forEach((table, names) -> seen.add(table + new TreeSet<>(names)));
    }
    SessionState.get().getConf().set("propolis.audit", seen.toString());
  }
}
