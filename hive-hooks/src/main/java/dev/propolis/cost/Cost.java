package dev.propolis.cost;

import dev.propolis.report.Alternative;

/** Estimated seconds, with the amounts of data behind them. */
public final class Cost {
  public static final Cost ZERO = new Cost(0, 0, 0, 0, 0, 0);

  private final double seconds;
  private final double rowsRead;
  private final double bytesRead;
  private final double bytesShuffled;
  private final double bytesWritten;
  private final int stages;

  Cost(
      double seconds,
      double rowsRead,
      double bytesRead,
      double bytesShuffled,
      double bytesWritten,
      int stages) {
    this.seconds = seconds;
    this.rowsRead = rowsRead;
    this.bytesRead = bytesRead;
    this.bytesShuffled = bytesShuffled;
    this.bytesWritten = bytesWritten;
    this.stages = stages;
  }

  static Cost ofSeconds(double seconds) {
    return new Cost(seconds, 0, 0, 0, 0, 0);
  }

  public double seconds() {
    return seconds;
  }

  double rowsRead() {
    return rowsRead;
  }

  public double bytesShuffled() {
    return bytesShuffled;
  }

  public Cost plus(Cost other) {
    return new Cost(
        seconds + other.seconds,
        rowsRead + other.rowsRead,
        bytesRead + other.bytesRead,
        bytesShuffled + other.bytesShuffled,
        bytesWritten + other.bytesWritten,
        stages + other.stages);
  }

  public Cost times(double factor) {
    return new Cost(
        seconds * factor,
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
