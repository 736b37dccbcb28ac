package dev.propolis.rules;

import dev.propolis.control.Rule;
import dev.propolis.plan.DistinctValues;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import dev.propolis.plan.RuntimeTypes;
import dev.propolis.plan.SqlText;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexNode;

/**
 * Removes duplicates with a plain aggregate where Hive would do it row by row in the reducer.
 *
 * <pre>
 * Before                                     After
 * Aggregate(k, COUNT(DISTINCT d), SUM(x))    Aggregate(k, COUNT(d), SUM(s))
 *   input                                      Aggregate((k, d), s = SUM(x))
 *                                                input
 * </pre>
 *
 * <p>Each value of d is one row of its group below, and COUNT skips the row for NULL as DISTINCT
 * would. Both aggregates are vectorized, and the lower one can sink below a join.
 */
final class PreAggregateDistinct extends PreAggregation {
  PreAggregateDistinct(RuntimeTypes types) {
    super(Rule.PRE_AGGREGATE_DISTINCT, types);
  }

  @Override
  public boolean reportsRejections() {
    return false;
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    // Hive splits an aggregate without keys by itself.
    if (!(node instanceof Aggregate)
        || !Aggregate.isSimple((Aggregate) node)
        || ((Aggregate) node).getGroupCount() == 0) {
      return Collections.emptyList();
    }
    Aggregate aggregate = (Aggregate) node;
    RelNode input = aggregate.getInput();
    Optional<TwoLevels> split = TwoLevels.ofOtherThanDistinct(aggregate, types);
    List<RexNode> distinct = Plans.columns(input, DistinctValues.arguments(aggregate));
    if (distinct.size() != 1
        || !Exprs.hasPlainEquality(distinct.get(0).getType())
        || !split.isPresent()) {
      return Collections.emptyList();
    }
    List<RexNode> keys = Plans.columns(input, aggregate.getGroupSet());
    keys.addAll(distinct);
    RelNode partial = split.get().partial(input, keys, split.get().arguments());
    return Collections.singletonList(
        new Proposal(
            split.get().rollUp(DistinctValues.markLastKey((Aggregate) partial)),
            "distinct values over " + SqlText.tables(node),
            "Duplicates are removed by a vectorized aggregate first."));
  }
}
