package dev.propolis.acceptance;

import static dev.propolis.acceptance.ComparingTest.TOTALS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Rows;
import dev.propolis.cli.sql.Script;
import dev.propolis.minihs2.MiniHs2;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The jar as conf/hive-site.xml installs it, on HDFS, YARN and Tez, with the server and the
 * containers on Java 8. Run it with scripts/cluster-test.
 */
@Timeout(180)
class ClusterIT {
  private static Cluster cluster;
  private static MiniHs2 server;

  // The tests share the connections, since each one starts an application master.
  private static HiveSession first;
  private static HiveSession second;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException, SQLException {
    cluster = new Cluster(folder, Path.of(System.getProperty("propolis.java8")));
    server = Servers.start(ClusterIT::installed);
    first = connect();
    for (Script.Entry entry : Script.read(Servers.ROOT.resolve("test-data/shop.sql")).entries()) {
      first.run(entry.sql());
    }
    second = connect();
    second.run("use shop");
  }

  private static MiniHs2.Builder installed(MiniHs2.Builder options) {
    Configuration site = new Configuration(false);
    site.addResource(hadoopPath(Servers.ROOT.resolve("conf/hive-site.xml")));
    site.forEach(property ->
        options.set(
            property.getKey(),
            property.getValue().replace("/opt/propolis/propolis.jar", Servers.JAR.toString())));
    try {
      return cluster
          .attach(options)
          .jvmOption("-Xmx1g")
          .set("propolis.strict", "true")
          // Otherwise stock Hive could answer with what Propolis has just put into the cache.
          .set("hive.query.results.cache.enabled", "false");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static HiveSession connect() throws SQLException {
    HiveSession session = Servers.connect(server, "hive");
    session.limitTime(120);
    return session;
  }

  @AfterAll
  static void stop() throws IOException, SQLException {
    try (Cluster hadoop = cluster;
        MiniHs2 hive = server;
        HiveSession one = first;
        HiveSession other = second) {
      // Closes those that were started, in reverse.
    }
  }

  @BeforeEach
  void storeEveryCte() throws SQLException {
    for (HiveSession session : List.of(first, second)) {
      session.set("propolis.rules.force", "").set("propolis.cte.max.bytes", "100e9");
      session.set("propolis.mode", "on").set("propolis.cte", "reuse");
    }
  }

  @Test
  void serverAndTasksRunOnJava8InJvmsOfTheirOwn() throws SQLException {
    assertThat(first.variable("system:java.specification.version")).contains("1.8");
    first.run("select shop, count(*) from sales group by shop");
    assertThat(
            ProcessHandle.current()
                .descendants()
                .filter(process -> process.pid() != server.pid())
                .flatMap(process -> process.info().command().stream())
                .filter(command -> command.endsWith("/java")))
        .as("an application master and a task")
        .hasSizeGreaterThanOrEqualTo(2)
        .allMatch(command -> command.startsWith(System.getProperty("propolis.java8")));
  }

  @Test
  void storesACteAndGivesHivesRows() throws SQLException, IOException {
    assertStored(same(TOTALS));
    assertThat(folders("totals")).isEmpty();
  }

  static List<Path> rules() throws IOException {
    return Script.files(Servers.ROOT.resolve("test-data/rules"));
  }

  @ParameterizedTest
  @MethodSource("rules")
  void eachRuleFiresAndGivesHivesRows(Path file) throws SQLException, IOException {
    String rule = file.getFileName().toString().replace(".sql", "");
    first.set("propolis.cte", "auto").set("propolis.rules.force", rule);
    Decisions record = same(Script.read(file).entries().getFirst().sql());
    assertThat(record.rewritten()).as("%s", record).isTrue();
    assertThat(record.applied()).extracting(Decisions.Decision::rule).contains(rule);
  }

  @Test
  void givesHivesRowsWithEveryRuleForced() throws SQLException {
    first.set("propolis.cte", "auto").set("propolis.rules.force", "all");
    Decisions record =
        same(
            """
            with kinds as (select i.kind, count(*) as n, sum(s.qty) as qty
              from sales s join items i on i.item = s.item group by i.kind)
            select a.kind, b.kind, b.qty from kinds a join kinds b on a.n < b.n\
            """);
    assertStored(record);
    assertThat(record.applied())
        .extracting(Decisions.Decision::rule)
        .contains("share-cte", "aggregate-below-join");
  }

  /** The one part of the jar that runs in containers, which get it from the server alone. */
  @Test
  void checksumsRowsInContainers() throws SQLException {
    String checksum = "select propolis_checksum(id, price, weight) from ";
    assertThat(first.run(checksum + "sales").values())
        .isEqualTo(first.run(checksum + "unanalyzed").values())
        .isNotEqualTo(first.run(checksum + "sales where id > 1").values());
  }

  @Test
  void writesATransactionalTable() throws SQLException {
    first.run("create transactional table compared stored as orc as " + TOTALS);
    assertStored(first.decisions());
    Rows written = first.run("select item, revenue, other from compared");
    assertThat(written.values())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(stock(TOTALS).values());
  }

  @Test
  void twoProducersRunAtOnceAndKeepTheirOwnRows()
      throws SQLException, IOException, InterruptedException, ExecutionException {
    List<HiveSession> sessions = List.of(first, second);
    List<String> queries = List.of(slow(300, 1), slow(300, 2));
    List<FutureTask<Rows>> results = new ArrayList<>();
    for (int i = 0; i < sessions.size(); i++) {
      HiveSession session = sessions.get(i);
      // With its application master up, neither connection has a head start.
      session.run("select shop, count(*) from sales group by shop");
      String query = queries.get(i);
      results.add(new FutureTask<>(() -> session.run(query)));
    }
    results.forEach(result -> new Thread(result).start());
    long mostAtOnce = 0;
    while (!results.stream().allMatch(FutureTask::isDone)) {
      mostAtOnce = Math.max(mostAtOnce, tablesBeingWritten());
      Thread.sleep(100);
    }

    for (int i = 0; i < sessions.size(); i++) {
      Rows actual = results.get(i).get();
      assertStored(sessions.get(i).decisions());
      assertThat(stock(queries.get(i)).difference(actual)).isEmpty();
    }
    assertThat(results.get(0).get().values()).isNotEqualTo(results.get(1).get().values());
    assertThat(mostAtOnce).as("temporary tables being written at once").isEqualTo(2);
    assertThat(folders("slow")).isEmpty();
  }

  @Test
  void keepsTheTableToItsOwnerAndRemovesItWithTheConnection() throws SQLException, IOException {
    try (Connection connection = DriverManager.getConnection(server.url(), "hive", "")) {
      // The table lasts as long as its statement is open.
      Statement open = connection.createStatement();
      for (String sql :
          List.of("use shop", "set propolis.mode=on", "set propolis.cte=reuse", TOTALS)) {
        open.execute(sql);
      }
      List<FileStatus> tables = folders("totals");
      assertThat(tables).hasSize(1);
      org.apache.hadoop.fs.Path table = tables.getFirst().getPath();
      assertThat(cluster.files().getContentSummary(table).getLength()).isPositive();
      assertThat(cluster.files().getFileStatus(table.getParent()).getPermission())
          .hasToString("rwx------");
    }
    assertThat(folders("totals")).isEmpty();
  }

  @Test
  void stopsAProducerWhileItGrows() throws SQLException, IOException {
    // Left alone, the producer would run for many times the limit on the statement's time.
    first.set("propolis.cte.max.bytes", String.valueOf(Cluster.BLOCK_BYTES / 2));
    assertThatThrownBy(() -> first.run(slow(100_000, 1)))
        .hasMessageContaining("outgrew propolis.cte.max.bytes");
    // The connection still works, and no task has lived on to write again.
    assertStored(same(TOTALS));
    assertThat(folders("slow")).isEmpty();
  }

  /**
   * Stores about 10 rows for each step. A row takes a millisecond and a kilobyte, and the double
   * gets it the binary format, in which it reaches HDFS as it comes.
   */
  private static String slow(int steps, int seed) {
    return """
    with slow as (select sqrt(pos) as h, repeat(sha2(repeat('x', 300000 + id + pos %% 1000 + %d), 512), 8) as x
      from sales lateral view posexplode(split(space(%d), ' ')) p as pos, blank)
    select max(h), max(x) from slow union all select min(h), min(x) from slow\
    """
        .formatted(seed * 5000, steps);
  }

  /** Asserts that the query gives Hive's columns and rows, and returns its record. */
  private static Decisions same(String query) throws SQLException {
    Rows actual = first.run(query);
    Decisions record = first.decisions();
    assertThat(actual.values()).as(query).isNotEmpty();
    assertThat(stock(query).difference(actual)).as(query).isEmpty();
    return record;
  }

  private static Rows stock(String query) throws SQLException {
    first.set("hive.semantic.analyzer.hook", "");
    try {
      return first.run(query);
    } finally {
      first.set("hive.semantic.analyzer.hook", HiveSession.HOOK);
    }
  }

  private static void assertStored(Decisions record) {
    assertThat(record.rewritten()).as("%s", record).isTrue();
    assertThat(record.tables())
        .as("%s", record)
        .isNotEmpty()
        .allMatch(table -> table.actualFileBytes() != null && table.actualFileBytes() > 0);
  }

  /** A running task writes below _task_tmp, and moves its file out of there when it ends. */
  private static long tablesBeingWritten() throws IOException {
    return scratch().stream()
        .filter(FileStatus::isFile)
        .map(file -> file.getPath().toString())
        .filter(path -> path.matches(".*/slow/.*_task_tmp.*"))
        .map(path -> path.substring(0, path.indexOf("/slow/")))
        .distinct()
        .count();
  }

  private static List<FileStatus> folders(String table) throws IOException {
    return scratch().stream().filter(file -> file.getPath().getName().equals(table)).toList();
  }

  /** Everything in the server's scratch space on HDFS. */
  private static List<FileStatus> scratch() throws IOException {
    List<FileStatus> found = new ArrayList<>();
    collect(hadoopPath(server.home().resolve("run/scratch")), found);
    return found;
  }

  private static void collect(org.apache.hadoop.fs.Path folder, List<FileStatus> found)
      throws IOException {
    FileStatus[] children;
    try {
      children = cluster.files().listStatus(folder);
    } catch (FileNotFoundException _) {
      return;
    }
    for (FileStatus child : children) {
      found.add(child);
      if (child.isDirectory()) {
        collect(child.getPath(), found);
      }
    }
  }

  private static org.apache.hadoop.fs.Path hadoopPath(Path path) {
    return new org.apache.hadoop.fs.Path(path.toString());
  }
}
