package dev.propolis.share;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.cost.Cost;
import dev.propolis.plan.Plans;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;

/**
 * Settles the candidates that need no alternatives built: illegal, forbidden, unknown or too cheap.
 */
final class Screening {
  /** Each reference is pushed down by itself, so planning time grows with their number. */
  private static final int MAX_REFERENCES = 256;

  private final Planning planning;
  private final Stages stages;
  private final Stage start;

  /** {@code start} is the statement with nothing shared. */
  Screening(Planning planning, Stages stages, Stage start) {
    this.stages = stages;
    this.planning = planning;
    this.start = start;
  }

  Policy policy(Candidate candidate) {
    if (planning.settings().isOff(Rule.SHARE_CTE)) {
      return Policy.NEVER;
    }
    Policy policy =
        planning
            .hints()
            .forCte(candidate.names())
            .orElse(planning.settings().policy(Rule.SHARE_CTE));
    if (candidate.names().isEmpty() && containsPinnedCte(candidate.node())) {
      return Policy.NEVER;
    }
    return policy == Policy.ALWAYS && !candidate.isWhole() ? Policy.BY_COST : policy;
  }

  /**
   * Storing a repeat around a CTE would settle that CTE too, against what the user has said of it.
   */
  private boolean containsPinnedCte(RelNode node) {
    return Plans.nodes(node).stream().anyMatch(planning::isPinned);
  }

  /** Why the candidate stays inline whatever it costs, if it does. */
  Optional<String> obstacle(Candidate candidate, long references) {
    Policy policy = policy(candidate);
    if (policy == Policy.NEVER) {
      return Optional.of("A hint or a setting says so.");
    }
    if (!Plans.isDeterministic(candidate.node())) {
      return Optional.of("It is not deterministic, so each reference keeps its own draw.");
    }
    if (references > MAX_REFERENCES) {
      return Optional.of("It has more than " + MAX_REFERENCES + " references.");
    }
    Optional<String> obstacle = planning.hive().storageObstacle(candidate.node());
    return obstacle.isPresent() || policy == Policy.ALWAYS
        ? obstacle
        : planning.missingStatistics(candidate.node());
  }

  /**
   * A bound below the cost of sharing: all work on its tables is done once, and storing is free. It
   * still pays for its stage, for being read and for its part of the trial.
   */
  Cost bestCase(Candidate candidate, long references, Cost current, int batchSize) {
    Cost related = planning.workOn(Plans.tables(candidate.node()), start.plan());
    if (batchSize > 1
        && Plans.scans(candidate.node()).stream()
            .allMatch(scan -> Plans.partitionKeys(scan).isEmpty())) {
      // Among many candidates on the same tables that says little, and no copy costs more than an
      // unfiltered one.
      Optional<Cost> copies =
          stages.of(candidate.node()).map(copy -> copy.cost().times((double) references));
      related =
          copies.isPresent() && copies.get().seconds() < related.seconds() ? copies.get() : related;
    }
    return Planning.withOneCopy(current, related, references)
        .plus(planning.costs().stage(candidate.node()))
        .plus(planning.costs().wager(start.plan()).times(1.0 / batchSize))
        .plus(planning.costs().leastScan());
  }
}
