package dev.propolis.cli;

import dev.propolis.cli.sql.HiveSession;
import java.sql.SQLException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import picocli.CommandLine.Option;

/**
 * What the benchmark tells the metastore of TPC-DS. The data is kept between runs, so what an
 * earlier one declared is taken back.
 */
final class Declarations {
  private static final String KEY = "unique_customers";
  private static final String FACTOR = "misstated.by";
  private static final String FACT_TABLE = "[a-z]+_(sales|returns)|inventory";

  @Option(names = "--unique-customers", description = "Declares c_customer_id unique, with RELY.")
  private boolean uniqueCustomers;

  @Option(
      names = "--misstate",
      paramLabel = "FACTOR",
      description = "Makes the row counts of the fact tables wrong by this factor.")
  private double misstated = 1;

  void apply(HiveSession session, String database) throws SQLException {
    if (!(misstated > 0)) {
      throw new SQLException("--misstate must be above 0, not " + misstated);
    }
    session.run("USE " + database);
    if (session.run("DESCRIBE FORMATTED customer").text().contains(KEY) != uniqueCustomers) {
      session.run(
          "ALTER TABLE customer "
              + (uniqueCustomers
                  ? "ADD CONSTRAINT " + KEY + " UNIQUE (c_customer_id) DISABLE RELY"
                  : "DROP CONSTRAINT " + KEY));
    }
    for (String table : session.run("SHOW TABLES").lines()) {
      if (table.matches(FACT_TABLE)) {
        misstate(session, table);
      }
    }
  }

  /** What sets the files of its results apart. */
  String suffix() {
    return misstated == 1 ? "" : "-misstated-" + misstated;
  }

  private void misstate(HiveSession session, String table) throws SQLException {
    double before = property(session, table, FACTOR, 1);
    if (before == misstated) {
      return;
    }
    if (before != 1) {
      session.run("ANALYZE TABLE " + table + " COMPUTE STATISTICS NOSCAN");
    }
    session.run("ALTER TABLE %s SET TBLPROPERTIES ('%s'='%s')".formatted(table, FACTOR, misstated));
    session.run(
        misstated == 1
            ? "ANALYZE TABLE " + table + " COMPUTE STATISTICS FOR COLUMNS"
            : "ALTER TABLE %s UPDATE STATISTICS SET ('numRows'='%d', 'rawDataSize'='%d')"
                .formatted(
                    table,
                    Math.round(misstated * property(session, table, "numRows", 0)),
                    Math.round(misstated * property(session, table, "rawDataSize", 0))));
  }

  private static double property(HiveSession session, String table, String name, double otherwise)
      throws SQLException {
    String pair = session.run("SHOW TBLPROPERTIES " + table + "('" + name + "')").text();
    return NumberUtils.toDouble(StringUtils.substringAfterLast(pair, " | ").trim(), otherwise);
  }
}
