package dev.propolis.hive;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.QueryState;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.SelectOperator;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.optimizer.lineage.LineageCtx;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.CalcitePlanner;
import org.apache.hadoop.hive.ql.parse.ParseContext;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.apache.hadoop.hive.ql.parse.ParseUtils;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.HiveOperation;

/**
 * Gives a rewritten statement the column lineage of Hive's own plan. Lineage is read off the
 * operators, where it would end at a temporary table or name a rewrite's expressions. So Hive's
 * operators are built too, and never run.
 */
final class LineageAnalyzer extends CalcitePlanner {
  private LineageAnalyzer(QueryState state) throws SemanticException {
    super(state);
  }

  /** Whether a hook has made Hive record lineage for these operators. */
  static boolean isRecorded(QueryState state, Set<Operator<?>> operators) {
    LineageCtx.Index index = state.getLineageState().getIndex();
    return sinks(operators).stream().anyMatch(sink -> index.getDependencies(sink) != null);
  }

  /**
   * {@code statement} is a copy from before analysis, and {@code operators} are those that will
   * run.
   */
  static void restore(
      QueryState state, Context context, ASTNode statement, Set<Operator<?>> operators)
      throws SemanticException {
    QueryState apart = new QueryState.Builder().withHiveConf(state.getConf()).build();
    apart.getConf().setBoolVar(ConfVars.HIVE_QUERY_RESULTS_CACHE_ENABLED, false);
    apart.setTxnManager(state.getTxnManager());
    apart.setCommandType(HiveOperation.operationForToken(statement.getType()));
    Context scratch = new Context(apart.getConf());
    context.addSubContext(scratch);
    scratch.setCmd(context.getCmd());
    scratch.setHiveTxnManager(context.getHiveTxnManager());
    scratch.setStatsSource(context.getStatsSource());
    try {
      // Row filters and masks are written into the tokens, which must be fresh.
      ParseUtils.parse(context.getCmd(), scratch);
    } catch (ParseException e) {
      throw new SemanticException(e);
    }
    LineageAnalyzer hives = new LineageAnalyzer(apart);
    hives.analyze(statement, scratch);
    copy(
        apart.getLineageState().getIndex(),
        sinks(hives.opParseCtx.keySet()),
        state.getLineageState().getIndex(),
        sinks(operators));
  }

  /** Hooks look at the last projection of each branch, and at the columns of each sink. */
  private static void copy(
      LineageCtx.Index from,
      List<Operator<?>> fromSinks,
      LineageCtx.Index to,
      List<Operator<?>> toSinks) {
    if (fromSinks.size() != toSinks.size()) {
      throw new IllegalStateException("The rewritten plan does not write where Hive's does");
    }
    to.clear();
    to.getFinalSelectOps().putAll(from.getFinalSelectOps());
    for (Pair<SelectOperator, Table> last : from.getFinalSelectOps().values()) {
      SelectOperator select = last.getLeft();
      Optional.ofNullable(from.getDependencies(select))
          .orElse(Collections.emptyMap())
          .forEach((column, origin) -> to.putDependency(select, column, origin));
      Optional.ofNullable(from.getPredicates(select))
          .orElse(Collections.emptySet())
          .forEach(predicate -> to.addPredicate(select, predicate));
    }
    for (int sink = 0; sink < toSinks.size(); sink++) {
      Iterator<ColumnInfo> columns = toSinks.get(sink).getSchema().getSignature().iterator();
      for (ColumnInfo column : fromSinks.get(sink).getSchema().getSignature()) {
        to.putDependency(
            toSinks.get(sink), columns.next(), from.getDependency(fromSinks.get(sink), column));
      }
    }
  }

  private static List<Operator<?>> sinks(Set<Operator<?>> operators) {
    return operators.stream().filter(FileSinkOperator.class::isInstance).collect(toList());
  }

  @Override
  protected void compilePlan(ParseContext context) {
    // Lineage is complete before tasks are made.
  }
}
