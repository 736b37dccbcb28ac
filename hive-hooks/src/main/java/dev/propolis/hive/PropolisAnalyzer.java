package dev.propolis.hive;

import dev.propolis.Optimizer;
import dev.propolis.control.BadSettingException;
import dev.propolis.control.Hints;
import dev.propolis.control.Settings;
import dev.propolis.cost.Estimate;
import dev.propolis.plan.TemporaryTable;
import dev.propolis.report.Decision;
import dev.propolis.report.DecisionRecord;
import dev.propolis.report.TableUse;
import dev.propolis.share.Planning;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Frameworks;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.QueryState;
import org.apache.hadoop.hive.ql.cache.results.CacheUsage;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.CalcitePlanner;
import org.apache.hadoop.hive.ql.parse.ColumnAccessInfo;
import org.apache.hadoop.hive.ql.parse.ParseContext;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.apache.hadoop.hive.ql.parse.PrunedPartitionList;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.mapper.StatsSource;
import org.apache.hadoop.hive.ql.reexec.ReCompileException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hive's own analyzer, with the optimizer's plan in place of Hive's wherever that is sure to be
 * safe.
 */
public final class PropolisAnalyzer extends CalcitePlanner {
  private static final Logger PROPOLIS_LOG = LoggerFactory.getLogger(PropolisAnalyzer.class);

  private final Settings settings;
  private final DecisionRecord record;
  private final ChangedSettings forRewrite = new ChangedSettings(conf);
  private Hints hints;
  private Set<String> cteNames;
  private ASTNode untouched;
  private History history;
  private ProducerStages producers = new ProducerStages();
  private boolean replacesThreshold;
  private boolean writesDirectory;
  private boolean brokeHivesPlanning;
  private boolean planned;
  private boolean rewritten;
  private boolean thresholdNeeded;
  private double bytesMoved;
  private Throwable failure;

  /** Hive calls this by reflection. */
  public PropolisAnalyzer(QueryState state) throws SemanticException {
    super(state);
    settings = Interception.complete(state);
    record = Records.start(conf);
  }

  @Override
  public void analyzeInternal(ASTNode statement) throws SemanticException {
    if (ctx.getExplainAnalyze() != null) {
      super.analyzeInternal(statement);
      return;
    }
    int threshold = conf.getIntVar(ConfVars.HIVE_CTE_MATERIALIZE_THRESHOLD);
    try {
      analyzeOrAskForRetry(statement, threshold);
      failIfAskedTo();
      if (replacesThreshold && (thresholdNeeded || !planned) && !answeredFromCache()) {
        if (rewritten) {
          record.clear();
        }
        record.add(
            Decision.standAside(
                "hive.optimize.cte.materialize.threshold applies, as it would without Propolis."));
        throw Retry.request(conf, true);
      }
    } finally {
      if (replacesThreshold) {
        conf.setIntVar(ConfVars.HIVE_CTE_MATERIALIZE_THRESHOLD, threshold);
      }
      Records.publish(record);
    }
  }

  private void analyzeOrAskForRetry(ASTNode statement, int threshold) throws SemanticException {
    try {
      hints = StatementText.hints(ctx.getTokenRewriteStream());
      cteNames = StatementText.cteNames(statement);
      writesDirectory = StatementText.writesDirectory(statement);
      replacesThreshold =
          threshold >= 0 && !cteNames.isEmpty() && settings.mode() == Settings.Mode.ON;
      if (replacesThreshold) {
        conf.setIntVar(ConfVars.HIVE_CTE_MATERIALIZE_THRESHOLD, -1);
      }
      untouched = (ASTNode) ParseDriver.adaptor.dupTree(statement);
      super.analyzeInternal(statement);
      if (rewritten
          && ctx.getExplainConfig() == null
          && LineageAnalyzer.isRecorded(queryState, opParseCtx.keySet())) {
        LineageAnalyzer.restore(queryState, ctx, untouched, opParseCtx.keySet());
      }
      finish();
    } catch (SemanticException
        | RuntimeException
        | LinkageError
        | AssertionError
        | StackOverflowError e) {
      noteIfOurs(e);
      if (!rewritten && !brokeHivesPlanning) {
        throw e;
      }
      if (!brokeHivesPlanning) {
        // It may be the user's mistake. If so, the retry reports it in Hive's own words.
        fallBack(e);
      }
      failIfAskedTo();
      queryState.getLineageState().clear();
      throw Retry.request(conf, brokeHivesPlanning || !(e instanceof ReCompileException));
    }
  }

  /** Hive would take an error of ours, thrown while it makes its own plan, for one of its own. */
  void noteIfOurs(Throwable error) {
    Optional<StackTraceElement> thrower =
        Arrays.stream(ExceptionUtils.getRootCause(error).getStackTrace()).findFirst();
    if (thrower.filter(frame -> frame.getClassName().startsWith("dev.propolis.")).isPresent()) {
      brokeHivesPlanning = true;
      fallBack(error);
    }
  }

  private void finish() {
    if (answeredFromCache()) {
      record.clear();
      record.add(Decision.standAside("The results cache answers the statement."));
    } else if (!planned) {
      record.add(
          Decision.standAside(
              "Hive skips its cost-based optimizer. " + Objects.toString(ctx.getCboInfo(), "")));
    } else if (!producers.isEmpty() && queryProperties.getOuterQueryLimit() != 0) {
      rootTasks = producers.link(rootTasks);
    }
    if (history != null && ctx.getExplainConfig() == null) {
      rootTasks = history.timing(conf, rootTasks);
    }
    if (record.hasCandidates() || !cteNames.isEmpty()) {
      Records.explain(record, ctx, producers);
    }
  }

  @Override
  protected Frameworks.PlannerAction<RelNode> createPlannerAction(
      Map<String, PrunedPartitionList> partitions,
      StatsSource statistics,
      ColumnAccessInfo access) {
    return hints == null
        ? super.createPlannerAction(partitions, statistics, access)
        : new PlannerAction(this, conf, partitions, statistics, access);
  }

  /**
   * Called with Hive's finished plan. Row filters and column masks cause a second call, which alone
   * counts.
   */
  RelNode choosePlan(PlannerAction action, RelNode hivePlan) {
    long start = System.nanoTime();
    planned = true;
    forgetPlan();
    thresholdNeeded = false;
    Runnable restore = Internals.snapshot(this);
    try {
      Optional<String> obstacle = Eligibility.afterPlanning(hivePlan);
      if (!obstacle.isPresent()) {
        return optimize(action, hivePlan);
      }
      standAside(obstacle.get());
    } catch (Planning.OutOfTimeException e) {
      standAside("Planning took longer than propolis.planning.max.millis.");
    } catch (HiveException
        | IOException
        | ParseException
        | RuntimeException
        | LinkageError
        | AssertionError
        | StackOverflowError e) {
      fallBack(e);
    } finally {
      restore.run();
      record.addPlanningMillis((System.nanoTime() - start) / 1_000_000);
    }
    return hivePlan;
  }

  private RelNode optimize(PlannerAction action, RelNode hivePlan)
      throws HiveException, IOException, ParseException {
    Planning planning = action.startPlanning(settings, hints, hivePlan, new MetastoreStatistics());
    if (historyObjects(planning)) {
      return hivePlan;
    }
    Optimizer optimizer = decide(action, planning);
    Set<String> names = action.blocks().names();
    names.addAll(cteNames);
    HintCheck.report(hints, names, hivePlan, record);
    thresholdNeeded = replacesThreshold && optimizer.leavesCteUndecided();
    if (!optimizer.changesPlan() || settings.mode() == Settings.Mode.SHADOW) {
      return hivePlan;
    }
    if (optimizer.addsWindows()) {
      // Hive 4.0.1 mixes up its two forms of decimals in and after a vectorized window.
      forRewrite.set(ConfVars.HIVE_VECTORIZATION_PTF_ENABLED, false);
    }
    for (Map.Entry<TemporaryTable, RelNode> producer : optimizer.producers().entrySet()) {
      try (ChangedSettings stage = new ChangedSettings(conf)) {
        stage.limitReducers(optimizer.bytesMoved(producer.getValue()));
        compileProducer(
            producer.getKey(),
            producer.getValue(),
            optimizer.planning().costs().estimator().of(producer.getValue()));
      }
    }
    RelNode plan = Workarounds.runnableCopy(optimizer.main());
    if (writesDirectory) {
      // Given a nested query, which a rewrite may add, Hive 4.0.1 writes the rows to the cache's
      // folder instead.
      forRewrite.set(ConfVars.HIVE_QUERY_RESULTS_CACHE_ENABLED, false);
    }
    bytesMoved = optimizer.bytesMoved(optimizer.main());
    rewritten = true;
    record.setRewritten(true);
    return plan;
  }

  /** Decides on the stored statistics, and again on a sample if much hangs on a guess. */
  private Optimizer decide(PlannerAction action, Planning stored) {
    Optimizer guessed = new Optimizer(stored, action.written());
    Sampling sampling = new Sampling(this, conf, guessed, ctx.getExplainConfig() != null);
    Optimizer chosen =
        sampling
            .take()
            .map(sampled -> action.startPlanning(settings, hints, stored.hivePlan(), sampled))
            .map(planning -> new Optimizer(planning, action.written()))
            .filter(unused -> sampling.isComplete())
            .orElse(guessed);
    chosen.report(record);
    sampling.report(record);
    if (history != null && (chosen.changesPlan() || sampling.wasTaken())) {
      history.expect(chosen.cost());
    }
    return chosen;
  }

  private boolean historyObjects(Planning planning) {
    if (!settings.usesHistory() || hints.forceAnything()) {
      return false;
    }
    history =
        new History(
            new HistoryFile(conf, StatementText.withoutLiterals(untouched)),
            record,
            planning.hiveSeconds());
    Optional<Decision> veto = history.veto();
    if (veto.isPresent()) {
      record.add(veto.get());
      thresholdNeeded = true;
    }
    return veto.isPresent();
  }

  private void compileProducer(TemporaryTable table, RelNode plan, Estimate estimate)
      throws HiveException, IOException, ParseException {
    ProducerAnalyzer analyzer = new ProducerAnalyzer(this, queryState, table, plan);
    analyzer.compile(ctx, prunedPartitions, estimate);
    TableUse use = new TableUse(table.name(), estimate.rows(), estimate.bytes());
    record.add(use);
    if (ctx.getExplainConfig() == null) {
      analyzer.guard(settings.maxTableBytes(), use, () -> Records.publishMeasured(record));
    }
    producers.add(table, plan, analyzer);
  }

  private void standAside(String reason) {
    forgetPlan();
    record.add(Decision.standAside(reason));
  }

  private void fallBack(Throwable error) {
    PROPOLIS_LOG.warn("Propolis failed; Hive's own plan runs", error);
    forgetPlan();
    failure = error;
    record.fallBack(ExceptionUtils.getRootCauseMessage(error));
  }

  private void forgetPlan() {
    forRewrite.close();
    record.clear();
    producers = new ProducerStages();
    history = null;
    rewritten = false;
    thresholdNeeded = true;
  }

  /** Hive swallows what the planner action throws, so this comes after it. */
  private void failIfAskedTo() throws SemanticException {
    if (failure instanceof BadSettingException) {
      throw new SemanticException(failure.getMessage());
    }
    if (failure != null && settings.strict()) {
      throw new SemanticException(
          "Propolis failed (propolis.strict): " + ExceptionUtils.getRootCauseMessage(failure),
          failure);
    }
  }

  private boolean answeredFromCache() {
    return getCacheUsage() != null
        && getCacheUsage().getStatus() == CacheUsage.CacheStatus.QUERY_USING_CACHE;
  }

  /**
   * Runs after Hive has listed the columns that are read, and before it decides whether to cache
   * the result.
   */
  @Override
  protected void compilePlan(ParseContext context) throws SemanticException {
    try (ChangedSettings stage = new ChangedSettings(conf)) {
      if (rewritten) {
        stage.limitReducers(bytesMoved);
      }
      super.compilePlan(context);
    }
    if (!producers.isEmpty()) {
      producers.mergeInputs(inputs);
      setColumnAccessInfo(producers.mergeColumns(getColumnAccessInfo()));
    }
  }

  /** A temporary table is found in the context, never in the metastore. */
  @Override
  protected Table getTableObjectByName(String name, boolean mustExist) throws HiveException {
    return ctx.getMaterializedTable(name) != null
            && name.startsWith(TemporaryRelTable.DATABASE + ".")
        ? null
        : super.getTableObjectByName(name, mustExist);
  }
}
