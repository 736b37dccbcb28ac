package dev.propolis.hive;

import dev.propolis.control.Hints;
import dev.propolis.control.Settings;
import dev.propolis.cost.CostProfile;
import dev.propolis.cost.TableStatistics;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.HivePlanner;
import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import dev.propolis.share.Planning;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptSchema;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.optimizer.calcite.RuleEventLogger;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveRelNode;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;
import org.apache.hadoop.hive.ql.optimizer.calcite.rules.HiveAggregateReduceFunctionsRule;
import org.apache.hadoop.hive.ql.optimizer.calcite.rules.HiveFilterSortPredicates;
import org.apache.hadoop.hive.ql.optimizer.calcite.rules.HiveRelDecorrelator;
import org.apache.hadoop.hive.ql.parse.CalcitePlanner;
import org.apache.hadoop.hive.ql.parse.ColumnAccessInfo;
import org.apache.hadoop.hive.ql.parse.PrunedPartitionList;
import org.apache.hadoop.hive.ql.plan.mapper.StatsSource;

/**
 * Lets Hive plan the statement, then offers its phases to the optimizer for planning alternatives.
 */
final class PlannerAction extends CalcitePlanner.CalcitePlannerAction implements HivePlanner {
  private final PropolisAnalyzer analyzer;
  private final HiveConf conf;
  private final QueryBlocks blocks;
  private RelNode written;
  private RelMetadataProvider metadata;
  private RexExecutor executor;
  private Planning planning;
  private long startNanos;
  private int scans;

  PlannerAction(
      PropolisAnalyzer analyzer,
      HiveConf conf,
      Map<String, PrunedPartitionList> partitions,
      StatsSource statistics,
      ColumnAccessInfo access) {
    analyzer.super(partitions, statistics, access, analyzer.getQB());
    this.analyzer = analyzer;
    this.conf = conf;
    this.blocks = new QueryBlocks(analyzer);
    Internals.setRowResolvers(this, blocks);
  }

  @Override
  public RelNode apply(RelOptCluster cluster, RelOptSchema schema, SchemaPlus root) {
    RelNode hivePlan;
    try {
      hivePlan = super.apply(cluster, schema, root);
    } catch (RuntimeException | LinkageError e) {
      analyzer.noteIfOurs(e);
      throw e;
    }
    return analyzer.choosePlan(this, hivePlan);
  }

  /**
   * Runs a rule program as Hive does, but with the metadata provider as it is. Hive wraps it anew
   * for each program, and Calcite then compiles its handlers again, which takes half of the
   * planning time.
   */
  @Override
  protected RelNode executeProgram(
      RelNode plan, HepProgram program, RelMetadataProvider provider, RexExecutor rexExecutor) {
    if (written == null) {
      // Hive's first program removes subqueries, so its input is the plan as the user wrote it.
      written = plan;
    }
    RelOptCluster cluster = plan.getCluster();
    cluster.setMetadataProvider(provider);
    HepPlanner planner = new HepPlanner(program, cluster.getPlanner().getContext());
    planner.addListener(
        new RuleEventLogger() {
          @Override
          public void ruleAttempted(RuleAttemptedEvent event) {
            super.ruleAttempted(event);
            // One program can take longer than the whole budget. Hive's own run has none.
            if (planning != null) {
              planning.checkBudget();
            }
          }
        });
    if (rexExecutor != null) {
      cluster.getPlanner().setExecutor(rexExecutor);
      planner.setExecutor(rexExecutor);
    }
    String excludedRules = conf.getVar(ConfVars.HIVE_CBO_RULE_EXCLUSION_REGEX);
    if (!excludedRules.isEmpty()) {
      planner.setRuleDescExclusionFilter(Pattern.compile(excludedRules));
    }
    planner.setRoot(plan);
    return planner.findBestExp();
  }

  @Override
  protected RelNode applyPreJoinOrderingTransforms(
      RelNode plan, RelMetadataProvider provider, RexExecutor rexExecutor) {
    metadata = provider;
    executor = rexExecutor;
    return super.applyPreJoinOrderingTransforms(plan, provider, rexExecutor);
  }

  RelNode written() {
    return written;
  }

  QueryBlocks blocks() {
    return blocks;
  }

  /** The time budget runs from the first call. */
  Planning startPlanning(
      Settings settings, Hints hints, RelNode hivePlan, TableStatistics statistics) {
    if (planning == null) {
      startNanos = System.nanoTime();
    }
    planning =
        new Planning(settings, hints, this, statistics, profile(settings), hivePlan, startNanos);
    blocks.label(planning.labels());
    return planning;
  }

  private CostProfile profile(Settings settings) {
    boolean tez = "tez".equals(conf.getVar(ConfVars.HIVE_EXECUTION_ENGINE));
    boolean local =
        settings.profile() == Settings.Profile.AUTO
            ? "file".equals(FileSystem.getDefaultUri(conf).getScheme())
            : settings.profile() == Settings.Profile.LOCAL;
    long mapJoinBytes =
        conf.getBoolVar(ConfVars.HIVE_CONVERT_JOIN)
            ? conf.getLongVar(ConfVars.HIVE_CONVERT_JOIN_NOCONDITIONAL_TASK_THRESHOLD)
            : 0;
    boolean sharesWork = tez && conf.getBoolVar(ConfVars.HIVE_SHARED_WORK_OPTIMIZATION);
    double sortBufferBytes =
        1e6 * conf.getInt(tez ? "tez.runtime.io.sort.mb" : "mapreduce.task.io.sort.mb", 100);
    return new CostProfile(
        settings, tez ? "tez" : "mr", local, sharesWork, (double) mapJoinBytes, sortBufferBytes);
  }

  @Override
  public RelNode decorrelate(RelNode plan) {
    return HiveRelDecorrelator.decorrelateQuery(Internals.removeSubqueries(this, plan, metadata));
  }

  @Override
  public RelNode expandAggregate(Aggregate aggregate) {
    TemporaryTable rows = TemporaryTable.placeholder("rows", aggregate.getInput());
    HepProgram program =
        HepProgram.builder().addRuleInstance(HiveAggregateReduceFunctionsRule.INSTANCE).build();
    RelNode expanded =
        executeProgram(Plans.withInput(aggregate, 0, scan(rows)), program, metadata, executor);
    return Plans.replace(
        expanded, node -> TemporaryTable.scannedBy(node).isPresent() ? aggregate.getInput() : null);
  }

  @Override
  public RelNode pushDown(RelNode plan) {
    return Workarounds.avoid(
        conf, () -> pruning(() -> applyPreJoinOrderingTransforms(plan, metadata, executor)));
  }

  @Override
  public RelNode orderJoins(RelNode pushed) {
    if (Plans.anyExpression(pushed, Exprs::hasWindow)) {
      Internals.expectWindows(analyzer);
    }
    return pruning(() -> {
      RelNode ordered =
          Internals.reordersJoins(analyzer)
              ? Internals.orderJoins(this, pushed, metadata, executor)
              : pushed;
      RelNode finished = Internals.finishPlan(this, ordered, metadata, executor);
      if (conf.getBoolVar(ConfVars.HIVE_OPTIMIZE_SORT_PREDS_WITH_STATS)) {
        finished =
            finished.accept(new HiveFilterSortPredicates(Internals.missingStatistics(analyzer)));
      }
      return guardsFirst(finished);
    });
  }

  /**
   * Inlined, a test inside the CTE ran before one above it that could fail. Over a table they share
   * a filter.
   */
  private static RelNode guardsFirst(RelNode plan) {
    if (!Plans.anyExpression(plan, Exprs::mayFail)) {
      return plan;
    }
    return Plans.replace(
        plan,
        node -> {
          if (!(node instanceof Filter)
              || !TemporaryTable.scannedBy(node.getInput(0)).isPresent()) {
            return null;
          }
          List<RexNode> conjuncts = RelOptUtil.conjunctions(((Filter) node).getCondition());
          conjuncts.sort(Comparator.comparing(Exprs::mayFail));
          return Plans.filter(node.getInput(0), conjuncts);
        });
  }

  @Override
  public RelNode scan(TemporaryTable table) {
    RelOptCluster cluster = written.getCluster();
    RelOptHiveTable relTable =
        new TemporaryRelTable(
            cluster.getTypeFactory(), conf, table, planning.costs().estimator().of(table));
    String alias = table.name() + "$" + ++scans;
    return new HiveTableScan(
        cluster, cluster.traitSetOf(HiveRelNode.CONVENTION), relTable, alias, alias, false, false);
  }

  @Override
  public Set<String> partitions(RelNode plan) {
    Set<String> names = new HashSet<>();
    for (TableScan scan : Plans.scans(plan)) {
      RelOptHiveTable table = (RelOptHiveTable) scan.getTable();
      if (table.getHiveTableMD().isPartitioned()) {
        // Counting the rows lists the partitions of a scan that has no filter.
        pruning(table::getRowCount);
        Internals.partitions(table)
            .getPartitions()
            .forEach(partition -> names.add(partition.getCompleteName()));
      }
    }
    return names;
  }

  @Override
  public Optional<String> storageObstacle(RelNode plan) {
    for (TableScan scan : Plans.scans(plan)) {
      Table table = MetastoreStatistics.metadata(scan);
      if (isEncrypted(table.getDataLocation())) {
        return Optional.of(
            table.getFullyQualifiedName() + " is encrypted, and the scratch space may not be.");
      }
    }
    return Optional.empty();
  }

  private boolean isEncrypted(Path location) {
    try {
      return location != null
          && "hdfs".equals(location.toUri().getScheme())
          && location.getFileSystem(conf).getFileStatus(location).isEncrypted();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tells strict mode's refusal of a scan without a partition filter from other errors. */
  private static <T> T pruning(Supplier<T> phase) {
    try {
      return phase.get();
    } catch (RuntimeException e) {
      if (String.valueOf(ExceptionUtils.getRootCauseMessage(e))
          .contains(ConfVars.HIVE_STRICT_CHECKS_NO_PARTITION_FILTER.varname)) {
        throw new UnprunedScanException(e);
      }
      throw e;
    }
  }
}
