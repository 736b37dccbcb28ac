package dev.propolis.share;

import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import java.util.Collections;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;

/** The logical plan that fills a temporary table. */
public final class Producer {
  private final TemporaryTable table;
  private final RelNode rows;
  private final RelNode plan;

  /** {@code rows} has every column that the table declares. */
  Producer(TemporaryTable table, RelNode rows) {
    this.table = table;
    this.rows = rows;
    this.plan = storedColumns(rows, table.stored());
  }

  static RelNode storedColumns(RelNode rows, ImmutableBitSet stored) {
    // Readers that only count rows need no column, but a table must have one.
    return Plans.project(
        rows,
        stored.isEmpty()
            ? Collections.singletonList(Plans.rex(rows).makeLiteral(true))
            : Plans.columns(rows, stored));
  }

  public TemporaryTable table() {
    return table;
  }

  public RelNode plan() {
    return plan;
  }

  RelNode rows() {
    return rows;
  }
}
