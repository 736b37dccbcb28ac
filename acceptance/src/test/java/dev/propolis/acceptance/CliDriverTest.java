package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.sql.HiveSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.hive.cli.CliDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hive's own command line, which compiles in its own JVM with no HiveServer2. */
class CliDriverTest {
  /** The table is empty, but its statistics say that it is large. */
  private static final String SETUP =
      """
      create table orders (buyer int, amount bigint) stored as orc;
      alter table orders update statistics for column buyer set ('numDVs'='1000', 'numNulls'='0', 'lowValue'='1', 'highValue'='1000');
      alter table orders update statistics for column amount set ('numDVs'='10000', 'numNulls'='0', 'lowValue'='0', 'highValue'='10000');
      alter table orders update statistics set ('numRows'='500000000', 'rawDataSize'='6000000000');
      add jar %s;
      set hive.semantic.analyzer.hook=%s;
      set propolis.strict=true;
      set propolis.cte=reuse;
      """
          .formatted(Servers.JAR, HiveSession.HOOK);

  private static final String EXPLAIN =
      """
      set hive.execution.engine=%s;
      explain with totals as (select buyer, sum(amount) as spent from orders group by buyer)
      select a.buyer, b.buyer from totals a join totals b on a.spent = b.spent + 1;
      """;

  @Test
  void explainsTheDecisionOnBothEngines(@TempDir Path home)
      throws IOException, InterruptedException {
    String output = run(home, SETUP + EXPLAIN.formatted("tez") + EXPLAIN.formatted("mr"));

    List<String> plans = Stream.of(output.split("(?=Propolis \\(on\\))")).skip(1).toList();
    assertThat(plans)
        .hasSize(2)
        .allSatisfy(plan ->
            assertThat(plan)
                .startsWith("Propolis (on): plan rewritten")
                .contains("share-cte totals: reuse")
                .containsPattern("seconds +rows read +bytes read +shuffled +written +stages")
                .containsPattern("inline +\\d")
                .containsPattern("\\* reuse +\\d"));
    assertThat(plans.getFirst()).contains("Vertex dependency").doesNotContain("Map Reduce");
    assertThat(plans.get(1)).contains("Map Reduce");
  }

  private static String run(Path home, String script) throws IOException, InterruptedException {
    Path file = Files.writeString(home.resolve("script.sql"), script);
    Path output = home.resolve("output");
    Path errors = home.resolve("errors");
    Process cli =
        Servers.small(home)
            .install(Servers.jarOf(CliDriver.class))
            .program(CliDriver.class, "-f", file.toString())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(cli.waitFor(3, TimeUnit.MINUTES)).as("ended in time").isTrue();
    } finally {
      cli.destroyForcibly().waitFor();
    }
    assertThat(cli.exitValue()).as("%s", Files.readString(errors)).isZero();
    return Files.readString(output);
  }
}
