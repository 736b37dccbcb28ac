package dev.propolis.cost;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinInfo;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;

/**
 * The cost of one node, apart from its inputs. The profile's constants are per 8-byte value or per
 * row.
 */
final class OperatorCosts {

  /** Measured: beyond this many groups, each look-up misses the processor's cache. */
  private static final double CACHED_GROUPS = 200_000;

  /** Measured: each further value adds this share of the cost of shuffling or hashing a row. */
  private static final double VALUE_SHARE = 0.12;

  /** A table function's rows are a guess, so storing must pay even for this many times as many. */
  private static final double FAN_OUT_RISK = 10;

  private final Estimator estimator;
  private final CostProfile profile;
  private final MapJoins mapJoins;

  OperatorCosts(Estimator estimator, CostProfile profile, MapJoins mapJoins) {
    this.mapJoins = mapJoins;
    this.estimator = estimator;
    this.profile = profile;
  }

  Cost of(RelNode node) {
    if (node instanceof TableScan) {
      return scan((TableScan) node);
    }
    if (node instanceof Join) {
      return join((Join) node);
    }
    if (node.getInputs().size() != 1) {
      return Cost.ZERO;
    }
    Estimate input = estimator.of(node.getInput(0));
    if (node instanceof Aggregate) {
      Aggregation aggregation = aggregation((Aggregate) node);
      return aggregation.mapSide().plus(aggregation.reduceSide());
    }
    if (node instanceof Filter) {
      return filter(input, ((Filter) node).getCondition());
    }
    if (node instanceof Project) {
      return windows(node, input).plus(work(input.rows(), nanos(Plans.expressions(node))));
    }
    if (node instanceof Sort && ((Sort) node).fetch != null) {
      // Each task keeps only its best rows.
      return work(input.rows(), profile.get(Constant.GROUP_NANOS))
          .plus(shuffle(estimator.of(node), 1));
    }
    if (node instanceof TableFunctionScan) {
      return work(estimator.of(node).rows(), profile.get(Constant.WINDOW_NANOS));
    }
    return shuffle(input, 1);
  }

  Cost write(RelNode plan) {
    Estimate rows = estimator.of(plan);
    double nanos =
        rows.rows()
            * values(rows.rowBytes())
            * profile.get(Constant.WRITE_NANOS)
            * (Plans.nodes(plan).stream().anyMatch(Estimator::guessesFanOut) ? FAN_OUT_RISK : 1);
    return profile.work(nanos, rows.rows()).plus(rowFormat(plan)).writing(rows.bytes());
  }

  /** What one pass over a plan's stored rows costs more if ORC cannot hold them. */
  private Cost rowFormat(RelNode plan) {
    Estimate rows = estimator.of(plan);
    return TemporaryTable.fitsOrc(plan)
        ? Cost.ZERO
        : work(rows.rows(), profile.get(Constant.ROW_FORMAT_NANOS) * rowFactor(rows.rowBytes()));
  }

  /** The cost of evaluating an expression on one row. */
  double nanos(RexNode expression) {
    double operands = nanos(Exprs.parts(expression));
    if (!(expression instanceof RexCall) || expression instanceof RexOver) {
      return operands;
    }
    OptionalInt weight = Functions.weight((RexCall) expression);
    return operands
        + (weight.isPresent()
            ? weight.getAsInt() * profile.get(Constant.COMPARE_NANOS)
            : profile.get(Constant.UNKNOWN_FUNCTION_NANOS));
  }

  private double nanos(List<RexNode> expressions) {
    double nanos = 0;
    for (RexNode expression : expressions) {
      nanos += nanos(expression);
    }
    return nanos;
  }

  private Cost scan(TableScan scan) {
    Estimate table = estimator.of(scan);
    double bytes = table.rowBytes(((HiveTableScan) scan).getNeededColIndxsFrmReloptHT());
    double nanos =
        table.rows() * values(bytes) * profile.get(Constant.SCAN_NANOS)
            + estimator.partitions(scan) * profile.get(Constant.PARTITION_SECONDS) * 1e9;
    return profile
        .inEveryTask(profile.get(Constant.SCAN_SECONDS), table.rows())
        .plus(profile.work(nanos, table.rows()))
        .plus(
            TemporaryTable.scannedBy(scan)
                .flatMap(TemporaryTable::contents)
                .map(this::rowFormat)
                .orElse(Cost.ZERO))
        .reading(table.rows(), table.rows() * bytes);
  }

  private Cost filter(Estimate input, RexNode condition) {
    Cost cost = Cost.ZERO;
    Estimate remaining = input;
    for (RexNode conjunct : RelOptUtil.conjunctions(condition)) {
      if (!isAnsweredByTheBatch(remaining, conjunct)) {
        cost = cost.plus(profile.work(remaining.rows() * nanos(conjunct), input.rows()));
      }
      remaining = Selectivity.filter(remaining, conjunct);
    }
    return cost;
  }

  /** A batch of rows knows whether a column has no NULL at all. */
  private static boolean isAnsweredByTheBatch(Estimate rows, RexNode test) {
    int column = test.isA(SqlKind.IS_NOT_NULL) ? Exprs.column(Exprs.parts(test).get(0)) : -1;
    return column >= 0 && rows.column(column).nullShare() == 0;
  }

  private Cost join(Join join) {
    JoinEstimate estimate = estimator.join(join);
    Estimate result = estimator.of(join);
    double probe = profile.get(Constant.PROBE_NANOS);
    Cost output = work(result.rows(), probe * VALUE_SHARE * values(result.rowBytes()));
    if (!estimate.residual().isEmpty()) {
      output = output.plus(work(estimate.pairs(), probe + nanos(estimate.residual())));
    }
    int streamed = mapJoins.streamedInput(join);
    if (streamed < 0) {
      JoinInfo keys = join.analyzeCondition();
      return output
          .plus(shuffle(arriving(join, 0), spread(join.getLeft(), keys.leftSet())))
          .plus(shuffle(arriving(join, 1), spread(join.getRight(), keys.rightSet())));
    }
    Estimate hashed = mapJoins.hashed(join, 1 - streamed);
    if (!join.getJoinType().projectsRight()) {
      output =
          output.plus(
              work(estimator.of(join.getRight()).rows(), profile.get(Constant.GROUP_NANOS)));
    }
    double build = hashed.rows() * profile.get(Constant.BUILD_NANOS) * rowFactor(hashed.rowBytes());
    double probes = arriving(join, streamed).rows();
    double lookedUp = profile.looksUpRunsOnce() ? 1 / estimate.runLength(streamed) : 1;
    double perProbe =
        lookedUp * probe * missFactor(hashed.rows())
            + (1 - lookedUp) * profile.get(Constant.COMPARE_NANOS);
    return output
        .plus(profile.inEveryTask(build / 1e9, probes).shuffling(hashed.bytes()))
        .plus(work(probes, perProbe))
        .plus(
            work(result.rows(), profile.get(Constant.MATCH_NANOS) * rowFactor(result.rowBytes())));
  }

  /** An input's rows, without the partitions that the join itself lets Tez skip. */
  private Estimate arriving(Join join, int input) {
    Estimate rows = estimator.of(join.getInput(input));
    double share =
        profile.sharesWork()
            ? DynamicPruning.keptShare(
                DynamicPruning.below(join, input, Collections.emptyMap(), estimator))
            : 1;
    return share < 1 ? rows.thinned(share) : rows;
  }

  /** The part of an aggregate that runs before its shuffle. */
  Cost mapSide(Aggregate aggregate) {
    return aggregation(aggregate).mapSide();
  }

  private Aggregation aggregation(Aggregate aggregate) {
    return new Aggregation(aggregate, estimator.of(aggregate.getInput()), profile, this);
  }

  private Cost windows(RelNode project, Estimate input) {
    Cost cost = Cost.ZERO;
    for (RexWindow window : sorts(project)) {
      ImmutableBitSet keys = Exprs.columns(window.partitionKeys);
      double spread = keys.isEmpty() ? 1 : spread(project.getInput(0), keys);
      double nanos = input.rows() * profile.get(Constant.WINDOW_NANOS);
      cost = cost.plus(shuffle(input, spread)).plus(profile.work(nanos, spread));
    }
    return cost;
  }

  private static Collection<RexWindow> sorts(RelNode project) {
    Map<String, RexWindow> sorts = new TreeMap<>();
    Plans.expressions(project).forEach(expression -> collectWindows(expression, sorts));
    return sorts.values();
  }

  private static void collectWindows(RexNode expression, Map<String, RexWindow> sorts) {
    if (expression instanceof RexOver) {
      RexWindow window = ((RexOver) expression).getWindow();
      sorts.put(window.partitionKeys + " " + window.orderKeys, window);
    }
    Exprs.parts(expression).forEach(part -> collectWindows(part, sorts));
  }

  /** As many rows as would fill the tasks that a shuffle on these keys keeps busy. */
  private double spread(RelNode input, ImmutableBitSet keys) {
    Estimate rows = estimator.of(input);
    double busy =
        keys.isEmpty()
            ? Double.MAX_VALUE
            : Math.min(rows.combinations(keys), 1 / Skew.of(input, rows, keys).share());
    return Math.min(rows.rows(), busy * profile.get(Constant.ROWS_PER_TASK));
  }

  /**
   * The skew in a node's shuffles. An aggregate has none, since each task sends a key only once.
   */
  List<Skew> skews(RelNode node) {
    List<Skew> skews = new ArrayList<>();
    if (node instanceof Join && mapJoins.streamedInput((Join) node) < 0) {
      JoinInfo keys = ((Join) node).analyzeCondition();
      skews.add(Skew.of(node.getInput(0), estimator.of(node.getInput(0)), keys.leftSet()));
      skews.add(Skew.of(node.getInput(1), estimator.of(node.getInput(1)), keys.rightSet()));
    } else if (node instanceof Project) {
      sorts(node)
          .forEach(window ->
              skews.add(
                  Skew.of(
                      node.getInput(0),
                      estimator.of(node.getInput(0)),
                      Exprs.columns(window.partitionKeys))));
    }
    return skews;
  }

  private Cost shuffle(Estimate rows, double spread) {
    return shuffle(rows.rows(), rows.rowBytes(), spread);
  }

  /** {@code spread} is the number of rows that decides how many tasks receive them. */
  Cost shuffle(double rows, double rowBytes, double spread) {
    double weight = rows * rowFactor(rowBytes);
    double half = weight * profile.get(Constant.SHUFFLE_NANOS) / 2;
    double spill = profile.spills(rows, rowBytes) ? weight * profile.get(Constant.SPILL_NANOS) : 0;
    return profile
        .inEveryTask(profile.get(Constant.SHUFFLE_SECONDS), spread)
        .plus(profile.work(half + spill, rows))
        .plus(profile.work(half, spread))
        .shuffling(rows * rowBytes);
  }

  Cost work(double rows, double nanosPerRow) {
    return profile.work(rows * nanosPerRow, rows);
  }

  static double missFactor(double entries) {
    return 1 + Math.min(1, entries / CACHED_GROUPS);
  }

  static double rowFactor(double rowBytes) {
    return 1 + VALUE_SHARE * (values(rowBytes) - 1);
  }

  private static double values(double bytes) {
    return Math.max(1, bytes / 8);
  }
}
