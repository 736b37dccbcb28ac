package dev.propolis.share;

import static java.util.stream.Collectors.toList;

import dev.propolis.cost.AssumedRows;
import dev.propolis.cost.Sample;
import dev.propolis.cost.SampledRows;
import dev.propolis.cost.SampledStatistics;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import dev.propolis.plan.SqlText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;

/** What statistics do not say of one table, and the seconds that hang on it. */
public final class Guess {
  private final HiveTableScan scan;
  private final String text;
  private final ImmutableBitSet columns;
  private final double stake;

  private Guess(HiveTableScan scan, String text, ImmutableBitSet columns, double stake) {
    this.scan = scan;
    this.text = text;
    this.columns = columns;
    this.stake = stake;
  }

  /** Those of Hive's plan, one for each table, the weightiest first. */
  public static List<Guess> find(Planning planning) {
    Map<List<String>, Guess> byTable = new LinkedHashMap<>();
    Stream.concat(ofPredicates(planning), ofGroups(planning))
        .forEach(guess -> byTable.merge(guess.table(), guess, Guess::and));
    List<Guess> guesses = new ArrayList<>(byTable.values());
    guesses.sort(Comparator.comparingDouble(Guess::stake).reversed());
    return guesses;
  }

  private static Stream<Guess> ofPredicates(Planning planning) {
    Map<List<String>, List<Filter>> byTable = new LinkedHashMap<>();
    for (RelNode node : Plans.nodes(planning.hivePlan())) {
      if (node instanceof Filter && node.getInput(0) instanceof HiveTableScan) {
        byTable
            .computeIfAbsent(node.getInput(0).getTable().getQualifiedName(), k -> new ArrayList<>())
            .add((Filter) node);
      }
    }
    return byTable.values().stream()
        .flatMap(filters ->
            filters.stream()
                .filter(filter -> !measurable(filter).isEmpty())
                .limit(1)
                .map(guessed -> ofPredicates(planning, filters, guessed)));
  }

  private static Guess ofPredicates(Planning planning, List<Filter> filters, Filter guessed) {
    HiveTableScan scan = (HiveTableScan) guessed.getInput();
    // Hive tests the keys of inner joins for NULL, so they are among these and their skew is seen.
    ImmutableBitSet columns =
        Exprs.columns(filters.stream().map(Filter::getCondition).collect(toList()))
            .intersect(storedColumns(scan));
    return new Guess(
        scan,
        SqlText.of(measurable(guessed).get(0), scan.getRowType().getFieldNames()),
        columns,
        spread(planning, scan, allPass -> AssumedRows.filtered(columns, allPass)));
  }

  private static Stream<Guess> ofGroups(Planning planning) {
    Map<List<String>, List<HiveTableScan>> byTable = new LinkedHashMap<>();
    for (RelNode node : Plans.nodes(planning.hivePlan())) {
      if (node instanceof Aggregate) {
        planning
            .costs()
            .estimator()
            .recordsAmongKeys((Aggregate) node)
            .ifPresent(scan ->
                byTable
                    .computeIfAbsent(scan.getTable().getQualifiedName(), k -> new ArrayList<>())
                    .add((HiveTableScan) scan));
      }
    }
    return byTable.values().stream().map(scans -> ofGroups(planning, scans));
  }

  private static Guess ofGroups(Planning planning, List<HiveTableScan> scans) {
    HiveTableScan scan = scans.get(0);
    ImmutableBitSet columns =
        ImmutableBitSet.of(
                scans.stream()
                    .flatMap(each -> each.getNeededColIndxsFrmReloptHT().stream())
                    .collect(toList()))
            .intersect(storedColumns(scan));
    return new Guess(
        scan,
        "how the keys of a group depend on each other",
        columns,
        spread(planning, scan, allDiffer -> AssumedRows.grouped(columns, allDiffer)));
  }

  private static double spread(
      Planning planning, HiveTableScan scan, Function<Boolean, SampledRows> extreme) {
    List<String> table = scan.getTable().getQualifiedName();
    return Math.abs(
        seconds(planning, table, extreme.apply(true))
            - seconds(planning, table, extreme.apply(false)));
  }

  private Guess and(Guess other) {
    Guess weightier = stake >= other.stake ? this : other;
    return new Guess(
        weightier.scan, weightier.text, columns.union(other.columns), stake + other.stake);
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

  /** How far the estimate of Hive's plan moves between the extremes that a sample could show. */
  public double stake() {
    return stake;
  }

  /** One of the things that are guessed, for the record. */
  public String text() {
    return text;
  }

  private static double seconds(Planning planning, List<String> table, SampledRows rows) {
    return planning
        .costs()
        .with(SampledStatistics.assuming(planning.statistics(), table, rows))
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
