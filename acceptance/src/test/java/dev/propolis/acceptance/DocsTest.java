package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.sql.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/** The manual says what the code does. */
class DocsTest extends ComparingTest {
  private static final Pattern SQL_BLOCK = Pattern.compile("(?s)```sql\n(.*?)```");
  private static final Pattern SETTING =
      Pattern.compile("[\"`](propolis\\.(?!internal|cost|last)[a-z.]+)[\"`]");

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Servers.ROOT.resolve("docs"))) {
      return Stream.concat(
              Stream.of(Servers.ROOT.resolve("README.md")),
              docs.filter(file -> file.toString().endsWith(".md")))
          .toList();
    }
  }

  @Test
  void everySqlExampleRuns() throws IOException, SQLException {
    int run = 0;
    for (Path page : pages()) {
      for (String block : matches(SQL_BLOCK, Files.readString(page))) {
        for (Script.Entry entry :
            Script.parse("", block.replace("/path/to/propolis.jar", Servers.JAR.toString()))
                .entries()) {
          hive.propolis().run(entry.sql());
          run++;
        }
      }
    }
    assertThat(run).isGreaterThan(5);
  }

  @Test
  void theSettingsPageListsTheSettingsThatTheCodeReads() throws IOException {
    String code =
        Files.readString(
            Servers.ROOT.resolve("hive-hooks/src/main/java/dev/propolis/control/Settings.java"));
    assertThat(matches(SETTING, Files.readString(Servers.ROOT.resolve("docs/settings.md"))))
        .hasSameElementsAs(matches(SETTING, code));
  }

  @Test
  void everyRuleHasASectionAndAFileOfTests() throws IOException, SQLException {
    hive.set("propolis.rules.off", "unknown");
    String message =
        Assertions.assertThrows(SQLException.class, () -> hive.propolis().run("select 1"))
            .getMessage();
    String page = Files.readString(Servers.ROOT.resolve("docs/rewrites.md"));
    for (String rule : matches(Pattern.compile("([a-z]+(?:-[a-z]+)+), "), message)) {
      assertThat(page).contains("## " + rule + "\n");
      assertThat(Servers.ROOT.resolve("test-data/rules/" + rule + ".sql")).exists();
    }
    assertThat(message).contains("share-cte, ");
  }

  private static List<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }
}
