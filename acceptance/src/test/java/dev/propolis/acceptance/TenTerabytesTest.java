package dev.propolis.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.minihs2.DataSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Plans TPC-DS with the cluster profile, on empty tables with the statistics of 10 TB. {@code
 * -Dpropolis.regenerate} writes the golden decisions anew.
 */
class TenTerabytesTest {
  private static final Path FOLDER = Servers.ROOT.resolve("test-data/ten-terabytes");

  @Test
  void decidesAsReviewed() throws IOException, SQLException {
    StringBuilder decisions = new StringBuilder();
    try (HiveSession session = Servers.withPropolis()) {
      createTables(session);
      session
          .set("propolis.profile", "cluster")
          .set("propolis.history", "off")
          .set("propolis.planning.max.millis", "100000");
      for (Map.Entry<String, String> query : DataSet.TPCDS.queries().entrySet()) {
        session.run("explain cbo " + query.getValue());
        Decisions record = session.decisions();
        assertThat(record.decisions())
            .as(query.getKey())
            .noneMatch(decision -> decision.reason().contains("ANALYZE"));
        if (record.rewritten()) {
          decisions.append(describe(query.getKey(), record));
        }
      }
    }
    if (Boolean.getBoolean("propolis.regenerate")) {
      Files.writeString(FOLDER.resolve("decisions.txt"), decisions);
    }
    assertThat(FOLDER.resolve("decisions.txt")).hasContent(decisions.toString());
  }

  private static String describe(String name, Decisions record) {
    StringBuilder text =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                "%s: %.0f s against %.0f s\n",
                name,
                record.chosenSeconds(),
                record.hiveSeconds()));
    record
        .applied()
        .forEach(decision ->
            text.append(
                "  "
                    + decision.rule()
                    + " "
                    + decision.subject()
                    + ": "
                    + decision.chosen()
                    + "\n"));
    record
        .tables()
        .forEach(table ->
            text.append(
                String.format(
                    Locale.ROOT,
                    "  table %s: %.1e rows\n",
                    table.name(),
                    (double) table.estimatedRows())));
    return text.toString();
  }

  private static void createTables(HiveSession session) throws IOException, SQLException {
    session.run("create database ten_terabytes");
    session.run("use ten_terabytes");
    Map<String, List<Column>> tables =
        Files.readAllLines(FOLDER.resolve("statistics.txt")).stream()
            .filter(line -> !line.startsWith("#"))
            .map(Column::parse)
            .collect(Collectors.groupingBy(Column::table));
    for (List<Column> columns : tables.values()) {
      String table = columns.getFirst().table();
      long rows = columns.getFirst().rows();
      session.run(
          "create table "
              + table
              + columns.stream()
                  .map(column -> column.name() + " " + column.type())
                  .collect(joining(", ", " (", ")"))
              + " stored as orc");
      for (Column column : columns) {
        session.run(
            "alter table %s update statistics for column %s set (%s)"
                .formatted(table, column.name(), column.statistics()));
      }
      session.run(
          "alter table %s update statistics set ('numRows'='%d', 'rawDataSize'='%d')"
              .formatted(table, rows, rows * columns.size() * 8));
    }
  }

  private record Column(String table, long rows, String name, String type, String statistics) {
    static Column parse(String line) {
      String[] cells = line.split("\\|", -1);
      String counts = "'numDVs'='%s', 'numNulls'='%s'".formatted(cells[4], cells[5]);
      String range =
          cells[6].isEmpty()
              ? ""
              : ", 'lowValue'='%s', 'highValue'='%s'".formatted(cells[6], cells[7]);
      String length =
          cells[8].isEmpty() ? "" : ", 'avgColLen'='%s', 'maxColLen'='200'".formatted(cells[8]);
      return new Column(
          cells[0], Long.parseLong(cells[1]), cells[2], cells[3], counts + range + length);
    }
  }
}
