package dev.propolis.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.sql.HiveSession;
import dev.propolis.minihs2.MiniHs2;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What closed connections leave in the server. {@code -Dpropolis.connections=500} runs it at
 * length.
 */
class LeakTest {
  private static final int CONNECTIONS = Integer.getInteger("propolis.connections", 12);

  /** Each of the server's few threads holds on to the last connection that it served. */
  private static final int HELD_BY_THREADS = 3;

  private static final String QUERY =
      "with c as (select k from t where k > 0) select k from c union all select -k from c";

  private record Leftovers(long classLoaders, long analyzers, long tokens, long files) {}

  @Test
  void closedConnectionsLeaveNoMoreBehindThanWithAnEmptyJar() throws SQLException, IOException {
    try (MiniHs2 server =
        Servers.start(options ->
            options
                .jvmOption("-XX:SoftRefLRUPolicyMSPerMB=0")
                // One of these only watches for idle sessions.
                .set("hive.server2.async.exec.threads", "2")
                .set("hive.server2.thrift.min.worker.threads", "2"))) {
      try (HiveSession session = Servers.connect(server, "hive")) {
        session.run("create table t stored as orc as select 1 as k");
      }
      Leftovers start = leftovers(server);
      for (int i = 0; i < CONNECTIONS; i++) {
        try (HiveSession session = Servers.connect(server, "hive")) {
          session.run("add jar " + server.home().resolve("run/conf/empty.jar"));
          session.set("hive.query.results.cache.enabled", "false").run(QUERY);
        }
      }
      Leftovers empty = leftovers(server);
      for (int i = 0; i < CONNECTIONS; i++) {
        try (HiveSession session = Servers.connect(server, "hive")) {
          session.addPropolis(Servers.JAR.toString()).set("propolis.strict", "true");
          session.set("hive.query.results.cache.enabled", "false").set("propolis.cte", "reuse");
          assertThat(session.run(QUERY).lines()).containsExactlyInAnyOrder("1", "-1");
          assertThat(session.decisions().tables()).hasSize(1);
        }
      }
      Leftovers end = leftovers(server);
      System.out.printf("At first: %s%nEmpty jar: %s%nPropolis: %s%n", start, empty, end);
      assertThat(end.classLoaders() - empty.classLoaders())
          .isLessThanOrEqualTo(empty.classLoaders() - start.classLoaders() + HELD_BY_THREADS);
      assertThat(end.analyzers()).isLessThanOrEqualTo(HELD_BY_THREADS);
      assertThat(end.tokens()).isZero();
      assertThat(end.files() - empty.files()).isLessThanOrEqualTo(empty.files() - start.files());
    }
  }

  /** A live interception is an entry in Hive's table of analyzers. */
  private static Leftovers leftovers(MiniHs2 server) throws IOException {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    Process histogram =
        new ProcessBuilder(jcmd.toString(), Long.toString(server.pid()), "GC.class_histogram")
            .start();
    List<String> classes =
        new String(histogram.getInputStream().readAllBytes(), UTF_8).lines().toList();
    assertThat(instances(classes, "java.lang.String")).isPositive();
    return new Leftovers(
        instances(classes, "UDFClassLoader"),
        instances(classes, "PropolisAnalyzer"),
        instances(classes, "propolis.hive.Interception"),
        Scratch.entries(server).stream().filter(Files::isRegularFile).count());
  }

  private static long instances(List<String> histogram, String name) {
    return histogram.stream()
        .filter(line -> line.contains(name + " ") || line.endsWith(name))
        .mapToLong(line -> Long.parseLong(line.trim().split("\\s+", -1)[1]))
        .sum();
  }
}
