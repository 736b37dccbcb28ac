package dev.propolis.cost;

import dev.propolis.plan.Exprs;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * What is expected of one column's values. It never changes; each {@code with} method makes a copy.
 */
public final class ColumnEstimate {
  /**
   * A guess: a value with up to this many rows names one record, such as an order with its lines.
   */
  public static final double RECORD_ROWS = 20;

  private final Object source;

  /** The distinct values before any filter or join. */
  private final double domain;

  /** The rows of its table that share a value, before any filter or join. */
  private double rowsPerValue;

  private double distinct;
  private double nullShare;
  private double min = Double.NaN;
  private double max = Double.NaN;

  /** The values lie this close together, somewhere in the range. */
  private double widest = Double.POSITIVE_INFINITY;

  private double bytes;
  private double sourceRows;
  private Histogram histogram = Histogram.NONE;

  /** Null where neither the values nor what determines them were sampled. */
  private Sample sample;

  /** The sample's columns from which each value follows; none if that is not known. */
  private ImmutableBitSet determinants = ImmutableBitSet.of();

  private int sampledColumn = -1;
  private double commonestInSample;

  /**
   * Describes a column without NULLs, whose range is not known.
   *
   * @param source equal for the columns of one table, which have at most {@code sourceRows}
   *     combinations; null where the values are computed and {@code distinct} is only a bound
   */
  public ColumnEstimate(double distinct, double bytes, Object source, double sourceRows) {
    this.domain = distinct;
    this.distinct = Math.max(1, distinct);
    this.bytes = bytes;
    this.source = source;
    this.sourceRows = Math.max(1, sourceRows);
    this.rowsPerValue = Math.max(1, this.sourceRows / this.distinct);
  }

  /** A column of which only the type, and a bound on its distinct values, are known. */
  public static ColumnEstimate computed(RelDataType type, double distinct) {
    return new ColumnEstimate(distinct, typicalBytes(type), null, distinct);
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

  public double bytes() {
    return bytes;
  }

  double min() {
    return min;
  }

  double max() {
    return max;
  }

  /** The distance between the least and the greatest value that are left. */
  double span() {
    return Math.min(widest, max - min);
  }

  /** The column if its values come from a share of its range, of which the place is not known. */
  ColumnEstimate withinRun(double share) {
    ColumnEstimate copy = withDistinct(Math.min(distinct, domain * share));
    copy.widest = hasRange() ? Math.min(widest, (max - min) * share) : widest;
    return copy;
  }

  boolean hasRange() {
    return max >= min;
  }

  Histogram histogram() {
    return histogram;
  }

  double domain() {
    return domain;
  }

  double rowsPerValue() {
    return rowsPerValue;
  }

  /** Whether a few rows share each value, as the lines of an order do. */
  boolean namesARecord() {
    return rowsPerValue >= 2 && rowsPerValue <= RECORD_ROWS;
  }

  Object source() {
    return source;
  }

  double sourceRows() {
    return sourceRows;
  }

  /** The share of the rows that hold the commonest value, NULL included, as far as is known. */
  double commonestShare() {
    return Math.max(
        Math.max(nullShare, commonestInSample), (1 - nullShare) * histogram.commonestShare());
  }

  Sample sample() {
    return sample;
  }

  int sampledColumn() {
    return sampledColumn;
  }

  boolean isSampled() {
    return sampledColumn >= 0;
  }

  ImmutableBitSet determinants() {
    return determinants;
  }

  ColumnEstimate determinedBy(Sample rows, ImmutableBitSet tableColumns) {
    ColumnEstimate copy = withSample(rows);
    copy.determinants = tableColumns;
    return copy;
  }

  /** The column among rows that its sample does not stand for. */
  ColumnEstimate undetermined() {
    return determinedBy(sample, ImmutableBitSet.of());
  }

  /** The column where its values are no longer as frequent as in its sample. */
  ColumnEstimate unsampled() {
    ColumnEstimate copy = copy();
    copy.sampledColumn = -1;
    return copy;
  }

  ColumnEstimate sampled(Sample rows, int tableColumn, double commonest) {
    ColumnEstimate copy = determinedBy(rows, ImmutableBitSet.of(tableColumn));
    copy.sampledColumn = tableColumn;
    copy.commonestInSample = commonest;
    return copy;
  }

  ColumnEstimate withSample(Sample rows) {
    ColumnEstimate copy = copy();
    copy.sample = rows;
    return copy;
  }

  public ColumnEstimate withNullShare(double share) {
    ColumnEstimate copy = copy();
    copy.nullShare = Math.max(0, Math.min(1, share));
    return copy;
  }

  /** NaN stands for a bound that is not known. */
  public ColumnEstimate withRange(double low, double high) {
    ColumnEstimate copy = withHistogram(histogram.between(low, high));
    copy.min = low;
    copy.max = high;
    return copy;
  }

  public ColumnEstimate withHistogram(Histogram values) {
    ColumnEstimate copy = copy();
    copy.histogram = values;
    copy.commonestInSample = 0;
    return copy;
  }

  ColumnEstimate withDistinct(double count) {
    ColumnEstimate copy = copy();
    copy.distinct = Math.max(1, count);
    return copy;
  }

  ColumnEstimate withBytes(double width) {
    ColumnEstimate copy = copy();
    copy.bytes = width;
    return copy;
  }

  /** The column after a random {@code share} of {@code rows} rows is kept. */
  ColumnEstimate thinned(double rows, double share) {
    double miss = 1 - Math.min(1, share);
    ColumnEstimate copy =
        withDistinct(distinct * (1 - Math.pow(miss, Math.max(1, rows / distinct))));
    copy.sourceRows =
        Math.max(1, sourceRows * (1 - Math.pow(miss, Math.max(1, rows / sourceRows))));
    return copy;
  }

  private ColumnEstimate copy() {
    ColumnEstimate copy = new ColumnEstimate(domain, bytes, source, sourceRows);
    copy.rowsPerValue = rowsPerValue;
    copy.distinct = distinct;
    copy.nullShare = nullShare;
    copy.min = min;
    copy.max = max;
    copy.widest = widest;
    copy.histogram = histogram;
    copy.sample = sample;
    copy.determinants = determinants;
    copy.sampledColumn = sampledColumn;
    copy.commonestInSample = commonestInSample;
    return copy;
  }
}
