package dev.propolis.cost;

import dev.propolis.plan.Exprs;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** What is expected of one column's values. */
public final class ColumnEstimate {
  private final double distinct;
  private final double nullShare;
  private final double min;
  private final double max;
  private final double bytes;
  private final Object source;
  private final double sourceRows;

  /** The distinct values before any filter or join. */
  private final double domain;

  /**
   * Describes a column.
   *
   * @param min the least value, or NaN, and likewise {@code max}
   * @param source equal for the columns of one table, which have at most {@code sourceRows}
   *     combinations; null where the values are computed and {@code distinct} is only a bound
   */
  public ColumnEstimate(
      double distinct,
      double nullShare,
      double min,
      double max,
      double bytes,
      Object source,
      double sourceRows) {
    this(distinct, nullShare, min, max, bytes, source, sourceRows, distinct);
  }

  private ColumnEstimate(double distinct, double nullShare, double min, double max, double bytes, Object source, double sourceRows, double domain) {
    this.domain = domain;
    this.distinct = Math.max(1, distinct);
    this.nullShare = Math.max(0, Math.min(1, nullShare));
    this.min = min;
    this.max = max;
    this.bytes = bytes;
    this.source = source;
    this.sourceRows = Math.max(1, sourceRows);
  }

  /** A column of which only the type, and a bound on its distinct values, are known. */
  public static ColumnEstimate computed(RelDataType type, double distinct) {
    return new ColumnEstimate(
        distinct, 0, Double.NaN, Double.NaN, typicalBytes(type), null, distinct);
  }

  /** A guess at the bytes of a value. */
  public static double typicalBytes(RelDataType type) {
    if (SqlTypeUtil.isCharacter(type)) {
      return Math.max(1, Math.min(type.getPrecision(), 24));
    }
    return Exprs.isScalar(type) ? 8 : 100;
  }

  public double distinct() {
    return distinct;
  }

  public double nullShare() {
    return nullShare;
  }

  public double min() {
    return min;
  }

  public double max() {
    return max;
  }

  public double bytes() {
    return bytes;
  }

  public boolean hasRange() {
    return max >= min;
  }

  double domain() { return domain; }

 Object source() {
    return source;
  }

  double sourceRows() {
    return sourceRows;
  }

  ColumnEstimate withDistinct(double count) {
    return new ColumnEstimate(count, nullShare, min, max, bytes, source, sourceRows, domain);
  }

  ColumnEstimate withNullShare(double share) {
    return new ColumnEstimate(distinct, share, min, max, bytes, source, sourceRows, domain);
  }

  ColumnEstimate withRange(double low, double high) {
    return new ColumnEstimate(distinct, nullShare, low, high, bytes, source, sourceRows, domain);
  }

  ColumnEstimate withBytes(double width) {
    return new ColumnEstimate(distinct, nullShare, min, max, width, source, sourceRows, domain);
  }

  /** The column after a random {@code share} of {@code rows} rows is kept. */
  ColumnEstimate thinned(double rows, double share) {
    double miss = 1 - Math.min(1, share);
    double values = distinct * (1 - Math.pow(miss, Math.max(1, rows / distinct)));
    double sources = sourceRows * (1 - Math.pow(miss, Math.max(1, rows / sourceRows)));
    return new ColumnEstimate(values, nullShare, min, max, bytes, source, sources, domain);
  }
}
