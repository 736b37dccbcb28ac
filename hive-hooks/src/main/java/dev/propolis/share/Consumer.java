package dev.propolis.share;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** One reference to a candidate, and what Hive's pushdown shows that it needs. */
final class Consumer {
  private final int number;
  private final RelNode original;
  private final List<List<RexNode>> filters = new ArrayList<>();
  private ImmutableBitSet columns = ImmutableBitSet.of();
  private double limit = Double.POSITIVE_INFINITY;

  Consumer(int number, RelNode original) {
    this.number = number;
    this.original = original;
  }

  /** Notes a scan of the placeholder. Hive may make several of one, or remove it. */
  void reads(Iterable<Integer> scanned, List<RexNode> conjuncts) {
    columns = columns.union(ImmutableBitSet.of(scanned));
    filters.add(conjuncts);
  }

  void readsAtMost(double rows) {
    limit = rows;
  }

  /** Its place among the candidate's references, from 1. */
  int number() {
    return number;
  }

  RelNode original() {
    return original;
  }

  ImmutableBitSet columns() {
    return columns;
  }

  /** The conjuncts above each of its scans. */
  List<List<RexNode>> filters() {
    return filters;
  }

  double limit() {
    return limit;
  }

  /** From 0 to 1: how alike are the columns that two consumers read, and those that they test. */
  double similarity(Consumer other) {
    return (jaccard(columns, other.columns) + jaccard(testedColumns(), other.testedColumns())) / 2;
  }

  private ImmutableBitSet testedColumns() {
    return Exprs.columns(
        filters.stream()
            .flatMap(List::stream)
            .filter(c -> !c.isA(SqlKind.IS_NOT_NULL))
            .collect(toList()));
  }

  private static double jaccard(ImmutableBitSet a, ImmutableBitSet b) {
    return a.equals(b) ? 1 : (double) a.intersect(b).cardinality() / a.union(b).cardinality();
  }
}
