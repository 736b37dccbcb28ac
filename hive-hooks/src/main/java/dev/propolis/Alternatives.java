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
  private final Planning planning;
  private final Stages stages;
  private final Cost inline;
  private final List<Decision> decisions;
  private final Set<Rule> adopted = EnumSet.noneOf(Rule.class);
  private RelNode plan;
  private ShareRepeats best;
  private String bestName = "reuse";

  /** Adds what it decides, other than about tables that are kept, to {@code decisions}. */
  Alternatives(
      Planning planning, Stages stages, RelNode plan, Cost inline, List<Decision> decisions) {
    this.planning = planning;
    this.stages = stages;
    this.plan = plan;
    this.inline = inline;
    this.decisions = decisions;
    this.best = ShareRepeats.decide(planning, stages, plan);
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
    Rewrite rewrite = null;
    ShareRepeats outcome = null;
    for (Rewrite next : rewrites.apply(planning, plan)) {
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
                && outcome.cost().seconds() < best.cost().seconds());
    for (Decision decision : rewrite.decisions()) {
      decisions.add(decision.alternative(inline.named("inline")));
      if (best.cost().seconds() != inline.seconds()) {
        decision.alternative(best.cost().named(bestName));
      }
      decision.alternative(outcome.cost().named(applied));
      if (!wins) {
        decision.choose(kept, "One pass would not save 5%, or another rewrite saves more.");
      }
      decision.overruledBy("SET propolis.rules." + (wins ? "off=" : "force=") + rule);
    }
    if (wins) {
      adopt(rewrite.plan(), outcome, rule);
      bestName = applied;
    }
  }

  private void adopt(RelNode rewritten, ShareRepeats outcome, Rule rule) {
    Set<String> stillRepeated =
        outcome.decisions().stream().map(Decision::subject).collect(toSet());
    best.decisions().stream()
        .filter(decision -> !stillRepeated.contains(decision.subject()))
        .forEach(
            decision ->
                decisions.add(decision.withdraw("inline", "It is read once after " + rule + ".")));
    adopted.add(rule);
    plan = rewritten;
    best = outcome;
  }
}
