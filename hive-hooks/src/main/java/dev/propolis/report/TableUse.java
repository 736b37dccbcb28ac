package dev.propolis.report;

/**
 * A temporary table's estimated size and, once it is written, its real one. The field names are
 * those of the JSON record.
 */
public final class TableUse {
  final String name;
  final long estimatedRows;
  final long estimatedBytes;
  Long actualRows;
  Long actualFileBytes;

  public TableUse(String name, double rows, double bytes) {
    this.name = name;
    this.estimatedRows = Math.round(rows);
    this.estimatedBytes = Math.round(bytes);
  }

  /** {@code rows} is null where counting them would take long. */
  public void measured(Long rows, long fileBytes) {
    actualRows = rows;
    actualFileBytes = fileBytes;
  }
}
