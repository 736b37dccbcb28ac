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
import java.util.HashMap;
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
  private final List<LocalRule> rules;

  public LocalRewriter(Planning planning) {
    this.planning = planning;
    this.belowJoin = new AggregateBelowJoin(planning.types());
    // Each rule may make work for those after it: a pre-aggregate can then sink below a join.
    this.rules =
        Arrays.asList(
            new SummarizeExistence(),
            new PreAggregateRollup(planning.types()),
            new PreAggregateDistinct(planning.types()),
            new PreAggregateCases(planning.types()),
            new DeferPredicate(planning, true),
            new DeferPredicate(planning, false),
            belowJoin,
            new EvaluateOnce(planning.costs()));
  }

  /** The finished form of an optimized plan; its plan is the same object if no rule applied. */
  public Stage finish(RelNode optimized) {
    RelNode plan = optimized;
    List<Decision> decisions = new ArrayList<>();
    for (LocalRule rule : rules) {
      if (rule.policy(planning.settings()) != Policy.NEVER) {
        plan = new Pass(rule).run(plan, decisions);
      }
    }
    return new Stage(plan, planning.costs().of(plan), decisions);
  }

  /** One rule over one plan. */
  private final class Pass {
    private final LocalRule rule;
    private final boolean forced;
    private final IdentityHashMap<RelNode, Cost> costs = new IdentityHashMap<>();
    private final Map<Integer, Optional<RelNode>> byShape = new HashMap<>();
    private final Map<String, Decision> accepted = new LinkedHashMap<>();
    private final Map<String, Decision> rejected = new LinkedHashMap<>();

    Pass(LocalRule rule) {
      this.rule = rule;
      this.forced = rule.policy(planning.settings()) == Policy.ALWAYS;
    }

    RelNode run(RelNode plan, List<Decision> decisions) {
      RelNode rewritten = visit(plan);
      Cost stage = planning.costs().stage();
      if (!forced
          && !accepted.isEmpty()
          && !Planning.wins(cost(rewritten).plus(stage), cost(plan).plus(stage))) {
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

    /** Copies of a sub-plan are rewritten alike, so that Tez can still share them. */
    private RelNode visit(RelNode node) {
      int shape = planning.shapes().of(node);
      if (!byShape.containsKey(shape)) {
        RelNode rewritten = rewrite(Plans.mapInputs(node, this::visit));
        byShape.put(shape, rewritten.equals(node) ? Optional.empty() : Optional.of(rewritten));
      }
      return byShape.get(shape).orElse(node);
    }

    private RelNode rewrite(RelNode node) {
      List<LocalRule.Proposal> proposals =
          rule.propose(node).stream()
              .filter(p -> planning.types().same(node, p.plan))
              .collect(toList());
      if (proposals.isEmpty()) {
        return node;
      }
      planning.checkBudget();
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
      if (!forced && cost(best.plan).seconds() >= (1 - rule.leastSaving()) * cost(node).seconds()) {
        rejected.put(
            best.subject,
            reject(decision, "It would not save " + Math.round(100 * rule.leastSaving()) + "%."));
        return node;
      }
      decision.choose(
          rule.applied(), best.effect + (forced ? " A hint or a setting says so." : ""));
      accepted.put(best.subject, decision.overruledBy("SET propolis.rules.off=" + rule.rule()));
      return best.plan;
    }

    private Decision reject(Decision decision, String reason) {
      return decision
          .choose(rule.kept(), reason)
          .overruledBy("SET propolis.rules.force=" + rule.rule());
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
