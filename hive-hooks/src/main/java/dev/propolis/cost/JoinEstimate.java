package dev.propolis.cost;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** Estimates a join. The side with fewer keys is taken to find all of them on the other side. */
final class JoinEstimate {
  /** Below this share of a table's key range, the keys that are joined count as a narrow run. */
  private static final double NARROW_RUN = 0.25;

  /** A key is sparse if it has less than this share of the values in its range. */
  private static final double SPARSE = 0.25;

  /** A key with this many values for each row is taken to be unique, since counts are rough. */
  private static final double UNIQUE = 0.8;

  private final Join join;
  private final Estimate left;
  private final Estimate right;
  private final List<ColumnEstimate> leftKeys = new ArrayList<>();
  private final List<ColumnEstimate> rightKeys = new ArrayList<>();
  private final List<RexNode> residual = new ArrayList<>();
  private final double leftDistinct;
  private final double rightDistinct;
  private final double overlap;

  JoinEstimate(Join join, Estimate left, Estimate right) {
    this.join = join;
    this.left = left;
    this.right = right;
    RelOptUtil.conjunctions(join.getCondition()).forEach(this::classify);
    leftDistinct =
        new Estimate(left.rows(), leftKeys).combinations(ImmutableBitSet.range(leftKeys.size()));
    rightDistinct =
        new Estimate(right.rows(), rightKeys).combinations(ImmutableBitSet.range(rightKeys.size()));
    overlap =
        leftKeys.size() == 1
            ? Math.min(
                sparseOverlap(leftKeys.get(0), rightKeys.get(0)),
                sparseOverlap(rightKeys.get(0), leftKeys.get(0)))
            : leftDistinct > rightDistinct
                ? overlap(rightKeys, leftKeys)
                : overlap(leftKeys, rightKeys);
  }

  /**
   * The side with fewer combinations cannot find them all if one of its keys has more values than
   * its partner.
   */
  private static double overlap(List<ColumnEstimate> fewer, List<ColumnEstimate> more) {
    return IntStream.range(0, fewer.size())
        .mapToDouble(key -> Math.min(1, more.get(key).distinct() / fewer.get(key).distinct()))
        .min()
        .orElse(1);
  }

  /**
   * A key that skips most of its partner's values, as weekly dates do, also skips most of those
   * that a filter has left.
   */
  private static double sparseOverlap(ColumnEstimate key, ColumnEstimate partner) {
    double spanned = key.hasRange() ? Math.min(partner.domain(), key.max() - key.min() + 1) : 0;
    return key.domain() < SPARSE * spanned
        ? Math.min(1, Math.max(key.domain(), partner.distinct()) / spanned)
        : 1;
  }

  private void classify(RexNode conjunct) {
    int leftWidth = left.columns().size();
    if (conjunct.isA(SqlKind.EQUALS) || conjunct.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
      for (int side = 0; side < 2; side++) {
        RexNode first = Exprs.parts(conjunct).get(side);
        RexNode second = Exprs.parts(conjunct).get(1 - side);
        int end = Exprs.columns(first).length();
        if (end > 0 && end <= leftWidth && Exprs.columns(second).nextSetBit(0) >= leftWidth) {
          leftKeys.add(Estimator.expression(left, first));
          rightKeys.add(Estimator.expression(right, RexUtil.shift(second, -leftWidth)));
          return;
        }
      }
    }
    residual.add(conjunct);
  }

  /** The pairs of rows whose keys are equal. */
  double pairs() {
    return overlap * left.rows() * right.rows() / Math.max(leftDistinct, rightDistinct);
  }

  /** The share of one input's rows whose keys have a partner. */
  double matchedShare(int input) {
    return overlap
        * Math.min(1, input == 0 ? rightDistinct / leftDistinct : leftDistinct / rightDistinct);
  }

  /**
   * A guess at how many rows of an input arrive with the same key in a row. Keys that are a narrow
   * run of their partner's count time, in which tables are loaded, though not strictly.
   */
  double runLength(int input) {
    List<ColumnEstimate> keys = input == 0 ? leftKeys : rightKeys;
    List<ColumnEstimate> partners = input == 0 ? rightKeys : leftKeys;
    // One far key, as for "unknown", widens a range but adds no values.
    return keys.size() == 1
            && rangeShare(partners.get(0), keys.get(0)) < NARROW_RUN
            && keys.get(0).domain() < NARROW_RUN * partners.get(0).domain()
        ? Math.sqrt((input == 0 ? left : right).rows() / keys.get(0).distinct())
        : 1;
  }

  List<RexNode> residual() {
    return residual;
  }

  Estimate result() {
    List<ColumnEstimate> columns = matched(0);
    columns.addAll(matched(1));
    Estimate inner = new Estimate(pairs(), columns);
    inner = Sample.tested(inner, leftKeys, matchedShare(0));
    inner = Sample.tested(inner, rightKeys, matchedShare(1));
    for (RexNode conjunct : residual) {
      inner = Selectivity.filter(inner, conjunct);
    }
    double leftShare = Math.min(matchedShare(0), inner.rows() / left.rows());
    JoinRelType type = join.getJoinType();
    if (type == JoinRelType.INNER) {
      return inner;
    }
    if (type == JoinRelType.SEMI) {
      return new Estimate(
          left.rows() * leftShare, inner.columns().subList(0, left.columns().size()));
    }
    if (type == JoinRelType.ANTI) {
      // Containment would leave nothing, but nobody writes an anti join to get nothing.
      return left.thinned(Math.max(0.2, 1 - leftShare));
    }
    double rightShare = Math.min(matchedShare(1), inner.rows() / right.rows());
    double loneLeft = type.generatesNullsOnRight() ? left.rows() * (1 - leftShare) : 0;
    double loneRight = type.generatesNullsOnLeft() ? right.rows() * (1 - rightShare) : 0;
    double rows = inner.rows() + loneLeft + loneRight;
    List<ColumnEstimate> padded = padded(left, loneRight / rows);
    padded.addAll(padded(right, loneLeft / rows));
    return new Estimate(rows, padded);
  }

  private static List<ColumnEstimate> padded(Estimate side, double nullShare) {
    return side.columns().stream()
        .map(c -> c.withNullShare(Math.max(c.nullShare(), nullShare)))
        .collect(toList());
  }

  private List<ColumnEstimate> matched(int input) {
    Estimate side = input == 0 ? left : right;
    List<ColumnEstimate> keys = input == 0 ? leftKeys : rightKeys;
    List<ColumnEstimate> partners = input == 0 ? rightKeys : leftKeys;
    double run = keys.size() == 1 ? rangeShare(keys.get(0), partners.get(0)) : 1;
    boolean unique = (input == 0 ? leftDistinct : rightDistinct) > UNIQUE * side.rows();
    List<ColumnEstimate> columns = new ArrayList<>();
    for (ColumnEstimate column : side.columns()) {
      ColumnEstimate kept = column.thinned(side.rows(), matchedShare(input));
      int key = keys.indexOf(column);
      if (key >= 0) {
        kept = kept.withDistinct(Math.min(column.distinct(), partners.get(key).distinct()));
      } else if (run < NARROW_RUN && column.domain() * run >= 2) {
        // Surrogate keys are given out in order, so a run of them spans few of a column's values.
        kept = kept.withinRun(run);
      }
      columns.add(unique ? Sample.derived(kept, partners) : kept);
    }
    return columns;
  }

  private static double rangeShare(ColumnEstimate key, ColumnEstimate partner) {
    boolean known = key.hasRange() && partner.hasRange();
    return known ? (partner.max() - partner.min() + 1) / (key.max() - key.min() + 1) : 1;
  }
}
