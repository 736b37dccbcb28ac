package dev.propolis.cost;

import dev.propolis.report.Alternative;

/** Estimated seconds, with the amounts of data behind them. */
public final class Cost {
  public static final Cost ZERO = ofSeconds(0);

  private final double seconds;

  /** The seconds that the work would take if it kept all of the query's slots busy. */
  private final double load;

  private final double rowsRead;
  private final double bytesRead;
  private final double bytesShuffled;
  private final double bytesWritten;
  private final int stages;

  private Cost(
      double seconds,
      double load,
      double rowsRead,
      double bytesRead,
      double bytesShuffled,
      double bytesWritten,
      int stages) {
    this.seconds = seconds;
    this.load = load;
    this.rowsRead = rowsRead;
    this.bytesRead = bytesRead;
    this.bytesShuffled = bytesShuffled;
    this.bytesWritten = bytesWritten;
    this.stages = stages;
  }

  /** Time in which the query does nothing else. */
  public static Cost ofSeconds(double seconds) {
    return ofSeconds(seconds, 1);
  }

  static Cost ofSeconds(double seconds, double shareOfSlots) {
    return new Cost(seconds, seconds * shareOfSlots, 0, 0, 0, 0, 0);
  }

  static Cost ofStage(double seconds) {
    return new Cost(seconds, seconds, 0, 0, 0, 0, 1);
  }

  Cost reading(double rows, double bytes) {
    return plus(new Cost(0, 0, rows, bytes, 0, 0, 0));
  }

  Cost shuffling(double bytes) {
    return plus(new Cost(0, 0, 0, 0, bytes, 0, 0));
  }

  Cost writing(double bytes) {
    return plus(new Cost(0, 0, 0, 0, 0, bytes, 0));
  }

  public double seconds() {
    return seconds;
  }

  public double rowsRead() {
    return rowsRead;
  }

  public double bytesShuffled() {
    return bytesShuffled;
  }

  /** One after the other. */
  public Cost plus(Cost other) {
    return with(other, seconds + other.seconds);
  }

  /** Both at once, as far as the slots allow. */
  Cost alongside(Cost other) {
    return with(other, Math.max(Math.max(seconds, other.seconds), load + other.load));
  }

  private Cost with(Cost other, double totalSeconds) {
    return new Cost(
        totalSeconds,
        load + other.load,
        rowsRead + other.rowsRead,
        bytesRead + other.bytesRead,
        bytesShuffled + other.bytesShuffled,
        bytesWritten + other.bytesWritten,
        stages + other.stages);
  }

  public Cost times(double factor) {
    return new Cost(
        seconds * factor,
        load * factor,
        rowsRead * factor,
        bytesRead * factor,
        bytesShuffled * factor,
        bytesWritten * factor,
        stages);
  }

  public Alternative named(String name) {
    return new Alternative(name, seconds, rowsRead, bytesRead, bytesShuffled, bytesWritten, stages);
  }
}
