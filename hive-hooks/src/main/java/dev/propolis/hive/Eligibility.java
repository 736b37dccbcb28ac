package dev.propolis.hive;

import dev.propolis.PropolisHook;
import dev.propolis.plan.Plans;
import java.util.Arrays;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Values;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveRelNode;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.jdbc.HiveJdbcConverter;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.session.SessionState;

/** The statements and installations that Propolis leaves to Hive, each with its reason. */
final class Eligibility {

  private Eligibility() {}

  static boolean holdsQuery(ASTNode root) {
    return root.getType() == HiveParser.TOK_QUERY
        || (root.getType() == HiveParser.TOK_CREATETABLE
            && root.getFirstChildWithType(HiveParser.TOK_QUERY) != null);
  }

  static Optional<String> beforeAnalysis(HiveConf conf, ASTNode statement) {
    if (Internals.obstacle().isPresent()) {
      return Internals.obstacle();
    }
    if (!conf.getBoolVar(ConfVars.HIVE_CBO_ENABLED)) {
      return Optional.of(
          "Hive compiles this statement without its cost-based optimizer (hive.cbo.enable).");
    }
    if (conf.getBoolVar(ConfVars.HIVE_CBO_RETPATH_HIVEOP)) {
      return Optional.of("hive.cbo.returnpath.hiveop is on.");
    }
    if (!Retry.isPossible(conf)) {
      return Optional.of(
          "Hive would not compile the statement again after an error (hive.query.reexecution.*).");
    }
    String[] hooks = conf.getTrimmedStrings(ConfVars.SEMANTIC_ANALYZER_HOOK.varname);
    if (hooks.length > 1
        && Arrays.asList(hooks).indexOf(PropolisHook.class.getName()) != hooks.length - 1) {
      return Optional.of("Propolis must be named once, and last, in hive.semantic.analyzer.hook.");
    }
    if (statement.getType() == HiveParser.TOK_EXPLAIN
        && statement.getFirstChildWithType(HiveParser.KW_ANALYZE) != null) {
      return Optional.of("EXPLAIN ANALYZE does not fill temporary tables.");
    }
    return forSession(conf);
  }

  private static Optional<String> forSession(HiveConf conf) {

    SessionState session = SessionState.get();
    if (conf.getBoolVar(ConfVars.HIVE_AUTHORIZATION_ENABLED) && !session.isAuthorizationModeV2()) {
      return Optional.of("Legacy authorization is on.");
    }
    return session.isCompaction()
        ? Optional.of("The statement is part of a compaction.")
        : Optional.empty();
  }

  /** Looks at the plan that Hive would run. */
  static Optional<String> afterPlanning(RelNode hivePlan) {
    for (RelNode node : Plans.nodes(hivePlan)) {
      if (node instanceof HiveTableScan) {
        Table table = MetastoreStatistics.metadata(node);
        if (table.isMaterializedView()) {
          return Optional.of(
              "The plan reads the materialized view " + table.getFullyQualifiedName() + ".");
        }
        if (table.isNonNative()) {
          return Optional.of(
              "The table " + table.getFullyQualifiedName() + " has a storage handler.");
        }
      } else if (!(node instanceof HiveRelNode || node instanceof Values)
          || node instanceof HiveJdbcConverter) {
        return Optional.of("Part of the plan runs in another system.");
      }
    }
    return Optional.empty();
  }
}
