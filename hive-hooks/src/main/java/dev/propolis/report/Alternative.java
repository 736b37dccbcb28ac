package dev.propolis.report;

/** One way to run something, with its estimates. The field names are those of the JSON record. */
public final class Alternative {
  final String name;
  final double cost;
  final long rowsRead;
  final long bytesRead;
  final long bytesShuffled;
  final long bytesWritten;
  final int stages;

  public Alternative(
      String name,
      double seconds,
      double rowsRead,
      double bytesRead,
      double bytesShuffled,
      double bytesWritten,
      int stages) {
    this.name = name;
    this.cost = DecisionRecord.rounded(seconds);
    this.rowsRead = Math.round(rowsRead);
    this.bytesRead = Math.round(bytesRead);
    this.bytesShuffled = Math.round(bytesShuffled);
    this.bytesWritten = Math.round(bytesWritten);
    this.stages = stages;
  }
}
