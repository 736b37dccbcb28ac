package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Rows;
import dev.propolis.cli.sql.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The inputs in {@code test-data/cases}, each written after a bug in some engine. */
class CasesTest {
  /** In these, a guard leaves nothing that may be rewritten. */
  private static final Set<String> NOT_REWRITTEN = Set.of("26", "30", "38");

  private static final AtomicInteger DATABASES = new AtomicInteger();

  static Stream<Arguments> cases() throws IOException {
    List<Arguments> cases = new ArrayList<>();
    for (Path file : Script.files(Servers.ROOT.resolve("test-data/cases"))) {
      List.of("tez", "mr")
          .forEach(engine -> cases.add(Arguments.of(file.getFileName().toString(), engine, file)));
    }
    return cases.stream();
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("cases")
  void givesTheExpectedRows(String name, String engine, Path file)
      throws IOException, SQLException {
    String[] parts = Files.readString(file).split("(?m)^-- (query|expect)\\R", -1);
    List<Script.Entry> queries = Script.parse(name, parts[1]).entries();
    // A transactional table's result would come from the cache the second time.
    boolean needsFreshData = queries.size() > 1 || parts[0].contains("transactional");
    try (HiveSession hive = Servers.withPropolis().set("hive.execution.engine", engine)) {
      for (String setting : List.of("propolis.cte=auto", "propolis.rules.force=all")) {
        if (needsFreshData || setting.endsWith("auto")) {
          setUp(hive, Script.parse(name, parts[0]));
        }
        hive.run("set " + setting);
        Rows rows = Rows.NONE;
        boolean rewritten = false;
        for (Script.Entry query : queries) {
          rows = hive.run(query.sql());
          rewritten |= hive.decisions().rewritten();
        }
        assertThat(rows.lines())
            .as(setting)
            .containsExactlyInAnyOrderElementsOf(parts[2].lines().toList());
        if (setting.endsWith("all")) {
          assertThat(rewritten)
              .as("%s", hive.decisions())
              .isEqualTo(!NOT_REWRITTEN.contains(name.substring(0, 2)));
        }
      }
    }
  }

  private static void setUp(HiveSession hive, Script script) throws SQLException {
    String database = "case" + DATABASES.incrementAndGet();
    hive.run("create database " + database);
    hive.run("use " + database);
    for (Script.Entry entry : script.entries()) {
      hive.run(entry.sql());
    }
  }
}
