package dev.propolis.hive;

import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.commons.lang3.StringUtils;
import dev.propolis.udf.DecisionsFunction;
import dev.propolis.udf.ChecksumFunction;

/** Makes the plug-in's SQL functions known to a session when one of its statements names them. */
public final class SqlFunctions {
  private SqlFunctions() {}

  public static void offer(String statement) {
    if (StringUtils.containsIgnoreCase(statement, DecisionsFunction.NAME)) {
      HiveConf session = SessionState.get().getConf();
      session.set(DecisionsFunction.PREVIOUS, session.get(Records.LAST, ""));
      FunctionRegistry.registerTemporaryUDF(DecisionsFunction.NAME, DecisionsFunction.class);
    }
    if (StringUtils.containsIgnoreCase(statement, ChecksumFunction.NAME)) {
      FunctionRegistry.registerTemporaryUDF(ChecksumFunction.NAME, ChecksumFunction.class);
    }
  }
}
