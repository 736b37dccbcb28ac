package dev.propolis.rules;

import dev.propolis.control.Rule;
import dev.propolis.plan.RuntimeTypes;
import dev.propolis.plan.SqlText;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;

/**
 * Aggregates at the finest grain before ROLLUP, CUBE or GROUPING SETS copies each row for each set.
 *
 * <pre>
 * Before                          After
 * Aggregate(ROLLUP(a, b), SUM(x))   Aggregate(ROLLUP(a, b), SUM(s))
 *   input                             Aggregate((a, b), s = SUM(x))
 *                                       input
 * </pre>
 *
 * <p>The sets and their order are kept, so {@code grouping()} tells real NULLs from rolled-up ones
 * as before.
 */
final class PreAggregateRollup extends PreAggregation {
  PreAggregateRollup(RuntimeTypes types) {
    super(Rule.PRE_AGGREGATE_ROLLUP, types);
  }

  /** It adds a shuffle of the finest groups, whose number is a rough estimate. */
  @Override
  public double leastSaving() {
    return 0.15;
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    if (!(node instanceof Aggregate) || ((Aggregate) node).getGroupSets().size() < 2) {
      return Collections.emptyList();
    }
    Aggregate aggregate = (Aggregate) node;
    Optional<TwoLevels> split = TwoLevels.of(aggregate, types);
    if (!split.isPresent()) {
      return Collections.emptyList();
    }

    return Collections.singletonList(
        new Proposal(
            split.get().fromFinestGroups(),
            "grouping sets over " + SqlText.tables(node),
            "Its "
                + aggregate.getGroupSets().size()
                + " sets are computed from the finest groups, not from every row."));
  }
}
