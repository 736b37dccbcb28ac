package dev.propolis;

import dev.propolis.control.BadSettingException;
import dev.propolis.hive.Interception;
import dev.propolis.hive.Records;
import dev.propolis.hive.Retry;
import dev.propolis.hive.SqlFunctions;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The class that {@code hive.semantic.analyzer.hook} names. It hands each query to our analyzer.
 */
public final class PropolisHook extends AbstractSemanticAnalyzerHook {
  private static final Logger LOG = LoggerFactory.getLogger(PropolisHook.class);

  @Override
  public ASTNode preAnalyze(HiveSemanticAnalyzerHookContext context, ASTNode statement)
      throws SemanticException {
    HiveConf conf = (HiveConf) context.getConf();
    try {
      if (!Retry.isUnderWay(conf)) {
        SqlFunctions.offer(conf, context.getCommand());
        Interception.intercept(conf, statement);
      }
    } catch (BadSettingException e) {
      throw new SemanticException(e.getMessage(), e);
    } catch (RuntimeException | LinkageError e) {
      if (conf.getBoolean("propolis.strict", false)) {
        throw new SemanticException("Propolis failed: " + e, e);
      }
      LOG.warn("Propolis failed before analysis; Hive's own plan runs", e);
      Records.publishFailure(conf, e);
    }
    return statement;
  }
}
