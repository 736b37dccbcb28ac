package dev.propolis.acceptance;

import static dev.propolis.acceptance.ComparingTest.TOTALS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.propolis.cli.Main;
import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.Script;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands, against a running server. */
class CommandLineTest extends ComparingTest {
  private static final String REUSE = "set propolis.cte=reuse;\n";

  @TempDir private Path folder;
  private String output;

  private int run(String command, String... arguments) {
    List<String> all = new ArrayList<>(List.of(command));
    if (!command.equals("rank")) {
      all.addAll(List.of("--url", Servers.plain().url(), "--database", "shop"));
    }
    if (command.equals("compare")) {
      all.addAll(List.of("--out", folder.resolve("report").toString()));
    }
    all.addAll(List.of(arguments));
    StringWriter text = new StringWriter();
    int code =
        Main.commandLine()
            .setOut(new PrintWriter(text, true))
            .setErr(new PrintWriter(text, true))
            .execute(all.toArray(String[]::new));
    output = text.toString();
    return code;
  }

  private String script(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private String report(String ending) throws IOException {
    return Files.readString(folder.resolve("report/report." + ending));
  }

  @Test
  void explainShowsBothPlansAndRunsNothing() throws IOException, SQLException {
    String file =
        script("job.sql", REUSE + "drop table items;\ncreate table explained as " + TOTALS);
    assertThat(run("explain", file)).as(output).isZero();
    assertThat(output)
        .contains(
            "job.sql:3",
            "With Propolis",
            "(totals)",
            "share-cte totals: reuse",
            "CREATE TEMPORARY TABLE",
            "FROM `_propolis`.`totals`");
    assertThat(hive.stock().run("show tables").lines())
        .contains("items")
        .doesNotContain("explained");
  }

  @Test
  void compareNeverWritesToTheUsersTables() throws IOException, SQLException {
    String insert = TOTALS.replace("select a.item,", "insert overwrite table kept select a.item,");
    hive.stock().run("create table kept as select 1 as item, 2 as revenue, 3 as other");
    String file =
        script(
            "load.sql",
            REUSE
                + insert
                + ";\ndrop table kept;\ncreate table kept as "
                + TOTALS
                + ";\n"
                + "insert into kept select * from kept;\n"
                + "create view recent as select * from kept join items using (item);\n"
                + "select count(*) from recent;\n"
                + "truncate table kept;\n"
                + "insert overwrite directory '"
                + folder
                + "' select 1");
    List<String> databases = hive.stock().run("show databases").lines();
    assertThat(run("compare", file)).as(output).isZero();
    assertThat(output).contains("6 statements: 4 same, 2 skipped.");
    assertThat(hive.stock().run("select * from kept").lines()).containsExactly("1 | 2 | 3");
    assertThat(hive.stock().run("show databases").lines()).isEqualTo(databases);
  }

  @ParameterizedTest
  @ValueSource(strings = {"100", "1"})
  void compareCatchesAPlantedWrongResult(String maxRows) throws IOException {
    // The server fills in a variable of the configuration, and this one says whether Propolis is
    // on.
    String planted =
        TOTALS.replace("select a.item,", "select a.item, length('${hivevar:mode}') as planted,");
    String file =
        script(
            "wrong.sql",
            REUSE
                + "set hive.variable.substitute=false; set hivevar:mode=${hiveconf:propolis.mode};"
                + " set hive.variable.substitute=true;\n"
                + planted);
    assertThat(run("compare", "--max-rows", maxRows, file)).as(output).isEqualTo(1);
    assertThat(output).contains("1 different");
  }

  @Test
  void compareTellsChanceFromFault() throws IOException {
    assertThat(run("compare", script("dice.sql", "select rand() from items"))).as(output).isZero();
    assertThat(output).contains("1 not deterministic");
  }

  @Test
  void anErrorNamesItsFileAndLineAndTheOtherFilesRun() throws IOException {
    script("a.sql", "select 1;\n\nselect nothing from items;\nselect 2");
    script(
        "b.SQL",
        "\uFEFF-- a comment; with a semicolon\r\n"
            + "SELECT 'a;b', ${hivevar:n}\r\n"
            + "FROM ITEMS WHERE item = ${n}");
    assertThat(run("compare", "--hivevar", "n=1", folder.toString(), "missing.sql")).isEqualTo(3);
    assertThat(output)
        .contains(
            "a.sql:3: SemanticException",
            "no such file: missing.sql",
            "4 statements: 2 same, 2 error.");
  }

  @Test
  void usersTextStaysTextInTheReportsAndTheLog() throws IOException {
    String hostile = "<script>alert(\"x\")</script> ${x}\\n 销售";
    String query =
        "with `销售` as (select note, count(*) n from sales group by note) select * from `销售` where"
            + " note = '%s' union all select * from `销售` where note = 'b'";
    assertThat(run("compare", script("text.sql", REUSE + query.formatted(hostile))))
        .as(output)
        .isZero();
    assertThat(report("html"))
        .doesNotContain("<script")
        .contains("&lt;script&gt;alert(&quot;x&quot;)", "${x}", "销售", "Actual rows");
    JsonObject finding =
        JsonParser.parseString(report("json"))
            .getAsJsonObject()
            .getAsJsonArray("statements")
            .get(0)
            .getAsJsonObject();
    assertThat(finding.get("sql").getAsString()).isEqualTo(query.formatted(hostile));
    List<String> logged =
        Files.readAllLines(Servers.plain().log()).stream()
            .filter(line -> line.contains("alert(") && line.contains("{\"version\""))
            .toList();
    assertThat(logged)
        .isNotEmpty()
        .allMatch(line ->
            Decisions.parse(line.substring(line.indexOf('{'))).statement().contains(hostile));
  }

  @Test
  void refusesAPasswordOnTheCommandLine() {
    StringWriter text = new StringWriter();
    assertThat(
            Main.commandLine()
                .setErr(new PrintWriter(text, true))
                .execute("shell", "--url", Servers.plain().url() + ";password=secret"))
        .isEqualTo(3);
    assertThat(text.toString()).contains("PROPOLIS_PASSWORD").doesNotContain("secret");
  }

  @Test
  void refusesANumberOfRunsThatCannotBe() {
    for (String command : List.of("bench", "calibrate", "sweep")) {
      StringWriter text = new StringWriter();
      assertThat(
              Main.commandLine()
                  .setErr(new PrintWriter(text, true))
                  .execute(command, "--runs", "0"))
          .isEqualTo(2);
      assertThat(text.toString()).contains("'0' is not a whole number above 0");
    }
  }

  @Test
  void beelineAddsTheJarAndRunsAScript() throws IOException {
    String file =
        script(
            "beeline.sql",
            "/* MATERIALIZE(totals) */ " + TOTALS + ";\nset propolis.last;\nselect '${x}';");
    assertThat(run("shell", "--hivevar", "x=a;b", "--", "--outputformat=csv2", "-f", file))
        .as(output)
        .isZero();
    assertThat(output).contains("1,3.00,1.75", "a;b", "\"rewritten\":true").doesNotContain("+---");
  }

  @Test
  void rankOrdersALogByExpectedSaving() throws SQLException {
    hive.set("propolis.mode", "shadow")
        .plan("select sum(amount) as cubed from big_orders group by cube(month, tax)");
    assertThat(run("rank", "--top", "1000", Servers.plain().log().toString())).isZero();
    assertThat(output).contains("pre-aggregate-rollup", "as cubed");
    List<Double> savings =
        output
            .lines()
            .filter(line -> line.matches(" +[\\d.]+ +[\\d.]+  .*"))
            .map(line -> Double.valueOf(line.substring(0, 10)))
            .toList();
    assertThat(savings).isNotEmpty().isSortedAccordingTo(Comparator.reverseOrder());
  }

  @Test
  void rankOpensALogOfTheFirstFormat() throws IOException {
    assertThat(run("rank", Servers.ROOT.resolve("test-data/log-version-1.jsonl").toString()))
        .isZero();
    assertThat(output).contains("1 statements, of which 1 are expected to gain");
  }

  @Test
  void calibrateWritesAProfileThatHiveTakesAndCleansUp() throws IOException, SQLException {
    Path profile = folder.resolve("profile.sql");
    assertThat(run("calibrate", "--rows", "10000", "--runs", "1", "--out", profile.toString()))
        .as(output)
        .isZero();
    assertThat(hive.stock().run("show databases").text()).doesNotContain("probes");
    double before = hive.plan(TOTALS).hiveSeconds();
    String builtIn = Files.readString(Servers.ROOT.resolve("conf/profiles/local.properties"));
    for (Script.Entry entry : Script.read(profile).entries()) {
      assertThat(builtIn)
          .contains(entry.sql().substring("SET ".length(), entry.sql().indexOf('=') + 1));
      hive.propolis().run(entry.sql());
    }
    assertThat(hive.plan(TOTALS).hiveSeconds()).isNotEqualTo(before);
  }
}
