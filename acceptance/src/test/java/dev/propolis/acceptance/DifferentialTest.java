package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.acceptance.generator.Choices;
import dev.propolis.acceptance.generator.Queries;
import dev.propolis.acceptance.generator.Tables;
import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Rows;
import dev.propolis.minihs2.MiniHs2;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/**
 * Generated queries, on stock Hive and with every rule forced. {@code scripts/fuzz} runs it at
 * length; a difference is shrunk and printed in the format of {@code test-data/cases}.
 */
class DifferentialTest {
  private static final int QUERIES_PER_DATA_SET = 50;
  private static final int SHRINK_ATTEMPTS = 40;

  /**
   * Without these, Hive is slow and seldom wrong. It decides when stock Hive and Propolis disagree.
   */
  private static final List<String> HIVE_OPTIMIZATIONS =
      List.of(
          "hive.vectorized.execution.enabled",
          "hive.optimize.shared.work",
          "hive.auto.convert.join",
          "hive.optimize.index.filter",
          "hive.tez.dynamic.partition.pruning",
          "hive.optimize.reducededuplication",
          "hive.optimize.topnkey");

  private final Map<String, Integer> counts = new TreeMap<>();
  private HiveSession stock;
  private HiveSession plain;
  private HiveSession forced;

  @Test
  void givesHivesRows() throws SQLException {
    long first = Long.getLong("propolis.seed", 0);
    int count = Integer.getInteger("propolis.queries", 60);
    connect();
    List<String> cases = new ArrayList<>();
    List<String> tables = List.of();
    for (long seed = first; seed < first + count; seed++) {
      if (seed == first || seed % QUERIES_PER_DATA_SET == 0) {
        tables = load(seed / QUERIES_PER_DATA_SET);
        System.out.println("Seed " + seed + ": " + counts);
      }
      Choices choices = Choices.random(seed);
      String query = Queries.generate(choices);
      if (problem(query, this::count).isPresent()) {
        cases.add(asCase(seed, tables, shrink(choices.made())));
        System.out.println(cases.getLast());
      }
    }
    System.out.println(count + " queries from seed " + first + ": " + counts);
    assertThat(cases).isEmpty();
    assertThat(counts.get("rewritten")).isGreaterThan(count / 2);
  }

  private void connect() throws SQLException {
    // The jar is on the server's class path, since local Tez is slow with an added one.
    MiniHs2 server =
        Servers.start(options ->
            options
                .install(Servers.JAR)
                .set("hive.execution.engine", System.getProperty("propolis.engine", "tez")));
    stock = Servers.connect(server, "hive");
    plain = Servers.connect(server, "hive");
    for (String optimization : HIVE_OPTIMIZATIONS) {
      plain.set(optimization, "false");
    }
    forced = Servers.connect(server, "hive").set("hive.semantic.analyzer.hook", HiveSession.HOOK);
    forced.set("propolis.strict", "true").set("propolis.rules.force", "all");
  }

  private List<String> load(long dataSeed) throws SQLException {
    stock.run("create database generated" + dataSeed);
    for (HiveSession session : List.of(stock, plain, forced)) {
      session.run("use generated" + dataSeed);
    }
    List<String> statements = Tables.create(dataSeed);
    for (String sql : statements) {
      stock.run(sql);
    }
    return statements;
  }

  private Optional<String> problem(String query, Consumer<String> tally) {
    Rows expected;
    try {
      expected = stock.run(query);
    } catch (SQLException _) {
      tally.accept("refused by stock Hive");
      return Optional.empty();
    }
    try {
      Rows actual = forced.run(query);
      Decisions record = forced.decisions();
      tally.accept(record.rewritten() ? "rewritten" : "not rewritten");
      record.applied().stream().map(Decisions.Decision::rule).distinct().forEach(tally);
      Optional<String> difference = expected.difference(actual);
      if (difference.isPresent() && plain.run(query).difference(actual).isEmpty()) {
        tally.accept("stock Hive disagrees with itself");
        System.out.println(
            "Hive gives these rows only without its optimizations: "
                + difference.get()
                + "\n"
                + query);
        return Optional.empty();
      }
      return difference.map(text -> text + " after " + record.summary());
    } catch (SQLException e) {
      String message = String.valueOf(e.getMessage()).replaceAll("\\s+", " ");
      return Optional.of(
          StringUtils.abbreviate(
              message.substring(Math.max(0, message.lastIndexOf("Caused by: "))), 900));
    }
  }

  private void count(String event) {
    counts.merge(event, 1, Integer::sum);
  }

  /** Sets one choice after the other to its simplest value, for as long as the problem stays. */
  private String shrink(List<Integer> choices) {
    List<Integer> best = choices;
    int attempts = Integer.getInteger("propolis.shrink", SHRINK_ATTEMPTS);
    for (int i = choices.size() - 1; i >= 0 && attempts > 0; i--) {
      List<Integer> simpler = new ArrayList<>(best);
      simpler.set(i, 0);
      if (text(simpler).length() < text(best).length()) {
        attempts--;
        best = problem(text(simpler), _ -> {}).isPresent() ? simpler : best;
      }
    }
    return text(best);
  }

  private static String text(List<Integer> choices) {
    return Queries.generate(Choices.replay(choices));
  }

  private String asCase(long seed, List<String> tables, String query) throws SQLException {
    return "-- kind: generated from seed %d%n-- risk: %s%n%s;%n-- query%n%s;%n-- expect%n%s%n"
        .formatted(
            seed,
            problem(query, _ -> {}).orElse("it does not always differ"),
            String.join(";\n", tables),
            query,
            stock.run(query).text());
  }
}
