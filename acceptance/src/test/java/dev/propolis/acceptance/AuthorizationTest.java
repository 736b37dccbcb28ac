package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.acceptance.server.AuditHook;
import dev.propolis.acceptance.server.BusyServerHook;
import dev.propolis.acceptance.server.EarlierHook;
import dev.propolis.acceptance.server.MaskingAuthorizerFactory;
import dev.propolis.acceptance.server.PauseHook;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Rows;
import dev.propolis.cli.sql.Script;
import dev.propolis.minihs2.MiniHs2;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A server with Propolis installed for everyone by {@code conf/hive-site.xml}, beside another hook,
 * under authorization.
 */
class AuthorizationTest {
  private static final String QUERY =
      "with t as (select team, yr, sum(salary) as s from pay group by team, yr) select a.team, a.s,"
          + " b.s as earlier from t a join t b on a.team = b.team where a.yr = 2 and b.yr = 1";

  private static final String SAMPLED = SamplingTest.twice("texts", "length(t) > 5");

  private static MiniHs2 server;

  @BeforeAll
  static void start() throws IOException, SQLException {
    Configuration site = new Configuration(false);
    site.addResource(Servers.ROOT.resolve("conf/hive-site.xml").toUri().toURL());
    site.unset("hive.aux.jars.path");
    server =
        Servers.start(options -> {
          site.forEach(property -> options.set(property.getKey(), property.getValue()));
          return options
              .install(Servers.JAR)
              .install(Servers.ROOT.resolve("acceptance/target/test-classes"))
              .set(
                  "hive.semantic.analyzer.hook",
                  String.join(
                      ",",
                      EarlierHook.class.getName(),
                      BusyServerHook.class.getName(),
                      site.get("hive.semantic.analyzer.hook")))
              .set("hive.security.authorization.enabled", "true")
              .set("hive.security.authorization.manager", MaskingAuthorizerFactory.class.getName())
              .set(
                  "hive.security.authenticator.manager",
                  "org.apache.hadoop.hive.ql.security.SessionStateUserAuthenticator")
              .set("hive.users.in.admin.role", "owner")
              .set("hive.exec.pre.hooks", PauseHook.class.getName())
              .set("hive.lineage.hook.info.enabled", "true")
              .set("hive.exec.post.hooks", AuditHook.class.getName());
        });
    try (HiveSession owner = Servers.connect(server, "owner")) {
      String script =
          """
          set role admin;
          create table pay (team string, salary int, secret string) partitioned by (yr int);
          insert into pay values ('ops', 150, 'a', 1), ('ops', 275, 'b', 2), ('board', 999, 'c', 1), ('board', 1999, 'd', 2), ('ops', 1, 'e', 3);
          create table report (team string, s bigint, earlier bigint);
          create table by_team (s bigint) partitioned by (team string);
          create view growth as %s;
          grant select on pay to user reader, user masked;
          grant insert on report to user reader, user masked;
          grant select on growth to user viewer, user masked
          """;
      for (Script.Entry entry : Script.parse("", script.formatted(QUERY)).entries()) {
        owner.run(entry.sql());
      }
      SamplingTest.create(owner, "texts", "stored as textfile");
      owner.run("create view text_view as " + SAMPLED);
      owner.run("grant select on texts to user reader, user masked");
      owner.run("grant select on text_view to user viewer");
    }
  }

  @AfterAll
  static void stop() throws IOException {
    server.close();
  }

  static Stream<Arguments> attempts() {
    String view = "select * from growth";
    String insert = QUERY.replace("select a.team", "insert into report select a.team");
    return Stream.of(
        Arguments.of("reader", QUERY, true),
        Arguments.of("reader", insert, true),
        Arguments.of("reader", view, false),
        Arguments.of("viewer", view, true),
        Arguments.of("viewer", QUERY, false),
        Arguments.of("viewer", "select team from growth union all select team from pay", false),
        Arguments.of("stranger", QUERY, false),
        Arguments.of("stranger", "explain " + QUERY, false),
        Arguments.of("masked", QUERY, true),
        Arguments.of("masked", insert, true),
        Arguments.of("masked", view, true));
  }

  @ParameterizedTest
  @MethodSource("attempts")
  void eachUserIsAllowedDeniedAndShownWhatHiveWould(String user, String sql, boolean allowed)
      throws SQLException {
    try (HiveSession session = Servers.connect(server, user)) {
      List<String> stock = outcome(session.set("propolis.mode", "off"), sql);
      session
          .set("propolis.mode", "on")
          .set("propolis.strict", "true")
          .set("propolis.cte", "reuse");
      assertThat(outcome(session, sql)).isEqualTo(stock);
      assertThat(session.decisions().rewritten()).isTrue();
      assertThat(stock.getFirst().contains("Permission denied")).isEqualTo(!allowed);
    }
  }

  static Stream<String> lineageStatements() {
    String with = QUERY.substring(0, QUERY.indexOf(" select a.team"));
    String select = QUERY.substring(with.length());
    return Stream.of(
        QUERY + " order by 1 limit 5",
        "create table made as " + QUERY,
        with
            + " insert into by_team partition (team) select a.s, a.team from t a join t b on a.s >"
            + " b.s",
        with
            + " from ("
            + select
            + ") j insert into report select * insert into by_team partition (team='x') select s",
        "select team, count(*) from pay where yr = 1 group by team union all select team,"
            + " sum(salary) from pay group by team",
        "insert into report select team, sum(salary), count(*) from pay group by rollup(team)");
  }

  @ParameterizedTest
  @MethodSource("lineageStatements")
  void hooksSeeHivesColumnLineage(String sql) throws SQLException {
    try (HiveSession session = Servers.connect(server, "owner")) {
      session.run("set role admin");
      session.set("propolis.strict", "true").set("propolis.rules.force", "all");
      List<String> seen = new ArrayList<>();
      for (String mode : List.of("off", "on")) {
        session.run("drop table if exists made");
        session.set("propolis.mode", mode).run(sql);
        seen.add(session.setting("propolis.audit").orElseThrow());
      }
      assertThat(session.decisions().rewritten()).isTrue();
      assertThat(seen.get(1)).isEqualTo(seen.get(0)).contains("edge ", "default.pay.salary");
    }
  }

  /** A table that only the producer reads must be in the snapshot too. */
  @ParameterizedTest
  @ValueSource(
      strings = {" union all select 10 * n from ledger", " union all select 10 * n from c"})
  void producersAndConsumersReadOneSnapshot(String rest, @TempDir Path folder)
      throws SQLException, IOException, InterruptedException, ExecutionException {
    Path paused = folder.resolve("paused");
    try (HiveSession reader = Servers.connect(server, "owner");
        HiveSession writer = Servers.connect(server, "owner")) {
      writer.run("drop table if exists ledger");
      writer.run(
          "create table ledger (n int) stored as orc tblproperties ('transactional'='true')");
      writer.run("insert into ledger values (1)");
      reader
          .set("propolis.mode", "on")
          .set("propolis.strict", "true")
          .set("propolis.cte", "reuse")
          .set("propolis.pause", paused.toString());
      FutureTask<Rows> read =
          new FutureTask<>(() ->
              reader.run(
                  "with c as (select n from ledger where n > 0) select n from c union all"
                      + " select -n from c"
                      + rest));
      new Thread(read).start();
      while (!read.isDone() && !Files.exists(paused)) {
        Thread.sleep(20);
      }
      writer.run("insert into ledger values (2)");
      Files.delete(paused);
      assertThat(read.get().lines()).containsExactlyInAnyOrder("1", "-1", "10");
      assertThat(reader.decisions().tables())
          .singleElement()
          .matches(table -> table.actualRows() == 1);
    }
  }

  @Test
  void theTemporaryTableHoldsOnlyMaskedRows() throws SQLException {
    try (HiveSession session =
        Servers.connect(server, "masked").set("propolis.mode", "on").set("propolis.cte", "reuse")) {
      assertThat(session.run(QUERY).lines()).containsExactly("ops | 200 | 100");
      assertThat(session.decisions().tables())
          .singleElement()
          .matches(table -> table.actualRows() == 2);
    }
  }

  @Test
  void anEarlierHookSeesTheStatementUnchanged() throws SQLException {
    try (HiveSession session =
        Servers.connect(server, "reader").set("propolis.mode", "on").set("propolis.cte", "reuse")) {
      session.run(QUERY);
      assertThat(session.decisions().rewritten()).isTrue();
      assertThat(session.setting("propolis.seen")).contains(Integer.toString(HiveParser.TOK_QUERY));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "reader,false,rows were tested",
    "stranger,false,may not read",
    "masked,false,may not read",
    "viewer,true,through a view"
  })
  void samplesOnlyWhatTheUserCouldReadAsItIs(String user, boolean throughView, String reason)
      throws SQLException {
    try (HiveSession session = sampler(user)) {
      assertThat(
              outcome(session, throughView ? "select * from text_view" : SAMPLED)
                  .getFirst()
                  .contains("Permission denied"))
          .isEqualTo(user.equals("stranger"));
      assertThat(SamplingTest.sampling(session.decisions()).reason()).contains(reason);
    }
  }

  @Test
  void aSampleYieldsToAStatementThatWaitsToBeCompiled()
      throws SQLException, InterruptedException, ExecutionException {
    try (HiveSession session = sampler("reader").set("propolis.busy", "true");
        HiveSession other = Servers.connect(server, "reader")) {
      FutureTask<Rows> running = new FutureTask<>(() -> session.run(SAMPLED));
      new Thread(running).start();
      while (!running.isDone()) {
        other.run("show databases");
        Thread.sleep(100);
      }
      assertThat(running.get().lines()).containsExactlyInAnyOrder("3950", "50");
      assertThat(SamplingTest.sampling(session.decisions()).reason())
          .contains("waiting to be compiled");
    }
  }

  private static HiveSession sampler(String user) throws SQLException {
    return SamplingTest.makeSamplesPay(
        Servers.connect(server, user).set("propolis.mode", "on").set("propolis.strict", "true"));
  }

  private static List<String> outcome(HiveSession session, String sql) {
    try {
      return List.of(
          new TreeSet<>(session.run(sql).lines()).toString(),
          session.setting("propolis.audit").orElseThrow());
    } catch (SQLException e) {
      return List.of(HiveSession.message(e));
    }
  }
}
