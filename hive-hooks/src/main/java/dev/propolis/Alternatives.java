package dev.propolis;

import static java.util.stream.Collectors.toSet;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.cost.Cost;
import dev.propolis.report.Decision;
import dev.propolis.rules.Rewrite;
import dev.propolis.share.Planning;
import dev.propolis.share.Program;
import dev.propolis.share.ShareRepeats;
import dev.propolis.share.Stages;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.rel.RelNode;

/**
 * The cheapest form of a statement so far. Each rewrite of it is costed with the tables that then
 * still pay.
 */
final class Alternatives {
  /**
   * Added windows run row by row, and so do the statement's own beside them. They must win clearly.
   */
  private static final double WINDOW_SHARE = 0.8;

  private final Planning planning;
  private final Stages stages;
  private final Cost inline;
  private final List<Decision> decisions;
  private final Set<Rule> adopted = EnumSet.noneOf(Rule.class);

  /** Deciding the tables of another form takes about as long as it did for the first. */
  private final double secondsToShare;

  private RelNode plan;
  private ShareRepeats best;
  private String bestName;

  /** Adds what it decides, other than about tables that are kept, to {@code decisions}. */
  Alternatives(
      Planning planning, Stages stages, RelNode plan, Cost inline, List<Decision> decisions) {
    this.planning = planning;
    this.stages = stages;
    this.plan = plan;
    this.inline = inline;
    this.decisions = decisions;
    this.best = ShareRepeats.decide(planning, stages, plan);
    this.secondsToShare = stages.effort().seconds();
    this.bestName =
        best.decisions().stream().anyMatch(decision -> decision.chose("hybrid"))
            ? "hybrid"
            : "reuse";
  }

  boolean applied(Rule rule) {
    return adopted.contains(rule);
  }

  ShareRepeats best() {
    return best;
  }

  /** {@code applied} and {@code kept} are what the record calls the rule's way and Hive's. */
  void consider(
      Rule rule,
      BiFunction<Planning, RelNode, List<Rewrite>> rewrites,
      String applied,
      String kept) {
    Policy policy = planning.settings().policy(rule);
    if (policy == Policy.NEVER) {
      return;
    }
    List<Rewrite> forms = rewrites.apply(planning, plan);
    if (policy == Policy.BY_COST && forms.stream().allMatch(this::isSlowToPlan)) {
      forms.stream()
          .limit(1)
          .flatMap(form -> form.decisions().stream())
          .forEach(decision ->
              decisions.add(
                  decision.choose(kept, Planning.SLOW_TO_PLAN).overruledBy(rule.forcing())));
      return;
    }
    Rewrite rewrite = null;
    ShareRepeats outcome = null;
    for (Rewrite next : forms) {
      if (stages.cost(new Program(next.plan())).isPresent()) {
        ShareRepeats shared = ShareRepeats.decide(planning, stages, next.plan());
        if (outcome == null || Planning.wins(shared.cost(), outcome.cost())) {
          rewrite = next;
          outcome = shared;
        }
      }
    }
    if (rewrite == null) {
      return;
    }
    boolean wins =
        policy == Policy.ALWAYS
            || (Planning.wins(outcome.cost(), inline)
                && Planning.wins(
                    outcome.cost(), best.cost(), rule == Rule.JOIN_TO_WINDOW ? WINDOW_SHARE : 1));
    for (Decision decision : rewrite.decisions()) {
      decisions.add(decision.alternative(inline.named("inline")));
      if (best.cost().seconds() != inline.seconds()) {
        decision.alternative(best.cost().named(bestName));
      }
      decision.alternative(outcome.cost().named(applied));
      if (!wins) {
        decision.choose(
            kept, "One pass would save too little, or another rewrite saves about as much.");
      }
      decision.overruledBy(wins ? rule.switchingOff() : rule.forcing());
    }
    if (wins) {
      adopt(rewrite.plan(), outcome, rule);
      bestName = applied;
    }
  }

  /**
   * A form with no repeat left is planned only once, which is worth risking while nothing gains.
   */
  private boolean isSlowToPlan(Rewrite form) {
    boolean gains = Planning.wins(best.cost(), inline);
    if (ShareRepeats.hasCandidates(planning, form.plan())) {
      double inVain = gains ? 0 : stages.effort().seconds();
      return Planning.isSlow(inVain + secondsToShare, best.cost());
    }
    return gains && Planning.isSlow(planning.costs().trial(form.plan()).seconds(), best.cost());
  }

  private void adopt(RelNode rewritten, ShareRepeats outcome, Rule rule) {
    Set<String> stillRepeated =
        outcome.decisions().stream().map(Decision::subject).collect(toSet());
    best.decisions().stream()
        .filter(decision -> !stillRepeated.contains(decision.subject()))
        .forEach(decision ->
            decisions.add(decision.withdraw("inline", "It is read once after " + rule + ".")));
    adopted.add(rule);
    plan = rewritten;
    best = outcome;
  }
}
