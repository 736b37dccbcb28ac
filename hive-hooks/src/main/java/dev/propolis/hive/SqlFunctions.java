package dev.propolis.hive;

import dev.propolis.udf.ChecksumFunction;
import dev.propolis.udf.DecisionsFunction;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Makes the plug-in's SQL functions known to a session when one of its statements names them. */
public final class SqlFunctions {
  private SqlFunctions() {}

  public static void offer(HiveConf conf, String statement) {
    if (StringUtils.containsIgnoreCase(statement, DecisionsFunction.NAME)) {
      HiveConf session = SessionState.get().getConf();
      String last = session.get(Records.LAST, "");
      // Hive may compile a statement twice, and the last record is then its own.
      if (!last.contains(conf.getVar(HiveConf.ConfVars.HIVE_QUERY_ID))) {
        session.set(DecisionsFunction.PREVIOUS, last);
      }
      FunctionRegistry.registerTemporaryUDF(DecisionsFunction.NAME, DecisionsFunction.class);
    }
    if (StringUtils.containsIgnoreCase(statement, ChecksumFunction.NAME)) {
      FunctionRegistry.registerTemporaryUDF(ChecksumFunction.NAME, ChecksumFunction.class);
    }
  }
}
