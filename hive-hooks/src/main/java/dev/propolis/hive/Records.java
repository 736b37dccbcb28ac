package dev.propolis.hive;

import dev.propolis.report.Decision;
import dev.propolis.report.DecisionRecord;
import dev.propolis.report.ExplainText;
import java.util.Locale;
import java.util.Objects;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.parse.ExplainConfiguration;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a decision record to the user: the session's {@code propolis.last}, the log and EXPLAIN.
 */
public final class Records {
  static final String LAST = "propolis.last";

  private static final Logger LOG = LoggerFactory.getLogger("dev.propolis.decisions");

  private Records() {}

  static DecisionRecord start(HiveConf conf) {
    String mode = conf.getTrimmed("propolis.mode", "").toLowerCase(Locale.ROOT);
    return new DecisionRecord(
        conf.getVar(ConfVars.HIVE_QUERY_ID), conf.getQueryString(), mode.isEmpty() ? "on" : mode);
  }

  static void publish(DecisionRecord record) {
    LOG.info("{}", remember(record));
  }

  /**
   * Once every temporary table is measured, the record is published again under the same query id.
   */
  static void publishMeasured(DecisionRecord record) {
    if (record.isMeasured()) {
      publish(record);
    }
  }

  /** For statements that are of no interest to Propolis, and would only fill the log. */
  static void publishUnlogged(HiveConf conf, Decision decision) {
    DecisionRecord record = start(conf);
    record.add(decision);
    remember(record);
  }

  public static void publishFailure(HiveConf conf, Throwable error) {
    DecisionRecord record = start(conf);
    record.fallBack(error.toString());
    publish(record);
  }

  private static String remember(DecisionRecord record) {
    String json = record.toJson();
    SessionState.get().getConf().set(LAST, json);
    return json;
  }

  /** Adds the record to whichever of Hive's two free texts this form of EXPLAIN prints. */
  static void explain(DecisionRecord record, Context context, ProducerStages producers) {
    String text = ExplainText.of(record);
    ExplainConfiguration form = context.getExplainConfig();
    if (text.isEmpty() || form == null) {
      return;
    }
    context.setCboInfo(Objects.toString(context.getCboInfo(), "") + "\n" + text);
    if (context.getOptimizedSql() != null) {
      context.setOptimizedSql(producers.sql() + context.getOptimizedSql());
    }
    if (!form.isFormatted()) {
      String plans =
          form.isCbo()
              ? Objects.toString(context.getCalcitePlan(), "") + producers.plans() + "\n"
              : "";
      context.setCalcitePlan(plans + text + "\n");
    }
  }
}
