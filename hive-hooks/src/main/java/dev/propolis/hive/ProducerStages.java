package dev.propolis.hive;

import static java.util.stream.Collectors.joining;

import dev.propolis.plan.TemporaryTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.hooks.Entity;
import org.apache.hadoop.hive.ql.hooks.ReadEntity;
import org.apache.hadoop.hive.ql.parse.ColumnAccessInfo;
import org.apache.hadoop.hive.ql.plan.PlanUtils;

/** The compiled producers of one statement, and how they become part of it. */
final class ProducerStages {
  private final Map<TemporaryTable, ProducerAnalyzer> analyzers = new LinkedHashMap<>();
  private final Map<TemporaryTable, RelNode> plans = new LinkedHashMap<>();

  /** Producers must come after those that they read. */
  void add(TemporaryTable table, RelNode plan, ProducerAnalyzer analyzer) {
    analyzers.put(table, analyzer);
    plans.put(table, plan);
  }

  boolean isEmpty() {
    return analyzers.isEmpty();
  }

  /** Locks, the ACID snapshot, authorization and the results cache all follow from the inputs. */
  void mergeInputs(Set<ReadEntity> inputs) {
    for (ProducerAnalyzer analyzer : analyzers.values()) {
      for (ReadEntity input : analyzer.getInputs()) {
        // Only the statement's own entity knows whether a table was reached through a view.
        if (input.getType() == Entity.Type.PARTITION || !inputs.contains(input)) {
          PlanUtils.addInput(inputs, input);
        }
      }
    }

    inputs.removeIf(input ->
        input.getTable() != null
            && TemporaryRelTable.DATABASE.equals(input.getTable().getDbName()));
  }

  /**
   * The columns that the statement and its producers read, without those of the temporary tables.
   */
  ColumnAccessInfo mergeColumns(ColumnAccessInfo own) {
    ColumnAccessInfo merged = new ColumnAccessInfo();
    Stream.concat(
            Stream.of(own), analyzers.values().stream().map(ProducerAnalyzer::getColumnAccessInfo))
        .filter(Objects::nonNull)
        .forEach(access -> {
          Map<String, List<String>> direct = access.getTableToColumnAccessMap();
          access
              .getTableToColumnAllAccessMap()
              .forEach((table, columns) -> copy(table, columns, direct, merged));
        });
    return merged;
  }

  private static void copy(
      String table,
      List<String> columns,
      Map<String, List<String>> direct,
      ColumnAccessInfo target) {
    if (table.startsWith(TemporaryRelTable.DATABASE + "@")) {
      return;
    }
    for (String column : columns) {
      if (direct.getOrDefault(table, Collections.emptyList()).contains(column)) {
        target.add(table, column);
      } else {
        target.addIndirect(table, column);
      }
    }
  }

  /** Makes each task wait for the tables that it reads, and returns those that wait for none. */
  List<Task<?>> link(List<Task<?>> mainRoots) {
    Map<TemporaryTable, List<Task<?>>> leaves = new LinkedHashMap<>();
    analyzers.forEach(
        (table, analyzer) -> leaves.put(table, Task.findLeafs(analyzer.getRootTasks())));
    List<Task<?>> roots = new ArrayList<>();
    Set<TemporaryTable> awaited = new HashSet<>();
    analyzers.forEach((table, analyzer) -> {
      Set<TemporaryTable> sources = TemporaryTable.readBy(plans.get(table));
      sources.forEach(source -> precede(leaves.get(source), analyzer.getRootTasks()));
      awaited.addAll(sources);
      if (sources.isEmpty()) {
        roots.addAll(analyzer.getRootTasks());
      }
    });
    leaves.keySet().removeAll(awaited);
    leaves.values().forEach(last -> precede(last, mainRoots));
    return roots;
  }

  private static void precede(List<Task<?>> first, List<Task<?>> then) {
    first.forEach(task -> then.forEach(task::addDependentTask));
  }

  /** The producers' plans, for EXPLAIN CBO. */
  String plans() {
    StringBuilder text = new StringBuilder();
    plans.forEach((table, plan) ->
        text.append("\nTemporary table ")
            .append(table.name())
            .append(":\n")
            .append(RelOptUtil.toString(plan)));
    return text.toString();
  }

  /** The producers as statements, for the optimized query that EXPLAIN shows. */
  String sql() {
    return analyzers.values().stream().map(ProducerAnalyzer::sql).collect(joining());
  }
}
