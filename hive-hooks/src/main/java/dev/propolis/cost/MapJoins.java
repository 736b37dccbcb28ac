package dev.propolis.cost;

import java.util.IdentityHashMap;
import java.util.stream.DoubleStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.ql.util.JavaDataModel;

/** Which joins Hive will turn into map joins, and which input of each it will hash. */
final class MapJoins {
  /** Measured: a row of a hash table takes about this much beside its values. */
  private static final double HASH_ENTRY_BYTES = 60;

  private final Estimator estimator;
  private final CostProfile profile;
  private final IdentityHashMap<RelNode, Double> cumulativeRows = new IdentityHashMap<>();

  MapJoins(Estimator estimator, CostProfile profile) {
    this.estimator = estimator;
    this.profile = profile;
  }

  /** The input that a map join would stream, or -1 if both inputs must be shuffled. */
  int streamedInput(Join join) {
    JoinRelType type = join.getJoinType();
    double left = hashBytes(estimator.of(join.getLeft()));
    double right = hashBytes(hashed(join, 1));
    // If both fit, Tez streams the input that has come the longer way, whatever is left of it.
    boolean byWay =
        profile.sharesWork()
            && Math.max(hivesBytes(join.getLeft()), hivesBytes(join.getRight()))
                <= profile.mapJoinBytes();
    boolean leftIsLess =
        byWay ? rowsOnTheWay(join.getLeft()) < rowsOnTheWay(join.getRight()) : left < right;
    boolean hashLeft = type == JoinRelType.RIGHT || (type == JoinRelType.INNER && leftIsLess);
    if (type == JoinRelType.FULL || (hashLeft ? left : right) > profile.mapJoinBytes()) {
      return -1;
    }
    return hashLeft ? 1 : 0;
  }

  /**
   * Hive's cumulative cardinality: a node's rows, and those of all before it on its longest way.
   */
  private double rowsOnTheWay(RelNode node) {
    Double rows = cumulativeRows.get(node);
    if (rows == null) {
      DoubleStream inputs = node.getInputs().stream().mapToDouble(this::rowsOnTheWay);
      rows =
          estimator.of(node).rows()
              + (node instanceof Join ? inputs.max().orElse(0) : inputs.sum());
      cumulativeRows.put(node, rows);
    }
    return rows;
  }

  /** Hive drops the duplicates of a semi join's input before it sends them. */
  Estimate hashed(Join join, int input) {
    Estimate rows = estimator.of(join.getInput(input));
    return join.getJoinType().projectsRight()
        ? rows
        : new Estimate(
            rows.combinations(ImmutableBitSet.range(rows.columns().size())), rows.columns());
  }

  boolean fitsHashTable(double rows, double rowBytes) {
    return hashBytes(rows, rowBytes) <= profile.mapJoinBytes();
  }

  private static double hashBytes(Estimate rows) {
    return hashBytes(rows.rows(), rows.rowBytes());
  }

  private static double hashBytes(double rows, double rowBytes) {
    return rows * (rowBytes + HASH_ENTRY_BYTES);
  }

  /** Hive counts values as the Java objects that would hold them. */
  private double hivesBytes(RelNode node) {
    Estimate rows = estimator.of(node);
    double objects = 0;
    for (RelDataTypeField field : node.getRowType().getFieldList()) {
      if (SqlTypeUtil.isDecimal(field.getType())) {
        objects += JavaDataModel.get().lengthOfDecimal();
      } else if (SqlTypeUtil.isCharacter(field.getType())) {
        objects += JavaDataModel.get().lengthForStringOfLength(0);
      }
    }
    return Math.max(hashBytes(rows), rows.rows() * (rows.rowBytes() + objects));
  }
}
