package dev.propolis.acceptance.server;

import com.google.gson.GsonBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hive.ql.hooks.ExecuteWithHookContext;
import org.apache.hadoop.hive.ql.hooks.HookContext;
import org.apache.hadoop.hive.ql.hooks.LineageInfo;
import org.apache.hadoop.hive.ql.hooks.LineageLogger;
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
    seen.addAll(lineage(context));
    SessionState.get().getConf().set("propolis.audit", seen.toString());
  }

  /**
   * Both of Hive's forms: that of written columns, which Atlas reads, and that of LineageLogger.
   */
  private static List<String> lineage(HookContext context) {
    List<String> lines = new ArrayList<>();
    context
        .getLinfo()
        .entrySet()
        .forEach(
            entry -> lines.add("column " + entry.getKey() + " from " + describe(entry.getValue())));
    for (LineageLogger.Edge edge :
        LineageLogger.getEdges(context.getQueryPlan(), context.getIndex())) {
      lines.add("edge " + new GsonBuilder().disableHtmlEscaping().create().toJson(edge));
    }
    return lines;
  }

  private static String describe(LineageInfo.Dependency origin) {
    return origin == null
        ? "nothing"
        : origin.getType() + " " + origin.getExpr() + " " + origin.getBaseCols();
  }
}
