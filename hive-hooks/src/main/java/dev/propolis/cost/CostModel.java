package dev.propolis.cost;

import dev.propolis.plan.KeyFilter;
import dev.propolis.plan.Plans;
import dev.propolis.plan.Shapes;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** The estimated seconds of optimized plans, less what the engine saves by itself. */
public final class CostModel {
  /** A guess at how many times our estimate of a filtered table Hive's can be. */
  private static final double DISAGREEMENT = 10;

  /** Measured: for each node of a statement. */
  private static final double PLANNING_SECONDS = 0.001;

  /** A guess: compiling a stage into tasks takes this many times as long as planning it. */
  private static final double COMPILING = 2;

  /** Measured: trying a rewrite plans about this many forms of the statement or its parts. */
  private static final double TRIALS_AT_STAKE = 2;

  private final Estimator estimator;
  private final CostProfile profile;
  private final Shapes shapes;
  private final MapJoins mapJoins;
  private final OperatorCosts operators;
  private final IdentityHashMap<RelNode, Cost> ownCosts = new IdentityHashMap<>();
  private final IdentityHashMap<RelNode, Cost> totals = new IdentityHashMap<>();

  public CostModel(Estimator estimator, CostProfile profile, Shapes shapes) {
    this.estimator = estimator;
    this.profile = profile;
    this.shapes = shapes;
    this.mapJoins = new MapJoins(estimator, profile);
    this.operators = new OperatorCosts(estimator, profile, mapJoins);
  }

  /** The same model over other statistics. */
  public CostModel with(TableStatistics statistics) {
    return new CostModel(new Estimator(statistics), profile, shapes);
  }

  public Estimator estimator() {
    return estimator;
  }

  /** The fixed cost of one more DAG or chain of jobs. */
  public Cost stage() {
    return Cost.ofStage(profile.get(Constant.STAGE_SECONDS));
  }

  /** One more stage, with the time that Hive takes to compile its plan. */
  public Cost stage(RelNode plan) {
    return stage().plus(trial(plan).times(COMPILING));
  }

  /** Reading a table without rows. */
  public Cost leastScan() {
    return Cost.ofSeconds(profile.get(Constant.SCAN_SECONDS));
  }

  /** Planning one more form of a statement, which must be paid whether or not that wins. */
  public Cost trial(RelNode plan) {
    return Cost.ofSeconds(PLANNING_SECONDS * Plans.nodes(plan).size());
  }

  /**
   * What the best case of a rewrite must save to be worth trying, since the trial may be in vain.
   */
  public Cost wager(RelNode plan) {
    return trial(plan).times(TRIALS_AT_STAKE);
  }

  /** The work in a plan, without the fixed cost of its stage. */
  public Cost of(RelNode plan) {
    return totals.computeIfAbsent(plan, root -> of(root, node -> true));
  }

  /** The work of those nodes that pass a test. */
  public Cost of(RelNode plan, Predicate<RelNode> counts) {
    return new Walk(counts).visit(plan, SharedWork.Outlet.EDGE, Collections.emptyMap());
  }

  /** Writing a plan's rows to a temporary table, in a stage of its own. */
  public Cost store(RelNode plan) {
    return stage(plan).plus(operators.write(plan));
  }

  /**
   * A sentence for each key of a plan that holds too many rows for its shuffle to be spread evenly.
   */
  public Set<String> skew(RelNode plan) {
    Set<String> sentences = new TreeSet<>();
    Plans.nodes(plan)
        .forEach(node ->
            operators.skews(node).forEach(skew -> skew.describe().ifPresent(sentences::add)));
    return sentences;
  }

  /**
   * Whether Hive will broadcast the distinct values of a column, even if it expects far more of
   * them.
   */
  public boolean surelyBroadcasts(RelNode node, int column) {
    ColumnEstimate keys = estimator.of(node).column(column);
    // On MapReduce, Hive goes by the size of the tables' files.
    double rows =
        profile.sharesWork()
            ? Math.min(keys.domain(), DISAGREEMENT * keys.distinct())
            : of(node).rowsRead();
    return mapJoins.fitsHashTable(rows, keys.bytes());
  }

  /** The cost of evaluating an expression once, in comparisons. */
  public double weight(RexNode expression) {
    return operators.nanos(expression) / Math.max(1e-3, profile.get(Constant.COMPARE_NANOS));
  }

  /** One pass over a plan. */
  private final class Walk {
    private final Predicate<RelNode> counts;
    private final SharedWork shared = new SharedWork(estimator, shapes, mapJoins, operators);

    Walk(Predicate<RelNode> counts) {
      this.counts = counts;
    }

    /**
     * Costs a node and its inputs.
     *
     * @param joinedShares for the columns that a join above tests, the share that it keeps
     */
    Cost visit(RelNode node, SharedWork.Outlet outlet, Map<Integer, Double> joinedShares) {
      if (KeyFilter.isKeys(node)) {
        // Tez cannot share them with the copy that waits for their result.
        return of(node.getInput(0), counts);
      }
      boolean repeat = profile.sharesWork() && shared.repeats(node, outlet);
      Cost cost = Cost.ZERO;
      if (counts.test(node)) {
        cost = ownCosts.computeIfAbsent(node, operators::of);
        cost = repeat ? shared.remainder(node, outlet, cost) : cost;
      }
      cost = cost.times(DynamicPruning.keptShare(joinedShares));
      Cost inputs = Cost.ZERO;
      for (int i = 0; i < node.getInputs().size(); i++) {
        Map<Integer, Double> shares =
            profile.sharesWork()
                ? DynamicPruning.below(node, i, joinedShares, estimator)
                : joinedShares;
        inputs =
            profile.together(
                inputs,
                visit(node.getInput(i), shared.outletOfInput(node, i, outlet, repeat), shares));
      }
      return cost.plus(inputs);
    }
  }
}
