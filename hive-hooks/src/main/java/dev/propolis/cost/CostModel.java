package dev.propolis.cost;

import dev.propolis.plan.KeyFilter;
import dev.propolis.plan.Plans;
import dev.propolis.plan.Shapes;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;

/** The estimated seconds of optimized plans, less what the engine saves by itself. */
public final class CostModel {
  /**
   * Tez runs identical work once up to its first shuffle, and often beyond. It gives up for reasons
   * that a logical plan does not show, so a repeat keeps a share of its cost. Both are guesses.
   */
  private static final double REPEAT_BEFORE_SHUFFLE = 0.15;

  private static final double REPEAT_AFTER_SHUFFLE = 0.7;

  /** Scans of one table are merged even if their filters differ; only further columns cost. */
  private static final double REPEATED_SCAN = 0.4;

  /** A guess at how many times our estimate of a filtered table Hive's can be. */
  private static final double DISAGREEMENT = 10;

  /** Measured: for each node of a statement. */
  private static final double PLANNING_SECONDS = 0.001;

  private final Estimator estimator;
  private final CostProfile profile;
  private final Shapes shapes;
  private final MapJoins mapJoins;
  private final OperatorCosts operators;
  private final IdentityHashMap<RelNode, Cost> ownCosts = new IdentityHashMap<>();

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

  /** Planning one more form of a statement, which must be paid whether or not that wins. */
  public Cost trial(RelNode plan) {
    return Cost.ofSeconds(PLANNING_SECONDS * Plans.nodes(plan).size());
  }

  /** The work in a plan, without the fixed cost of its stage. */
  public Cost of(RelNode plan) {
    return of(plan, node -> true);
  }

  /** The work of those nodes that pass a test. */
  public Cost of(RelNode plan, Predicate<RelNode> counts) {
    return new Walk(counts).visit(plan, false, Collections.emptyMap());
  }

  /** Writing a plan's rows to a temporary table, in a stage of its own. */
  public Cost store(RelNode plan) {
    return stage().plus(operators.write(plan));
  }

  /**
   * A sentence for each key of a plan that holds too many rows for its shuffle to be spread evenly.
   */
  public Set<String> skew(RelNode plan) {
    Set<String> sentences = new TreeSet<>();
    Plans.nodes(plan)
        .forEach(
            node ->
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

  /** What is left of a node's cost when the same work has been met before. */
  private Cost repeated(RelNode node, Cost own) {
    if (node instanceof TableScan) {
      return own.times(REPEATED_SCAN);
    }
    if (node instanceof Aggregate && !followsShuffle(node.getInput(0))) {
      return own.times(REPEAT_AFTER_SHUFFLE)
          .plus(
              operators
                  .mapSide((Aggregate) node)
                  .times(REPEAT_BEFORE_SHUFFLE - REPEAT_AFTER_SHUFFLE));
    }
    return own.times(followsShuffle(node) ? REPEAT_AFTER_SHUFFLE : REPEAT_BEFORE_SHUFFLE);
  }

  private boolean shuffles(RelNode node) {
    if (node instanceof Join) {
      return mapJoins.streamedInput((Join) node) < 0;
    }
    return node instanceof Aggregate
        || node instanceof Sort
        || (node instanceof Project && RexOver.containsOver(Plans.expressions(node), null));
  }

  private boolean followsShuffle(RelNode node) {
    if (shuffles(node) || node instanceof SetOp) {
      return true;
    }
    int streamed = node instanceof Join ? mapJoins.streamedInput((Join) node) : 0;
    return !node.getInputs().isEmpty() && followsShuffle(node.getInput(streamed));
  }

  /** One pass over a plan, which remembers the work that it has met. */
  private final class Walk {
    private final Predicate<RelNode> counts;
    private final Set<List<Object>> seen = new HashSet<>();

    Walk(Predicate<RelNode> counts) {
      this.counts = counts;
    }

    /**
     * Costs a node and its inputs.
     *
     * @param feedsUnion Tez never merges a vertex that writes into a union
     * @param joinedShares for the columns that a join above tests, the share that it keeps
     */
    Cost visit(RelNode node, boolean feedsUnion, Map<Integer, Double> joinedShares) {
      if (KeyFilter.isKeys(node)) {
        // Tez cannot share them with the copy that waits for their result.
        return of(node.getInput(0), counts);
      }
      String partitions =
          node instanceof HiveTableScan
              ? ((RelOptHiveTable) node.getTable()).getPartitionListKey()
              : null;
      boolean repeat =
          profile.sharesWork()
              && !feedsUnion
              && !seen.add(Arrays.asList(shapes.of(node), partitions));
      Cost cost = Cost.ZERO;
      if (counts.test(node)) {
        cost = ownCosts.computeIfAbsent(node, operators::of);
        cost = repeat ? repeated(node, cost) : cost;
      }
      cost = cost.times(DynamicPruning.keptShare(joinedShares));
      Cost inputs = Cost.ZERO;
      for (int i = 0; i < node.getInputs().size(); i++) {
        boolean streamed = !(node instanceof Join) || mapJoins.streamedInput((Join) node) == i;
        boolean intoUnion = node instanceof Union || (feedsUnion && streamed && !shuffles(node));
        Map<Integer, Double> shares =
            profile.sharesWork()
                ? DynamicPruning.below(node, i, joinedShares, estimator)
                : joinedShares;
        inputs = profile.together(inputs, visit(node.getInput(i), intoUnion, shares));
      }
      return cost.plus(inputs);
    }
  }
}
