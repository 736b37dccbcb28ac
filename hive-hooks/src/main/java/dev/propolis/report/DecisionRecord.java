package dev.propolis.report;

import static java.util.stream.Collectors.toSet;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** All that Propolis decided for one statement. The field names are those of the JSON record. */
public final class DecisionRecord {
  /** Below this many rows, their number makes no difference. */
  public static final double FEW_ROWS = 1000;

  private static final Gson GSON =
      new GsonBuilder().serializeNulls().disableHtmlEscaping().create();

  /** Enough to recognise a statement by. Hive logs all of it under the same query id. */
  private static final int STATEMENT_START = 200;

  final int version;
  final String queryId;
  final String statement;
  final String mode;
  boolean rewritten;
  String fallback;
  long planningMillis;
  Double hiveSeconds;
  Double chosenSeconds;
  final List<Decision> decisions = new ArrayList<>();

  final List<TableUse> tables = new ArrayList<>();

  public DecisionRecord(String queryId, String statement, String mode) {
    this.version = 1;
    this.queryId = queryId;
    this.statement = StringUtils.abbreviate(statement, STATEMENT_START);
    this.mode = mode;
  }

  public void add(Decision decision) {
    decisions.add(decision);
  }

  public void add(TableUse table) {
    tables.add(table);
  }

  /** Whether anything is recorded beyond the fact that Propolis stood aside. */
  public boolean hasCandidates() {
    return fallback != null
        || decisions.stream().anyMatch(d -> !d.rule.equals(Decision.STAND_ASIDE));
  }

  public boolean isMeasured() {
    return tables.stream().allMatch(table -> table.actualFileBytes != null);
  }

  public Set<String> subjects() {
    return decisions.stream().map(Decision::subject).collect(toSet());
  }

  public void setRewritten(boolean value) {
    rewritten = value;
  }

  public void addPlanningMillis(long millis) {
    planningMillis += millis;
  }

  public double planningSeconds() {
    return planningMillis / 1e3;
  }

  public void setEstimates(double hive, double chosen) {
    hiveSeconds = rounded(hive);
    chosenSeconds = rounded(chosen);
  }

  /** Forgets a plan that will not run. */
  public void clear() {
    rewritten = false;
    hiveSeconds = null;
    chosenSeconds = null;
    decisions.clear();
    tables.clear();
  }

  public void fallBack(String error) {
    clear();
    fallback = error;
  }

  /** One line. Hive would substitute a dollar sign's variable when the setting is read back. */
  public String toJson() {
    return GSON.toJson(this).replace("$", "\\u0024");
  }

  static double rounded(double seconds) {
    return Math.round(seconds * 100) / 100.0;
  }

  /** How many times its estimate the most underestimated table held. */
  public double mostRowsBeyondEstimate() {
    return tables.stream()
        .filter(table -> table.actualRows != null)
        .mapToDouble(table -> table.actualRows / Math.max(FEW_ROWS, (double) table.estimatedRows))
        .max()
        .orElse(0);
  }
}
