package dev.propolis.acceptance;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Rows;
import dev.propolis.cli.sql.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of statement and source, with its CTE stored. */
class StatementsTest extends ComparingTest {
  private static final String WITH = TOTALS.substring(0, TOTALS.indexOf('\n')) + " ";
  private static final String SELECT = TOTALS.substring(TOTALS.indexOf('\n'));
  private static final String COLUMNS = "(item int, revenue decimal(17,2), other decimal(17,2))";

  /** Rows in the binary format reach the disk as they come, and each takes a millisecond. */
  private static final String SLOW =
      "with totals as (select sqrt(pos) as h, length(sha2(repeat('x', 300000 + pos), 512)) as x"
          + " from sales lateral view posexplode(split(space(5000), ' ')) p as pos, x) select h, x"
          + " from totals union all select h, x from totals";

  private static final AtomicInteger TARGETS = new AtomicInteger();

  @BeforeEach
  void storeEveryCte() throws SQLException {
    hive.set("propolis.cte", "reuse");
  }

  static Stream<Arguments> writes() {
    String table = "create table TARGET " + COLUMNS;
    List<String> scripts =
        List.of(
            table + ";" + WITH + "insert into TARGET " + SELECT,
            table
                + " stored as orc tblproperties ('transactional'='true');"
                + WITH
                + "insert overwrite table TARGET "
                + SELECT,
            table
                + " partitioned by (p int);"
                + WITH
                + "insert overwrite table TARGET partition (p=1) "
                + SELECT,
            "create table TARGET (item int, revenue decimal(17,2)) partitioned by (other"
                + " decimal(17,2));"
                + WITH
                + "insert into TARGET partition (other) "
                + SELECT,
            "create table TARGET stored as parquet as " + TOTALS,
            "create external table TARGET "
                + COLUMNS
                + " location 'FOLDER';"
                + WITH
                + "insert overwrite directory 'FOLDER' "
                + SELECT,
            table
                + " partitioned by (p int);"
                + WITH
                + "from ("
                + SELECT
                + ") s insert into TARGET partition (p=1) select * insert into TARGET partition"
                + " (p=2) select * where item > 1",
            "create table TARGET as select * from sales;"
                + WITH.replace("from sales", "from TARGET")
                + "insert overwrite table TARGET select a.most, a.shop, b.item, 1, a.revenue, 'x',"
                + " null from totals a join totals b on a.item = b.item");
    return Stream.of("tez", "mr")
        .flatMap(engine -> scripts.stream().map(script -> Arguments.of(engine, script)));
  }

  @ParameterizedTest
  @MethodSource("writes")
  void writesWhatHiveWrites(String engine, String script) throws SQLException {
    hive.both(
        "set hive.execution.engine=" + engine, "set hive.resultset.use.unique.column.names=false");
    List<Rows> results = new ArrayList<>();
    for (HiveSession session : List.of(hive.stock(), hive.propolis())) {
      String target = "target" + TARGETS.incrementAndGet();
      String folder = Servers.plain().home().resolve(target).toString();
      for (Script.Entry entry :
          Script.parse("", script.replace("TARGET", target).replace("FOLDER", folder)).entries()) {
        session.run(entry.sql());
      }
      results.add(hive.stock().run("select * from " + target));
    }
    assertThat(hive.propolis().decisions().tables())
        .isNotEmpty()
        .allMatch(table -> table.actualRows() > 0);
    assertThat(results.getFirst().values()).isNotEmpty();
    assertThat(results.get(0).difference(results.get(1))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "stored as textfile",
        "stored as parquet",
        "clustered by (item) into 3 buckets stored as orc",
        "stored as orc tblproperties ('transactional'='true',"
            + " 'transactional_properties'='insert_only')"
      })
  void readsEveryKindOfTable(String storage) throws SQLException {
    String source = "source" + TARGETS.incrementAndGet();
    hive.stock()
        .run(
            "create table "
                + source
                + " (shop int, item int, qty int, price decimal(7,2)) "
                + storage);
    hive.stock().run("insert into " + source + " select shop, item, qty, price from sales");
    hive.shared(TOTALS.replace("sales", source));
  }

  @Test
  void readsNoPartitionThatHivePrunes() throws SQLException {
    hive.both("set hive.strict.checks.no.partition.filter=true");
    String daily =
        "with d as (select day_no, item, sum(qty) as qty from daily group by day_no, item) ";
    String query =
        daily
            + "select a.item, a.qty - b.qty from d a join d b on a.item = b.item where a.day_no = 1"
            + " and b.day_no = 2";
    hive.shared(query);
    assertThat(inputs(hive.propolis(), query)).isEqualTo(inputs(hive.stock(), query)).hasSize(3);
    // The filter inside the CTE prunes the other table too, which a temporary table would end.
    String transitive =
        "with d as (select day_no, max(qty) as qty from daily where day_no < 2 group by day_no)"
            + " select o.item from d a join d b on a.qty = b.qty join daily o on o.day_no ="
            + " a.day_no";
    hive.declined(transitive, "partitions that Hive prunes");
    hive.both("set hive.strict.checks.no.partition.filter=false");
    hive.declined(transitive, "partitions that Hive prunes");
  }

  private static Set<String> inputs(HiveSession session, String query) throws SQLException {
    return session.run("explain authorization " + query).lines().stream()
        .filter(line -> line.contains("shop@"))
        .collect(toSet());
  }

  @Test
  void runsProducersInParallelWhenHiveIsAskedTo() throws SQLException {
    hive.both("set hive.execution.engine=mr");
    hive.set("hive.exec.parallel", "true")
        .set("hive.exec.parallel.thread.number", "1")
        .shared(TOTALS);
  }

  @Test
  void aDirectoryGetsItsRowsThoughTheRewriteNestsTheQuery() throws SQLException, IOException {
    Path folder = Servers.plain().home().resolve("nested");
    hive.set("propolis.rules.force", "all")
        .propolis()
        .run(
            "insert overwrite directory '"
                + folder
                + "' select sum(qty) from sales group by rollup(shop)");
    assertThat(hive.propolis().decisions().rewritten()).isTrue();
    assertThat(Files.readAllLines(folder.resolve("000000_0"))).hasSize(5);
  }

  @Test
  void runsNoProducerForLimitZero() throws SQLException {
    assertThat(hive.same(TOTALS + " limit 0").tables())
        .allMatch(table -> table.actualFileBytes() == null);
  }

  @Test
  void cachesTheResultUnderTheCtesSource() throws SQLException {
    hive.stock()
        .run(
            "create table cached stored as orc tblproperties ('transactional'='true') as select *"
                + " from sales");
    hive.set("hive.query.results.cache.enabled", "true");
    String query = TOTALS.replace("sales", "cached");
    hive.shared(query);
    hive.declined(query, "results cache");
    hive.stock().run("delete from cached where item = 1");
    hive.shared(query);
  }

  @Test
  void consumersKeepTheirMapJoinsAndVectorization() throws SQLException {
    String plan = hive.propolis().run("explain vectorization " + TOTALS).text();
    assertThat(plan).contains("BROADCAST_EDGE").doesNotContain("vectorized: false");
  }

  @Test
  void leavesNothingBehindAfterSuccessOrFailure() throws SQLException, IOException {
    hive.shared(TOTALS);
    assertThatThrownBy(() ->
            hive.propolis().run(TOTALS + " and assert_true(a.revenue < b.revenue - 1000) is null"))
        .hasMessageContaining("ASSERT_TRUE");
    assertThat(temporaryTables()).isEmpty();
  }

  @Test
  void leavesNothingBehindAfterACancel() throws SQLException, InterruptedException {
    try (Connection connection = DriverManager.getConnection(Servers.plain().url(), "hive", "");
        Statement statement = connection.createStatement()) {
      install(statement);
      statement.execute("set hive.execution.engine=mr");
      FutureTask<Boolean> running =
          new FutureTask<>(() -> statement.execute("/* MATERIALIZE(totals) */ " + SLOW));
      new Thread(running).start();
      while (!running.isDone()
          && Scratch.entries(Servers.plain()).stream()
              .noneMatch(
                  file -> file.toString().contains("/totals/") && Files.isRegularFile(file))) {
        Thread.sleep(50);
      }
      statement.cancel();
      assertThatThrownBy(running::get).hasMessageContaining("cancelled");
    }
    assertThat(temporaryTables()).isEmpty();
  }

  private static void install(Statement statement) throws SQLException {
    statement.execute("add jar " + Servers.JAR);
    statement.execute("set hive.semantic.analyzer.hook=" + HiveSession.HOOK);
    statement.execute("set hive.query.results.cache.enabled=false");
    statement.execute("use shop");
  }

  @Test
  void keepsDynamicPartitionPruning() throws SQLException {
    String query =
        TOTALS.replace(
            "where a.shop = 1",
            "join daily d on d.day_no = a.item where d.qty > 0 and a.most > 1 and a.shop = 1");
    hive.shared(query);
    for (HiveSession session : List.of(hive.stock(), hive.propolis())) {
      assertThat(session.run("explain extended " + query).text())
          .contains("Dynamic Partitioning Event Operator");
    }
  }

  @Test
  void keepsTheTableToItsOwnerAndRemovesItWithTheConnection() throws SQLException, IOException {
    try (Connection connection = DriverManager.getConnection(Servers.plain().url(), "hive", "")) {
      Statement open = connection.createStatement();
      install(open);
      open.execute("/* MATERIALIZE(totals) */ " + TOTALS);
      Path statementFolder = temporaryTables().getFirst().getParent();
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(statementFolder)))
          .isEqualTo("rwx------");
    }
    assertThat(temporaryTables()).isEmpty();
  }

  @Test
  void failsClearlyWhenTheTableOutgrowsItsLimit() throws SQLException, IOException {
    hive.stock().run("create table untouched (n bigint)");
    hive.set("propolis.cte.max.bytes", "10000");
    String grows =
        "with g as (select hash(sha1(concat(id, pos))) as h from sales lateral view"
            + " posexplode(split(space(2000), ' ')) p as pos, x) ";
    assertThatThrownBy(() ->
            hive.propolis()
                .run(
                    grows
                        + "insert into untouched select max(h) from g union all select h from g"
                        + " where h = 7"))
        .hasMessageContaining("outgrew propolis.cte.max.bytes");
    assertThat(hive.stock().run("select * from untouched").values()).isEmpty();
  }

  /** On MapReduce, since a local Tez task cannot be interrupted. */
  @Test
  void stopsAProducerWhileItGrows() throws SQLException {
    hive.set("hive.execution.engine", "mr")
        .set("propolis.cte.max.bytes", "10000")
        .propolis()
        .limitTime(40);
    assertThatThrownBy(() -> hive.propolis().run(SLOW))
        .hasMessageContaining("outgrew propolis.cte.max.bytes");
  }

  private static List<Path> temporaryTables() {
    return Scratch.entries(Servers.plain()).stream()
        .filter(file -> file.endsWith("totals"))
        .toList();
  }
}
