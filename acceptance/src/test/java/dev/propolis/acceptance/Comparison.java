package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Rows;
import dev.propolis.cli.sql.Script;
import java.io.IOException;
import java.sql.SQLException;

/** A stock connection and one with Propolis, on a database of small tables that the tests share. */
final class Comparison implements AutoCloseable {
  private static boolean loaded;

  private final HiveSession stock = Servers.connect(Servers.plain(), "hive");
  private final HiveSession propolis = Servers.withPropolis();

  Comparison() throws SQLException, IOException {
    if (!loaded) {
      for (Script.Entry entry : Script.read(Servers.ROOT.resolve("test-data/shop.sql")).entries()) {
        stock.run(entry.sql());
      }
      loaded = true;
    }
    both("use shop");
    // A slow run in one test must not change the plan in another.
    propolis.set("propolis.history", "off");
    // Otherwise stock Hive could answer with what Propolis has just put into the cache.
    stock.set("hive.query.results.cache.enabled", "false");
  }

  HiveSession stock() {
    return stock;
  }

  HiveSession propolis() {
    return propolis;
  }

  Comparison set(String name, String value) throws SQLException {
    propolis.set(name, value);
    return this;
  }

  void both(String... statements) throws SQLException {
    for (String sql : statements) {
      stock.run(sql);
      propolis.run(sql);
    }
  }

  /** Asserts that the query gives Hive's columns and rows, and returns its record. */
  Decisions same(String query) throws SQLException {
    Rows actual = propolis.run(query);
    Decisions record = propolis.decisions();
    assertThat(stock.run(query).difference(actual)).as(query).isEmpty();
    return record;
  }

  /** As {@link #same}, and asserts that a temporary table was filled. */
  Decisions shared(String query) throws SQLException {
    Decisions record = same(query);
    assertThat(record.rewritten()).as("%s", record).isTrue();
    assertThat(record.tables())
        .as("%s", record)
        .isNotEmpty()
        .allMatch(table -> table.actualFileBytes() != null);
    return record;
  }

  /** As {@link #same}, and asserts that Hive's plan ran for a reason that holds these words. */
  void declined(String query, String reason) throws SQLException {
    assertDeclined(same(query), reason);
  }

  static void assertDeclined(Decisions record, String reason) {
    assertThat(record.rewritten()).as("%s", record).isFalse();
    assertThat(record.fallback()).isNull();
    assertThat(record.decisions())
        .extracting(Decisions.Decision::reason)
        .anyMatch(text -> text.contains(reason));
  }

  /** The record of planning the query, which is not run. */
  Decisions plan(String query) throws SQLException {
    propolis.run("explain " + query);
    return propolis.decisions();
  }

  static Decisions.Decision decision(Decisions record, String subject) {
    return record.decisions().stream()
        .filter(
            decision -> decision.rule().equals("share-cte") && decision.subject().equals(subject))
        .findAny()
        .orElseThrow(() -> new AssertionError("No decision on " + subject + " in " + record));
  }

  @Override
  public void close() throws SQLException {
    try (stock;
        propolis) {
      stock.run("use default");
    }
  }
}
