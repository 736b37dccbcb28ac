package dev.propolis.rules;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.control.Settings;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/**
 * A rewrite of one node of an optimized plan. It says what is legal; {@link LocalRewriter} says
 * what pays.
 */
interface LocalRule {
  Rule rule();

  /** Legal replacements for the node, each with its row type. A forced rule applies the first. */
  List<Proposal> propose(RelNode node);

  /** What the record calls Hive's way. */
  default String kept() {
    return "unchanged";
  }

  /** What the record calls the rewritten way. */
  String applied();

  /** False for a rule that matches most queries, whose every rejection would be noise. */
  default boolean reportsRejections() {
    return true;
  }

  /**
   * The share of a sub-plan's cost that the rewrite must save; more where it rests on shakier
   * estimates.
   */
  default double leastSaving() {
    return 0.05;
  }

  /** How often it may go over a plan, for as long as it changes it. */
  default int passes() {
    return 1;
  }

  default Policy policy(Settings settings) {
    return settings.policy(rule());
  }

  /** A replacement, with the words that describe it. */
  final class Proposal {
    final RelNode plan;
    final String subject;
    final String effect;

    Proposal(RelNode plan, String subject, String effect) {
      this.plan = plan;
      this.subject = subject;
      this.effect = effect;
    }
  }
}
