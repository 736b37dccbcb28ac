package dev.propolis.hive;

import dev.propolis.control.Settings;
import dev.propolis.report.Decision;
import dev.propolis.report.DecisionRecord;
import java.util.Map;
import java.util.Optional;
import org.antlr.runtime.CommonToken;
import org.antlr.runtime.Token;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.QueryState;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.plan.HiveOperation;

/**
 * Makes Hive choose our analyzer for one statement. Hive picks analyzers by the root token's type,
 * so the root carries a private type from the hook until the analyzer's constructor.
 */
public final class Interception {
  /** Far above Hive's own token types. Few enough that Hive's shared map never has to grow. */
  private static final int FIRST_TOKEN = 1_000_000;

  private static final int TOKENS = 48;
  private static final ThreadLocal<Interception> PENDING = new ThreadLocal<>();

  private final ASTNode root;
  private final Token token;
  private final int borrowedType;
  private final Settings settings;

  private Interception(ASTNode root, int borrowedType, Settings settings) {
    this.root = root;
    this.token = root.getToken();
    this.borrowedType = borrowedType;
    this.settings = settings;
  }

  /** Marks the statement for our analyzer, or records why it is left to Hive. */
  public static void intercept(HiveConf conf, ASTNode statement) {
    // A statement that failed between the hook and the analyzer left its mark behind.
    Optional.ofNullable(PENDING.get()).ifPresent(Interception::release);
    ASTNode root =
        statement.getType() == HiveParser.TOK_EXPLAIN ? (ASTNode) statement.getChild(0) : statement;
    if (!Eligibility.holdsQuery(root)) {
      Records.publishUnlogged(
          conf, Decision.standAside("Only SELECT, INSERT and CREATE TABLE AS are optimized."));
      return;
    }
    Settings settings = new Settings(conf::get);
    if (settings.mode() == Settings.Mode.OFF) {
      Records.publishUnlogged(conf, Decision.standAside("propolis.mode is off."));
      return;
    }
    Optional<String> obstacle = Eligibility.beforeAnalysis(conf, statement);
    if (!obstacle.isPresent() && !mark(root, settings)) {
      obstacle = Optional.of("Too many statements are being compiled at once.");
    }
    if (obstacle.isPresent()) {
      DecisionRecord record = Records.start(conf);
      record.add(Decision.standAside(obstacle.get()));
      Records.publish(record);
    }
  }

  private static boolean mark(ASTNode root, Settings settings) {
    Map<Integer, Class<? extends BaseSemanticAnalyzer>> analyzers = Internals.analyzersByToken();
    // Each ADD JAR has its own copy of this class, so Hive's map is the only lock that they share.
    synchronized (analyzers) {
      for (int type = FIRST_TOKEN; type < FIRST_TOKEN + TOKENS; type++) {
        if (analyzers.putIfAbsent(type, PropolisAnalyzer.class) == null) {
          PENDING.set(new Interception(root, type, settings));
          root.token = new CommonToken(type, root.getText());
          return true;
        }
      }
    }
    return false;
  }

  /** Ends the interception that brought this thread to the analyzer, and returns its settings. */
  static Settings complete(QueryState state) {
    Interception pending = PENDING.get();
    pending.release();
    state.setCommandType(HiveOperation.operationForToken(pending.root.getType()));
    return pending.settings;
  }

  private void release() {
    PENDING.remove();
    root.token = token;
    Map<Integer, Class<? extends BaseSemanticAnalyzer>> analyzers = Internals.analyzersByToken();
    synchronized (analyzers) {
      analyzers.remove(borrowedType);
    }
  }
}
