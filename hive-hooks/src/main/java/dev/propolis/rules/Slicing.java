package dev.propolis.rules;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.cost.Cost;
import dev.propolis.plan.Plans;
import dev.propolis.share.Planning;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;

/** Which aggregates of a statement a rule may compute together. */
final class Slicing {
  private final Planning planning;
  private final Predicate<RelNode> repeated;
  private final boolean forced;

  Slicing(Planning planning, RelNode root, Rule rule) {
    this.planning = planning;
    this.repeated = planning.labels().repeatedIn(root);
    this.forced = planning.settings().policy(rule) == Policy.ALWAYS;
  }

  /** A repeated CTE stays whole in a core, so that it can still be shared with other readers. */
  Optional<Slice> slice(RelNode node) {
    return Slice.of(node, repeated)
        .filter(slice ->
            slice.core.stream()
                .flatMap(input -> Plans.nodes(input).stream())
                .noneMatch(this::isPinned));
  }

  boolean isRepeated(RelNode node) {
    return repeated.test(node);
  }

  /** Whether the user has said how this CTE is to be computed. */
  boolean isPinned(RelNode node) {
    return repeated.test(node) && planning.isPinned(node);
  }

  /**
   * Whether so many aggregates of a core have statistics, and enough work between them to pay for a
   * trial.
   */
  boolean mightPay(Slice slice, int copies) {
    if (forced) {
      return true;
    }
    if (slice.core.stream().anyMatch(input -> planning.missingStatistics(input).isPresent())) {
      return false;
    }
    Set<List<String>> tables =
        slice.core.stream().flatMap(input -> Plans.tables(input).stream()).collect(toSet());
    Cost whole = planning.hiveCost();
    Cost bestCase =
        Planning.withOneCopy(whole, planning.workOn(tables, planning.hivePlan()), copies);
    return Planning.wins(bestCase.plus(planning.costs().wager(planning.hivePlan())), whole);
  }

  /** What the record calls a slice's core. */
  static String subject(Planning planning, Slice slice) {
    return slice.core.stream().map(planning.labels()::subject).collect(joining(", "));
  }
}
