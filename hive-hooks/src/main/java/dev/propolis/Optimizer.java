package dev.propolis;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.cost.Cost;
import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import dev.propolis.report.Decision;
import dev.propolis.report.DecisionRecord;
import dev.propolis.rules.CommonAggregate;
import dev.propolis.rules.FuseAggregates;
import dev.propolis.rules.JoinToWindow;
import dev.propolis.rules.LocalRewriter;
import dev.propolis.share.HiveFaults;
import dev.propolis.share.Planning;
import dev.propolis.share.Producer;
import dev.propolis.share.Program;
import dev.propolis.share.ShareRepeats;
import dev.propolis.share.Stage;
import dev.propolis.share.Stages;
import dev.propolis.share.Subqueries;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sort;

/**
 * Chooses a statement's plan. Fusion and sharing work on the plan as the user wrote it. Hive then
 * optimizes each alternative, and the local rules finish it, so that it is costed as it would run.
 */
public final class Optimizer {
  private final Planning planning;
  private final RelNode written;
  private final Stages stages;
  private final Stage unshared;
  private final List<Decision> decisions = new ArrayList<>();
  private final Map<TemporaryTable, RelNode> producers = new LinkedHashMap<>();
  private Stage main;
  private Cost cost;
  private boolean addsWindows;

  /** {@code written} is the plan before any optimization, with its subqueries. */
  public Optimizer(Planning planning, RelNode written) {
    this.planning = planning;
    this.written = written;
    LocalRewriter local = new LocalRewriter(planning);
    stages = new Stages(planning, local::optimize);
    unshared = local.finish(planning.hivePlan());
    main = unshared;
    cost = unshared.cost().plus(planning.costs().stage());
    if (readsATableTwice(written)) {
      Optional<String> fault = HiveFaults.in(written, planning.hivePlan());
      if (fault.isPresent()) {
        decisions.add(
            new Decision(Rule.SHARE_CTE, "statement")
                .choose(
                    "inline", "Hive 4.0.1 " + fault.get() + ", and sharing could change which."));
      } else {
        computeOnce(Subqueries.remove(planning, written));
      }
    }
    decisions.addAll(main.decisions());
  }

  public Planning planning() {
    return planning;
  }

  public boolean changesPlan() {
    return !main.plan().equals(planning.hivePlan());
  }

  /** The finished plan of each temporary table, in an order in which they can run. */
  public Map<TemporaryTable, RelNode> producers() {
    return producers;
  }

  public RelNode main() {
    return main.plan();
  }

  public boolean addsWindows() {
    return addsWindows;
  }

  public Cost cost() {
    return cost;
  }

  public boolean choseByEstimates() {
    return !decisions.isEmpty() && planning.hasStatistics();
  }

  public void report(DecisionRecord record) {
    decisions.forEach(record::add);
    if (choseByEstimates()) {
      Stream.concat(Stream.of(planning.hivePlan(), main.plan()), producers.values().stream())
          .flatMap(plan -> planning.costs().skew(plan).stream())
          .distinct()
          .forEach(decisions.get(0)::detail);
      record.setEstimates(planning.hiveSeconds(), cost.seconds());
    }
  }

  /**
   * Whether a CTE that Hive's threshold might store has no statistics to decide by, or has rows
   * that could differ between its copies.
   */
  public boolean leavesCteUndecided() {
    Predicate<RelNode> repeated = planning.labels().repeatedIn(written);
    for (RelNode node : Plans.nodes(written)) {
      Set<String> names = planning.labels().names(node);
      if (!names.isEmpty()
          && (!Plans.isDeterministic(node) || (repeated.test(node) && isUndecided(node, names)))) {
        return true;
      }
    }
    return false;
  }

  private boolean isUndecided(RelNode cte, Set<String> names) {
    Policy policy =
        planning.hints().forCte(names).orElse(planning.settings().policy(Rule.SHARE_CTE));
    boolean limited =
        Plans.nodes(cte).stream()
            .anyMatch(node -> node instanceof Sort && ((Sort) node).fetch != null);
    return policy == Policy.BY_COST && (limited || planning.missingStatistics(cte).isPresent());
  }

  private boolean readsATableTwice(RelNode plan) {
    Map<Integer, Long> counts = planning.shapes().count(Collections.singleton(plan));
    return Plans.scans(plan).stream().anyMatch(scan -> counts.get(planning.shapes().of(scan)) > 1);
  }

  private void computeOnce(RelNode logical) {
    // Only a summary can gain by coming before the join order.
    Optional<Cost> early =
        unshared.decisions().stream().anyMatch(decision -> decision.isBy(Rule.SUMMARIZE_EXISTENCE))
            ? stages.cost(new Program(logical))
            : Optional.empty();
    if (early.isPresent() && Planning.wins(early.get(), cost)) {
      cost = early.get();
    } else {
      stages.put(logical, unshared);
    }
    Alternatives alternatives = new Alternatives(planning, stages, logical, cost, decisions);
    alternatives.consider(Rule.FUSE_AGGREGATES, FuseAggregates::of, "fused", "separate");
    alternatives.consider(Rule.JOIN_TO_WINDOW, JoinToWindow::of, "window", "join");
    alternatives.consider(Rule.COMMON_AGGREGATE, CommonAggregate::of, "common", "separate");
    addsWindows = alternatives.applied(Rule.JOIN_TO_WINDOW);
    ShareRepeats best = alternatives.best();
    decisions.addAll(best.decisions());
    for (Producer producer : best.program().producers()) {
      Stage stage = stages.of(producer.plan()).orElseThrow(IllegalStateException::new);
      producers.put(producer.table(), stage.plan());
      decisions.addAll(stage.decisions());
    }
    main = stages.of(best.program().main()).orElseThrow(IllegalStateException::new);
    cost = best.cost();
  }

  /**
   * The bytes that one of its finished plans shuffles and gives; infinite where statistics are
   * missing.
   */
  public double bytesMoved(RelNode plan) {
    return !planning.hasStatistics()
        ? Double.POSITIVE_INFINITY
        : planning.costs().of(plan).bytesShuffled() + planning.costs().estimator().of(plan).bytes();
  }
}
