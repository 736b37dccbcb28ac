package dev.propolis.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveSemiJoin;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;

/** A semi join that Propolis adds, to keep only the rows whose key occurs elsewhere in the plan. */
public final class KeyFilter {
  /** Marks the join, since Propolis cannot add node classes. */
  private static final String KEY = "wanted_key";

  private KeyFilter() {}

  /** The rows whose value in {@code column} is among those of {@code source}. */
  public static RelNode of(RelNode rows, int column, RelNode source, int sourceColumn) {
    RelNode keys =
        Plans.project(
            source,
            Collections.singletonList(Plans.column(source, sourceColumn)),
            Collections.singletonList(KEY));
    ImmutableBitSet read = readColumns(rows);
    RelNode left = rows instanceof Project ? rows : Plans.project(rows, Plans.columns(rows, read));
    List<RexNode> row = Joins.joinedRow(left, keys);
    RexNode equal =
        Plans.rex(rows)
            .makeCall(SqlStdOperatorTable.EQUALS, row.get(read.indexOf(column)), Util.last(row));
    RelNode join =
        HiveSemiJoin.getSemiJoin(rows.getCluster(), rows.getTraitSet(), left, keys, equal);
    List<RexNode> outputs = new ArrayList<>();
    for (int i = 0; i < Plans.width(rows); i++) {
      outputs.add(read.get(i) ? row.get(read.indexOf(i)) : Plans.unread(rows, Plans.bigint(rows)));
    }
    return Plans.project(join, outputs, rows.getRowType().getFieldNames());
  }

  /** A scan declares columns that it does not read, and that a temporary table does not have. */
  private static ImmutableBitSet readColumns(RelNode rows) {
    if (rows instanceof Filter) {
      return readColumns(rows.getInput(0));
    }
    return rows instanceof HiveTableScan
        ? ImmutableBitSet.of(((HiveTableScan) rows).getNeededColIndxsFrmReloptHT())
        : ImmutableBitSet.range(Plans.width(rows));
  }

  /** Whether the node gives the keys of such a join. */
  public static boolean isKeys(RelNode node) {
    return node instanceof Project
        && Plans.width(node) == 1
        && node.getRowType().getFieldList().get(0).getName().equals(KEY);
  }
}
