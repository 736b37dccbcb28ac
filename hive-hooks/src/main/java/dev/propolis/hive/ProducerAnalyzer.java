package dev.propolis.hive;

import static java.util.stream.Collectors.toList;

import dev.propolis.cost.Estimate;
import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import dev.propolis.report.TableUse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.tools.Frameworks;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.QueryState;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.CalcitePlanner;
import org.apache.hadoop.hive.ql.parse.ColumnAccessInfo;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.apache.hadoop.hive.ql.parse.ParseUtils;
import org.apache.hadoop.hive.ql.parse.PrunedPartitionList;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.ColStatistics;
import org.apache.hadoop.hive.ql.plan.HiveOperation;
import org.apache.hadoop.hive.ql.plan.Statistics;
import org.apache.hadoop.hive.ql.plan.mapper.PlanMapper;
import org.apache.hadoop.hive.ql.plan.mapper.StatsSource;
import org.apache.hadoop.hive.ql.session.LineageState;
import org.apache.hadoop.hive.ql.stats.StatsUtils;

/**
 * Compiles one finished plan into the tasks that write it under the statement's scratch space. It
 * analyzes a stub statement whose query is swapped for the plan. It must be a CalcitePlanner: the
 * plain analyzer would apply rewrites to the converted plan that Calcite has already done.
 */
final class ProducerAnalyzer extends CalcitePlanner {
  /**
   * Merging small files would add a stage, and the results cache would take the rows to its own
   * folder.
   */
  private static final List<ConfVars> SWITCHED_OFF =
      Arrays.asList(
          ConfVars.HIVE_MERGE_MAPFILES,
          ConfVars.HIVE_MERGE_MAPRED_FILES,
          ConfVars.HIVE_MERGE_TEZ_FILES,
          ConfVars.HIVE_QUERY_RESULTS_CACHE_ENABLED);

  /** Room for our estimate to be too low, since a map join of too many rows runs out of memory. */
  private static final double MARGIN = 2;

  private final PropolisAnalyzer parent;
  private final TemporaryTable table;
  private final RelNode plan;
  private Path location;
  private StorageFormat format;

  ProducerAnalyzer(PropolisAnalyzer parent, QueryState state, TemporaryTable table, RelNode plan)
      throws SemanticException {
    super(state);
    this.parent = parent;
    this.table = table;
    this.plan = plan;
  }

  /**
   * Builds the tasks, and registers the table with the context so that its readers can be compiled.
   */
  void compile(Context context, Map<String, PrunedPartitionList> partitions, Estimate estimate)
      throws HiveException, IOException, ParseException {
    location = new Path(context.getMRTmpPath(), table.name());
    format = StorageFormat.forPlan(plan);
    initCtx(context);
    init(false);
    prunedPartitions.putAll(partitions);
    analyzeApart(
        ParseUtils.parse(
            "INSERT OVERWRITE DIRECTORY '"
                + escapeSQLString(location.toString())
                + "' "
                + format.clause()
                + " SELECT 1",
            null));

    requireDestination();

    // Hive derives types again from the converted plan. Inlined consumers would see those, so these
    // do too.
    List<FieldSchema> columns = new ArrayList<>();
    for (int i = 0; i < resultSchema.size(); i++) {
      columns.add(new FieldSchema(columnName(i), resultSchema.get(i).getType(), null));
    }
    if (format == StorageFormat.ORC
        && !columns.stream().map(FieldSchema::getType).allMatch(TemporaryTable::fitsOrc)) {
      throw new IllegalStateException(
          "Hive gave " + table.name() + " types that ORC could damage: " + columns);
    }
    Table stored = TemporaryRelTable.metadata(table);
    stored.setFields(columns);
    stored.setDataLocation(location);
    stored.setTemporary(true);
    stored.setMaterializedTable(true);
    format.applyTo(stored);
    // The move replaces the table's own folder, so it is the one around it that is kept private.
    FileSystem files = location.getFileSystem(conf);
    files.mkdirs(location);
    files.setPermission(location.getParent(), new FsPermission("700"));
    context.addMaterializedTable(
        stored.getFullyQualifiedName(), stored, statistics(columns, estimate));
    // MapReduce would measure the still empty folder now, remember that, and later read no rows.
    context.addCS(
        location.toString(),
        new ContentSummary.Builder()
            .length((long) estimate.bytes() + 1)
            .fileCount(1)
            .directoryCount(1)
            .build());
  }

  /** Puts the compiled tasks between two that enforce the size limit and measure the table. */
  void guard(double maxBytes, TableUse use, Runnable report) {
    rootTasks = new SizeGuard(conf, location, format, maxBytes, use).around(rootTasks, report);
  }

  private void analyzeApart(ASTNode stub) throws SemanticException {
    HiveOperation operation = queryState.getHiveOperation();
    PlanMapper mapper = ctx.getPlanMapper();
    LineageState lineage = queryState.getLineageState();
    try (ChangedSettings settings = new ChangedSettings(conf)) {
      SWITCHED_OFF.forEach(setting -> settings.set(setting, false));
      // Equal operators of two plans in one mapper are an "equivalence mapping violation".
      ctx.setPlanMapper(new PlanMapper());
      queryState.setLineageState(new LineageState());
      analyzeInternal(stub);
    } finally {

      ctx.setPlanMapper(mapper);
      ctx.setCboSucceeded(false);
      queryState.setLineageState(lineage);
      queryState.setCommandType(operation);
    }
  }

  String sql() {
    List<RexNode> columns = Plans.columns(plan);
    List<String> names =
        IntStream.range(0, columns.size()).mapToObj(this::columnName).collect(toList());
    String query = getOptimizedSql(Plans.project(plan, columns, names));
    return "CREATE TEMPORARY TABLE `"
        + TemporaryRelTable.DATABASE
        + "`.`"
        + table.name()
        + "` AS\n"
        + query
        + ";\n";
  }

  /** Rows that went anywhere else would leave the consumers an empty table, and no error. */
  private void requireDestination() {
    String target = getParseContext().getLoadFileWork().get(0).getTargetDir().toUri().getPath();
    if (!target.equals(location.toUri().getPath())) {
      throw new IllegalStateException("Hive would write " + table.name() + " to " + target);
    }
  }

  private String columnName(int position) {
    return table.stored().isEmpty()
        ? "present"
        : table.rowType().getFieldNames().get(table.stored().nth(position));
  }

  /**
   * On Tez, Hive's estimate for the sink, unless it is far above ours: one more grouping key or a
   * union can multiply it, and the consumers would lose their map joins. MapReduce makes none.
   */
  private Statistics statistics(List<FieldSchema> columns, Estimate estimate) {
    Operator<?> sink = getSinkOp();
    Statistics own = sink.getStatistics();
    long rows =
        Math.round(
            own == null
                ? estimate.rows()
                : Math.max(1, Math.min((double) own.getNumRows(), MARGIN * estimate.rows())));
    List<ColStatistics> perColumn = new ArrayList<>();
    List<String> sinkInputs = sink.getParentOperators().get(0).getSchema().getColumnNames();
    for (int i = 0; i < columns.size(); i++) {
      ColStatistics hives =
          own == null || own.getColumnStats() == null
              ? null
              : own.getColumnStatisticsFromColName(sinkInputs.get(i));
      ColStatistics column =
          hives != null
              ? hives.clone()
              : TemporaryRelTable.statistics(
                  "", columns.get(i).getType(), estimate.column(i), (double) rows);
      if (hives != null) {
        column.setCountDistint(
            Math.min(
                rows,
                Math.max(hives.getCountDistint(), Math.round(estimate.column(i).distinct()))));
        column.setNumNulls(
            Math.round((double) hives.getNumNulls() * rows / Math.max(1, own.getNumRows())));
      }
      column.setColumnName(columns.get(i).getName());
      perColumn.add(column);
    }
    Statistics statistics =
        new Statistics(
            rows, Math.max(1, StatsUtils.getDataSizeFromColumnStats(rows, perColumn)), 0, 0);
    statistics.setColumnStats(perColumn);
    statistics.setColumnStatsState(Statistics.State.COMPLETE);
    return statistics;
  }

  @Override
  protected Table getTableObjectByName(String name, boolean mustExist) throws HiveException {
    return parent.getTableObjectByName(name, mustExist);
  }

  @Override
  protected Frameworks.PlannerAction<RelNode> createPlannerAction(
      Map<String, PrunedPartitionList> partitions,
      StatsSource statistics,
      ColumnAccessInfo access) {
    return (cluster, schema, root) -> {
      resultSchema = new ArrayList<>();
      for (int i = 0; i < Plans.width(plan); i++) {
        resultSchema.add(new FieldSchema(columnName(i), "", null));
      }
      return Workarounds.runnableCopy(plan);
    };
  }
}
