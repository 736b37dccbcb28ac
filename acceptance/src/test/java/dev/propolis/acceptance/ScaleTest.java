package dev.propolis.acceptance;

import static dev.propolis.acceptance.ComparingTest.TOTALS;
import static dev.propolis.cli.sql.LongSql.join;
import static dev.propolis.cli.sql.LongSql.union;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Large statements, and connections that compile at once. The server has a 2 GB heap. */
class ScaleTest extends ComparingTest {
  static Stream<Arguments> largeStatements() {
    String many =
        "with "
            + join(
                200,
                ", ",
                i ->
                    "c%d as (select shop, sum(price + %d) as s from sales group by shop)"
                        .formatted(i, i))
            + " "
            + union(
                200,
                i -> "select a.s from c%d a join c%d b on a.shop = b.shop + 1".formatted(i, i));
    String references =
        "with c as (select id, sum(price) as s from sales group by id) "
            + union(200, i -> "select s from c where id = " + i);
    // A chain of self-joins is beyond stock Hive from a depth of seven.
    String chain =
        "with c0 as (select shop, sum(qty) as s from sales group by shop), "
            + join(
                9,
                ", ",
                i ->
                    "c%d as (select shop, sum(s) as s from (select * from c%d union all select * from c%d) u group by shop)"
                        .formatted(i + 1, i, i))
            + " select * from c9";
    return Stream.of(
        Arguments.of("200 CTEs", many),
        Arguments.of("200 references", references),
        Arguments.of("a chain of 10", chain));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("largeStatements")
  void plansLargeStatementsWithoutFailing(String name, String query) throws SQLException {
    // Hive's own search for shared scans takes minutes over hundreds of them, with or without
    // Propolis.
    Decisions record = hive.set("hive.optimize.shared.work", "false").plan(query);
    System.out.printf(
        "%s: planned in %d ms; %s%n", name, record.planningMillis(), record.summary());
    assertThat(record.fallback()).isNull();
    assertThat(record.decisions()).isNotEmpty().noneMatch(d -> d.rule().equals("stand-aside"));
  }

  @Test
  void connectionsThatCompileAtOnceGetTheirOwnPlans()
      throws InterruptedException, ExecutionException {
    List<Callable<String>> connections = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      String name = "totals" + i;
      connections.add(() -> compileRepeatedly(name));
    }
    try (ExecutorService threads = Executors.newFixedThreadPool(connections.size())) {
      List<Future<String>> subjects = threads.invokeAll(connections);
      for (int i = 0; i < subjects.size(); i++) {
        assertThat(subjects.get(i).get()).isEqualTo("totals" + i);
      }
    }
  }

  private static String compileRepeatedly(String name) throws SQLException {
    try (HiveSession session = Servers.withPropolis().set("propolis.cte", "reuse")) {
      Set<String> subjects = new TreeSet<>();
      for (int round = 0; round < 5; round++) {
        assertThat(
                session
                    .run("explain " + TOTALS.replace("totals", name).replace("sales", "shop.sales"))
                    .text())
            .contains("_propolis@" + name);
        session.decisions().applied().forEach(decision -> subjects.add(decision.subject()));
      }
      return String.join(",", subjects);
    }
  }
}
