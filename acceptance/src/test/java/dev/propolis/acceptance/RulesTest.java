package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The queries in {@code test-data/rules}, one file for each rule, which is forced. A query's
 * comment says {@code fires:} or {@code keeps:} and why. Those that fire have a golden plan beside
 * the file; {@code -Dpropolis.regenerate} writes it anew.
 */
class RulesTest extends ComparingTest {
  static List<Path> rules() throws IOException {
    return Script.files(Servers.ROOT.resolve("test-data/rules"));
  }

  @ParameterizedTest
  @MethodSource("rules")
  void firesWhereLegalAndGivesHivesRows(Path file) throws IOException, SQLException {
    String rule = file.getFileName().toString().replace(".sql", "");
    hive.set("propolis.rules.force", rule);
    StringBuilder plans = new StringBuilder();
    List<Executable> checks = new ArrayList<>();
    for (Script.Entry query : Script.read(file).entries()) {
      checks.add(() -> check(rule, query, plans));
    }
    Assertions.assertAll(checks);
    Path golden = file.resolveSibling(rule + ".plans");
    if (Boolean.getBoolean("propolis.regenerate")) {
      Files.writeString(golden, plans);
    }
    assertThat(golden).hasContent(plans.toString());
  }

  private void check(String rule, Script.Entry query, StringBuilder plans) throws SQLException {
    String comment = query.comments().getFirst();
    assertThat(comment).matches("(fires|keeps): .+");
    Decisions record = hive.same(query.sql());
    boolean fired =
        record.rewritten()
            && record.applied().stream().anyMatch(decision -> decision.rule().equals(rule));
    assertThat(fired).as("%s%n%s", comment, record).isEqualTo(comment.startsWith("fires"));
    if (fired) {
      String plan = hive.propolis().run("explain cbo " + query.sql()).text();
      plans.append("-- ").append(comment).append('\n');
      plans
          .append(plan.substring("CBO PLAN:\n".length(), plan.indexOf("Propolis (")).strip())
          .append("\n\n");
    }
  }
}
