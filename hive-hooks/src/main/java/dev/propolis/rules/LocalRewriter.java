package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.control.Policy;
import dev.propolis.cost.Cost;
import dev.propolis.plan.Plans;
import dev.propolis.report.Decision;
import dev.propolis.share.Planning;
import dev.propolis.share.Stage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;

/** Applies the rules that work on plans whose join order is fixed, each from the leaves up. */
public final class LocalRewriter {
  private final Planning planning;
  private final LocalRule belowJoin;
  private final LocalRule existence;
  private final List<LocalRule> rules;

  public LocalRewriter(Planning planning) {
    this.planning = planning;
    this.belowJoin = new AggregateBelowJoin(planning.types());
    this.existence = new SummarizeExistence(planning.shapes());
    // Each rule may make work for those after it: a pre-aggregate can then sink below a join.
    this.rules =
        Arrays.asList(
            existence,
            new CoarsenAggregate(planning.costs().estimator()),
            new FilterByKeys(planning),
            new PreAggregateRollup(planning.types()),
            new SplitRollup(planning.types()),
            new PreAggregateDistinct(planning.types()),
            new PreAggregateCases(planning.types()),
            new DeferPredicate(planning, true),
            new DeferPredicate(planning, false),
            belowJoin,
            new EvaluateOnce(planning.costs()));
  }

  /** The finished form of an optimized plan; its plan is the same object if no rule applied. */
  public Stage finish(RelNode optimized) {
    List<Decision> decisions = new ArrayList<>();
    return stage(apply(rules, optimized, decisions), decisions);
  }

  /**
   * Has Hive optimize a logical plan, and finishes it. A self-join is summarized before other joins
   * can come between its sides.
   */
  public Stage optimize(RelNode logical) {
    List<Decision> decisions = new ArrayList<>();
    RelNode pushed =
        apply(Collections.singletonList(existence), planning.hive().pushDown(logical), decisions);
    return stage(apply(rules, planning.hive().orderJoins(pushed), decisions), decisions);
  }

  private Stage stage(RelNode plan, List<Decision> decisions) {
    return new Stage(plan, planning.costs().of(plan), decisions);
  }

  private RelNode apply(List<LocalRule> inOrder, RelNode original, List<Decision> decisions) {
    RelNode plan = original;
    for (LocalRule rule : inOrder) {
      int passes = rule.policy(planning.settings()) == Policy.NEVER ? 0 : rule.passes();
      for (RelNode before = null; passes > 0 && !plan.equals(before); passes--) {
        before = plan;
        plan = new Pass(rule).run(plan, decisions);
      }
    }
    return plan;
  }

  /** One rule over one plan. */
  private final class Pass {
    private final LocalRule rule;
    private final boolean forced;
    private final IdentityHashMap<RelNode, Cost> costs = new IdentityHashMap<>();
    private final OncePerShape visit = new OncePerShape(planning, this::rewriteInputsFirst);
    private final Map<String, Decision> accepted = new LinkedHashMap<>();
    private final Map<String, Decision> rejected = new LinkedHashMap<>();

    Pass(LocalRule rule) {
      this.rule = rule;
      this.forced = rule.policy(planning.settings()) == Policy.ALWAYS;
    }

    RelNode run(RelNode plan, List<Decision> decisions) {
      RelNode rewritten = visit.apply(plan);
      Cost stage = planning.costs().stage();
      if (!forced
          && !accepted.isEmpty()
          && !(Planning.wins(cost(rewritten).plus(stage), planning.costs().of(plan).plus(stage))
              && cost(rewritten).seconds() < cost(plan).seconds())) {
        accepted
            .values()
            .forEach(decision -> reject(decision, "It would save less than 5% of the stage."));
        rejected.putAll(accepted);
        accepted.clear();
        rewritten = plan;
      }
      rejected.keySet().removeAll(accepted.keySet());
      decisions.addAll(accepted.values());
      if (rule.reportsRejections()) {
        decisions.addAll(rejected.values());
      }
      return rewritten;
    }

    private RelNode rewriteInputsFirst(RelNode node) {
      return rewrite(Plans.mapInputs(node, visit));
    }

    private RelNode rewrite(RelNode node) {
      List<LocalRule.Proposal> proposals =
          rule.propose(node).stream()
              .filter(p -> planning.types().same(node, p.plan))
              .collect(toList());
      if (proposals.isEmpty()) {
        return node;
      }
      LocalRule.Proposal best =
          forced
              ? proposals.get(0)
              : Collections.min(proposals, Comparator.comparingDouble(p -> cost(p.plan).seconds()));
      Decision decision = new Decision(rule.rule(), best.subject);
      Optional<String> missing = forced ? Optional.empty() : planning.missingStatistics(node);
      if (missing.isPresent()) {
        rejected.put(best.subject, reject(decision, missing.get()));
        return node;
      }
      decision
          .alternative(cost(node).named(rule.kept()))
          .alternative(cost(best.plan).named(rule.applied()));
      if (!forced && !pays(node, best.plan)) {
        rejected.put(
            best.subject,
            reject(decision, "It would not save " + Math.round(100 * rule.leastSaving()) + "%."));
        return node;
      }
      decision.choose(
          rule.applied(), best.effect + (forced ? " A hint or a setting says so." : ""));
      accepted.put(best.subject, decision.overruledBy(rule.rule().switchingOff()));
      return best.plan;
    }

    /**
     * The margin is against the plan as it is. What a later rule would make of that rests on
     * estimates too.
     */
    private boolean pays(RelNode node, RelNode rewritten) {
      double seconds = cost(rewritten).seconds();
      return seconds < cost(node).seconds()
          && seconds < (1 - rule.leastSaving()) * planning.costs().of(node).seconds();
    }

    private Decision reject(Decision decision, String reason) {
      return decision.choose(rule.kept(), reason).overruledBy(rule.rule().forcing());
    }

    private Cost cost(RelNode plan) {
      boolean looksAhead =
          rule instanceof PreAggregation && belowJoin.policy(planning.settings()) != Policy.NEVER;
      return costs.computeIfAbsent(
          plan,
          p -> planning.costs().of(looksAhead ? new Pass(belowJoin).run(p, new ArrayList<>()) : p));
    }
  }
}
