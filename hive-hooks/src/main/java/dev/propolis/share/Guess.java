package dev.propolis.share;

import static java.util.stream.Collectors.toList;

import dev.propolis.cost.Sample;
import dev.propolis.cost.SampledStatistics;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import dev.propolis.plan.SqlText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;

/**
 * The predicates on one table of which statistics say nothing, and the seconds that hang on them.
 */
public final class Guess {
  private final HiveTableScan scan;
  private final RexNode example;
  private final ImmutableBitSet columns;
  private final double stake;

  private Guess(Planning planning, List<Filter> filters, Filter guessed) {
    scan = (HiveTableScan) guessed.getInput();
    example = measurable(guessed).get(0);
    // Hive tests the keys of inner joins for NULL, so they are among these and their skew is seen.
    columns =
        Exprs.columns(filters.stream().map(Filter::getCondition).collect(toList()))
            .intersect(storedColumns(scan));
    stake = Math.abs(seconds(planning, true) - seconds(planning, false));
  }

  /** Those of Hive's plan, the weightiest first. */
  public static List<Guess> find(Planning planning) {
    Map<List<String>, List<Filter>> byTable = new LinkedHashMap<>();
    for (RelNode node : Plans.nodes(planning.hivePlan())) {
      if (node instanceof Filter && node.getInput(0) instanceof HiveTableScan) {
        byTable
            .computeIfAbsent(node.getInput(0).getTable().getQualifiedName(), k -> new ArrayList<>())
            .add((Filter) node);
      }
    }
    List<Guess> guesses = new ArrayList<>();
    for (List<Filter> filters : byTable.values()) {
      filters.stream()
          .filter(filter -> !measurable(filter).isEmpty())
          .findFirst()
          .ifPresent(guessed -> guesses.add(new Guess(planning, filters, guessed)));
    }
    guesses.sort(Comparator.comparingDouble(Guess::stake).reversed());
    return guesses;
  }

  public HiveTableScan scan() {
    return scan;
  }

  public List<String> table() {
    return scan.getTable().getQualifiedName();
  }

  /** The columns that a sample needs. */
  public ImmutableBitSet columns() {
    return columns;
  }

  /** How far the estimate of Hive's plan moves between no row passing and all. */
  public double stake() {
    return stake;
  }

  /** One of the predicates, for the record. */
  public String text() {
    return SqlText.of(example, scan.getRowType().getFieldNames());
  }

  private double seconds(Planning planning, boolean allPass) {
    return planning
        .costs()
        .with(SampledStatistics.extreme(planning.statistics(), table(), columns, allPass))
        .of(planning.hivePlan())
        .seconds();
  }

  private static List<RexNode> measurable(Filter filter) {
    ImmutableBitSet stored = storedColumns(filter.getInput());
    return RelOptUtil.conjunctions(filter.getCondition()).stream()
        .filter(test -> Sample.couldMeasure(test) && stored.contains(Exprs.columns(test)))
        .collect(toList());
  }

  /** Partition keys and virtual columns are not in the files. */
  private static ImmutableBitSet storedColumns(RelNode scan) {
    int count = ((RelOptHiveTable) scan.getTable()).getNonPartColumns().size();
    return ImmutableBitSet.of(
        IntStream.range(0, count)
            .filter(column -> Exprs.isScalar(Plans.column(scan, column).getType()))
            .toArray());
  }
}
