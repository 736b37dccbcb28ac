package dev.propolis.share;

import dev.propolis.control.Hints;
import dev.propolis.control.Settings;
import dev.propolis.cost.Cost;
import dev.propolis.cost.CostModel;
import dev.propolis.cost.CostProfile;
import dev.propolis.cost.Estimator;
import dev.propolis.cost.TableStatistics;
import dev.propolis.plan.HivePlanner;
import dev.propolis.plan.Labels;
import dev.propolis.plan.Plans;
import dev.propolis.plan.RuntimeTypes;
import dev.propolis.plan.Shapes;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/** What every rule needs while one statement is planned. */
public final class Planning {
  public static final String SLOW_TO_PLAN =
      "The statement is so quick that planning this too would add over 10%.";

  /** The share of a statement's time that may go to further planning. */
  private static final double PLANNING_SHARE = 0.1;

  /** A rewrite must bring the estimate below this share, since estimates are rough. */
  private static final double WINNING_SHARE = 0.95;

  private final Settings settings;
  private final Hints hints;
  private final HivePlanner hive;
  private final Shapes shapes = new Shapes();
  private final Labels labels = new Labels(shapes);
  private final RuntimeTypes types = new RuntimeTypes();
  private final TableStatistics statistics;
  private final CostModel costs;
  private final RelNode hivePlan;
  private final IdentityHashMap<RelNode, Set<List<String>>> tablesBelow = new IdentityHashMap<>();
  private final long startNanos;

  public Planning(
      Settings settings,
      Hints hints,
      HivePlanner hive,
      TableStatistics statistics,
      CostProfile profile,
      RelNode hivePlan,
      long startNanos) {
    this.startNanos = startNanos;
    this.settings = settings;
    this.hints = hints;
    this.hive = hive;
    this.statistics = statistics;
    this.costs = new CostModel(new Estimator(statistics), profile, shapes);
    this.hivePlan = hivePlan;
  }

  public static boolean wins(Cost rewritten, Cost current) {
    return wins(rewritten, current, WINNING_SHARE);
  }

  /** Whether it costs less than this share of the current plan. */
  public static boolean wins(Cost rewritten, Cost current, double share) {
    return rewritten.seconds() < share * current.seconds();
  }

  public static boolean isSlow(double planningSeconds, Cost statement) {
    return planningSeconds > PLANNING_SHARE * statement.seconds();
  }

  public Settings settings() {
    return settings;
  }

  public Hints hints() {
    return hints;
  }

  public HivePlanner hive() {
    return hive;
  }

  /** Ends planning if its time is up. */
  public void checkBudget() {
    if ((System.nanoTime() - startNanos) / 1e6 > settings.budgetMillis()) {
      throw new OutOfTimeException();
    }
  }

  public Shapes shapes() {
    return shapes;
  }

  public RuntimeTypes types() {
    return types;
  }

  public Labels labels() {
    return labels;
  }

  public TableStatistics statistics() {
    return statistics;
  }

  public CostModel costs() {
    return costs;
  }

  /** The finished plan that Hive would run. */
  public RelNode hivePlan() {
    return hivePlan;
  }

  /** Whether every table of the statement has them. */
  public boolean hasStatistics() {
    return Plans.scans(hivePlan).stream()
        .noneMatch(scan -> costs.estimator().missingStatistics(scan).isPresent());
  }

  /** Says which statistics the tables of a sub-plan lack, if they lack any. */
  public Optional<String> missingStatistics(RelNode subPlan) {
    Set<List<String>> tables = Plans.tables(subPlan);
    Set<String> statements = new TreeSet<>();
    for (TableScan scan : Plans.scans(hivePlan)) {
      if (tables.contains(scan.getTable().getQualifiedName())) {
        costs.estimator().missingStatistics(scan).ifPresent(statements::add);
      }
    }
    return statements.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Statistics are missing or stale. Run: " + String.join("; ", statements) + ".");
  }

  /** The work in Hive's own plan. */
  public Cost hiveCost() {
    return costs.of(hivePlan);
  }

  /** What Hive's own plan should take, with its stage. */
  public double hiveSeconds() {
    return hiveCost().plus(costs.stage()).seconds();
  }

  /** The least that a statement can cost if the copies of some repeated work become one. */
  public static Cost withOneCopy(Cost statement, Cost repeated, long copies) {
    return statement.plus(repeated.times(1.0 / copies - 1));
  }

  /** The work of a finished plan that reads no tables but these. */
  public Cost workOn(Set<List<String>> tables, RelNode plan) {
    return costs.of(plan, node -> tables.containsAll(tablesBelow(node)));
  }

  private Set<List<String>> tablesBelow(RelNode node) {
    Set<List<String>> tables = tablesBelow.get(node);
    if (tables == null) {
      tables = node instanceof TableScan ? Plans.tables(node) : new HashSet<>();
      for (RelNode input : node.getInputs()) {
        tables.addAll(tablesBelow(input));
      }
      tablesBelow.put(node, tables);
    }
    return tables;
  }

  /** Planning took longer than {@code propolis.planning.max.millis}. */
  public static final class OutOfTimeException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** Whether a hint, or {@code propolis.cte}, says how this CTE or view is to be computed. */
  public boolean isPinned(RelNode node) {
    Set<String> names = labels.names(node);
    return !names.isEmpty() && (settings.pinsCtes() || hints.forCte(names).isPresent());
  }
}
