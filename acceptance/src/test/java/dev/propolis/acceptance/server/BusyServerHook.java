package dev.propolis.acceptance.server;

import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.hive.ql.lock.CompileLockFactory;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.parse.SemanticException;

/** With {@code propolis.busy}, holds a statement's compilation until another one waits for it. */
public final class BusyServerHook extends AbstractSemanticAnalyzerHook {
  @Override
  public ASTNode preAnalyze(HiveSemanticAnalyzerHookContext context, ASTNode statement)
      throws SemanticException {
    try {
      ReentrantLock lock =
          (ReentrantLock)
              FieldUtils.readStaticField(
                  CompileLockFactory.class, "SERIALIZABLE_COMPILE_LOCK", true);
      while (context.getConf().getBoolean("propolis.busy", false) && !lock.hasQueuedThreads()) {
        Thread.sleep(20);
      }
      return statement;
    } catch (IllegalAccessException | InterruptedException e) {
      throw new SemanticException(e);
    }
  }
}
