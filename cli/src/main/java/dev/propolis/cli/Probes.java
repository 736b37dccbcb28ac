package dev.propolis.cli;

import dev.propolis.cli.sql.HiveSession;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;

/** Pairs of queries that differ in one kind of work. The difference in their times is its cost. */
final class Probes implements AutoCloseable {
  static final int MIN_ROWS = 10_000;

  /** Noise can make a difference negative, and no work is free. */
  private static final double LEAST_SECONDS = 0.005;

  private static final String SCAN = "select max(a + 1) from facts";

  private final HiveSession session;
  private final int rows;
  private final int runs;
  private final PrintWriter progress;
  private final String database = "propolis_probes_" + UUID.randomUUID().toString().substring(0, 8);

  Probes(HiveSession session, int rows, int runs, PrintWriter progress) throws SQLException {
    this.session = session.set("hive.query.results.cache.enabled", "false");
    this.rows = rows;
    this.runs = runs;
    this.progress = progress;
    if (session.hasPropolis()) {
      session.set("propolis.mode", "off");
    }
    session.run("create database " + database);
  }

  /** The constants, by the ends of their settings' names. */
  Map<String, Double> measure() throws SQLException {
    createTables();
    Map<String, Double> constants = new LinkedHashMap<>();
    // The first runs are slow, while the server compiles its own code.
    seconds(SCAN);
    double scan = seconds(SCAN);
    double one = seconds("select max(a + 1) from tiny");
    double shuffle = more(shuffles(4), one) / 4;
    double vertex =
        more(
                "select max(a) from (select a + 1 as a from tiny"
                    + " union all select a + 2 from tiny".repeat(4)
                    + ") u",
                one)
            / 4;
    constants.put("stage.seconds", Math.max(LEAST_SECONDS, one - shuffle - vertex));
    constants.put("scan.seconds", vertex);
    constants.put("shuffle.seconds", shuffle);
    double compare =
        perRow(more("select max(a" + " + a - 3".repeat(20) + ") from facts", scan)) / 40;
    constants.put("compare.nanos", compare);
    constants.put("scan.nanos", perRow(more("select max(a + b + c + d + e) from facts", scan)) / 4);
    constants.put("group.nanos", perRow(more("select a, max(a + 1) from facts group by a", scan)));
    String join = "select max(k.a + 1) from facts f join %s k on k.id = f.b";
    double probed = seconds(join.formatted("few"));
    double matches = Math.max(0, probed - seconds(join.formatted("few") + " + 5000"));
    constants.put("probe.nanos", perRow(Math.max(LEAST_SECONDS, probed - matches - scan - vertex)));
    constants.put("match.nanos", perRow(matches));
    constants.put("build.nanos", 4 * perRow(more(join.formatted("many"), probed)));
    session.set("hive.auto.convert.join", "false");
    double shuffled = seconds(join.formatted("few"));
    constants.put("shuffle.nanos", perRow(Math.max(LEAST_SECONDS, shuffled - probed)));
    constants.put("spill.nanos", perRow(spilled(join.formatted("few"), shuffled)));
    constants.put(
        "window.nanos",
        perRow(
            more(
                "select max(r) from (select row_number() over (partition by b order by a) as r from"
                    + " facts) w",
                shuffled)));
    constants.put(
        "write.nanos",
        perRow(more("insert overwrite table copied select b, c, d, e from facts", scan)) / 4);
    return constants;
  }

  private void createTables() throws SQLException {
    progress.println("Creating the probe tables in " + database);
    session.run("use " + database);
    session.run(
        "create table tiny stored as orc as select pos as a from (select"
            + " posexplode(split(space(999), ' ')) as (pos, s)) p");
    session.run(
        "create table facts stored as orc as select id, pmod(hash(id, 1), 13) as a, pmod(id * 7919,"
            + " 5000) as b, pmod(id * 104729, 99991) as c, pmod(id * id, 65521) as d, pmod(id *"
            + " 15485863, 999983) as e from (select cast(a as bigint) * "
            + rows / 1000
            + " + pos as id from tiny"
            + " lateral view posexplode(split(space("
            + (rows / 1000 - 1)
            + "), ' ')) p as pos, s) n");
    session.run("create table few stored as orc as select id, a from facts where id < 5000");
    session.run(
        "create table many stored as orc as select id, a from facts where id < "
            + Math.max(5000, rows / 4));
    session.run(
        "create table copied (b bigint, c bigint, d bigint, e bigint) stored as orc tblproperties"
            + " ('orc.compress'='SNAPPY')");
    session.set("hive.stats.column.autogather", "false");
  }

  /** What a query takes more with a sort buffer that holds a fraction of its rows. */
  private double spilled(String query, double baseSeconds) throws SQLException {
    String buffer =
        session.setting("hive.execution.engine").equals(Optional.of("mr"))
            ? "mapreduce.task.io.sort.mb"
            : "tez.runtime.io.sort.mb";
    String before = session.setting(buffer).orElse("100");
    session.set(buffer, Integer.toString(Math.max(16, rows / 150_000)));
    double seconds = more(query, baseSeconds);
    session.set(buffer, before);
    return seconds;
  }

  private static String shuffles(int count) {
    String rows = "tiny";
    for (int i = 0; i < count; i++) {
      rows = "(select a + count(*) as a from " + rows + " t group by a)";
    }
    return "select max(a + 1) from " + rows + " t";
  }

  private double perRow(double seconds) {
    return seconds * 1e9 / rows;
  }

  private double more(String query, double baseSeconds) throws SQLException {
    return Math.max(LEAST_SECONDS, seconds(query) - baseSeconds);
  }

  private double seconds(String query) throws SQLException {
    double fastest = Double.POSITIVE_INFINITY;
    for (int run = 0; run < runs; run++) {
      fastest = Math.min(fastest, session.time(query, Integer.MAX_VALUE).seconds());
    }
    progress.printf(Locale.ROOT, "%6.2f s  %s%n", fastest, StringUtils.abbreviate(query, 90));
    return fastest;
  }

  @Override
  public void close() throws SQLException {
    session.run("use default");
    session.run("drop database " + database + " cascade");
  }
}
