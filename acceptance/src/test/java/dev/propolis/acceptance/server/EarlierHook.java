package dev.propolis.acceptance.server;

import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Another product's hook. It notes the kind of statement that it is shown. */
public final class EarlierHook extends AbstractSemanticAnalyzerHook {
  @Override
  public ASTNode preAnalyze(HiveSemanticAnalyzerHookContext context, ASTNode statement) {
    SessionState.get().getConf().set("propolis.seen", Integer.toString(statement.getType()));
    return statement;
  }
}
