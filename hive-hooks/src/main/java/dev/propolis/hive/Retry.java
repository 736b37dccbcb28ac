package dev.propolis.hive;

import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.reexec.ReCompileException;

/**
 * Has Hive compile a statement again while Propolis stands aside. Hive's only retry is the one
 * without its cost-based optimizer, so the hook switches that back on.
 */
public final class Retry {
  private static final String MARK = "propolis.internal.retry";

  private Retry() {}

  static boolean isPossible(HiveConf conf) {
    return conf.getBoolVar(ConfVars.HIVE_QUERY_REEXECUTION_ENABLED)
        && conf.getVar(ConfVars.HIVE_QUERY_REEXECUTION_STRATEGIES).contains("recompile_without_cbo")
        && conf.getIntVar(ConfVars.HIVE_QUERY_MAX_RECOMPILATION_COUNT) > 0;
  }

  /**
   * The exception that asks for the retry. There is only one, so Hive's own wish to drop CBO is
   * kept.
   */
  static ReCompileException request(HiveConf conf, boolean keepCbo) {
    conf.setBoolean(MARK, keepCbo);
    return new ReCompileException("Plan not optimized by CBO.");
  }

  /** Whether this compilation is the retry; if so, it is set up as the first one was. */
  public static boolean isUnderWay(HiveConf conf) {
    String keepCbo = conf.get(MARK);
    if (keepCbo != null) {
      conf.unset(MARK);
      conf.setBoolVar(ConfVars.HIVE_CBO_ENABLED, Boolean.parseBoolean(keepCbo));
    }
    return keepCbo != null;
  }
}
