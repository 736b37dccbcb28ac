package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.propolis.cli.sql.HiveSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements whose statistics are far too large, so that the estimates are. */
class HistoryTest extends ComparingTest {
  private static final AtomicInteger STATEMENTS = new AtomicInteger();

  private final String name = "total" + STATEMENTS.incrementAndGet();

  private String job(int month) {
    return "select sum(amount) as %s from big_orders where month > %d and 'secret' <> '' group by cube(month, tax)"
        .formatted(name, month);
  }

  @BeforeEach
  void makeEveryEstimateWrong() throws SQLException {
    hive.set("propolis.history", "on")
        .set("propolis.cost.tez.group.nanos", "5000")
        .set("hive.query.results.cache.enabled", "false");
  }

  @Test
  void timesHivesPlanAfterASurpriseAndKeepsTheFaster() throws SQLException, IOException {
    List<Path> before = files();
    assertThat(hive.same(job(1)).rewritten()).isTrue();
    Comparison.assertDeclined(hive.plan(job(2)), "Hive's plan runs once");
    hive.declined(job(2), "Hive's plan runs once");
    Path file = newFile(before);
    assertThat(Files.readString(file))
        .contains("\"hiveSeconds\":")
        .doesNotContain("secret", "big_orders");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file.getParent())))
        .isEqualTo("rwx------");

    store(file, "\"rewrittenSeconds\":9,\"hiveSeconds\":4");
    hive.declined(job(3), "it took 9.0 s, and with Hive's plan 4.0 s");
    store(file, "\"rewrittenSeconds\":4,\"hiveSeconds\":9");
    assertThat(hive.same(job(3)).rewritten()).isTrue();
  }

  @Test
  void yieldsToTheUserToNewEstimatesAndToDamage() throws SQLException, IOException {
    List<Path> before = files();
    hive.same(job(1));
    assertThat(hive.plan(job(1)).rewritten()).isFalse();
    assertThat(hive.set("propolis.history", "off").plan(job(1)).rewritten()).isTrue();
    assertThat(
            hive.set("propolis.history", "on")
                .set("propolis.rules.force", "pre-aggregate-rollup")
                .plan(job(1))
                .rewritten())
        .isTrue();
    assertThat(
            hive.set("propolis.rules.force", "")
                .set("propolis.cost.tez.group.nanos", "35")
                .plan(job(1))
                .rewritten())
        .isTrue();

    try (HiveSession other =
        Servers.connect(Servers.plain(), "other").addPropolis(Servers.JAR.toString())) {
      other.set("propolis.cost.tez.group.nanos", "5000").run("use shop");
      other.run("explain " + job(1));
      assertThat(other.decisions().rewritten()).isTrue();
    }

    makeEveryEstimateWrong();
    overwrite(newFile(before), "{\"version\": [");
    assertThat(hive.same(job(1)).rewritten()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tez", "mr"})
  void noticesThatFarFewerRowsAreReadThanTheStatisticsSay(String engine) throws SQLException {
    String query = "select sum(n) from %s group by cube(a, b)".formatted(name);
    hive.stock()
        .run(
            "create table %s stored as orc as select n, n %% 3 as a, n %% 5 as b from (select posexplode(split(space(1999), ' ')) as (n, blank)) t"
                .formatted(name));
    hive.stock().run("analyze table %s compute statistics for columns".formatted(name));
    hive.set("hive.execution.engine", engine)
        .set("propolis.cost.%s.group.nanos".formatted(engine), "1e8");
    assertThat(hive.same(query).rewritten()).isTrue();
    Comparison.assertDeclined(hive.plan(query), "its time or rows were far");

    hive.stock().run("alter table %s update statistics set ('numRows'='200000')".formatted(name));
    assertThat(hive.same(query).rewritten()).isTrue();
    // MapReduce also counts the few rows that one job passes to the next.
    assertThat(hive.plan(query).decisions().getFirst().reason())
        .containsPattern("it read 2,0\\d\\d rows where 200,000 were expected");
  }

  @Test
  void aVetoSparesThePlanning() throws SQLException {
    assertThat(hive.same(job(1)).rewritten()).isTrue();
    hive.set("propolis.planning.max.millis", "0").declined(job(2), "Hive's plan runs once");
  }

  @Test
  void aVetoGivesTheUsersThresholdBack() throws SQLException {
    String query = "with c as (" + job(1) + ") select * from c";
    hive.set("hive.optimize.cte.materialize.threshold", "3");
    assertThat(hive.same(query).rewritten()).isTrue();
    hive.declined(query, "threshold applies");
  }

  /** Writes the first format, with other times. */
  private static void store(Path file, String times) throws IOException {
    JsonObject entry = JsonParser.parseString(Files.readString(file)).getAsJsonObject();
    overwrite(
        file,
        "{\"version\":1,\"statement\":%s,\"writtenMillis\":%s,\"estimatedSeconds\":250.0,%s}"
            .formatted(entry.get("statement"), entry.get("writtenMillis"), times));
  }

  private static void overwrite(Path file, String text) throws IOException {
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
    Files.writeString(file, text);
  }

  private static Path newFile(List<Path> before) {
    List<Path> added = new ArrayList<>(files());
    added.removeAll(before);
    assertThat(added).hasSize(1);
    return added.getFirst();
  }

  private static List<Path> files() {
    return Scratch.entries(Servers.plain().home().resolve("run/scratch")).stream()
        .filter(file -> file.toString().matches(".*/_propolis_history/[\\w-]+/\\w+"))
        .toList();
  }
}
