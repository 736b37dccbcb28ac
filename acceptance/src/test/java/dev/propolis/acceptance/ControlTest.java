package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonParser;
import dev.propolis.cli.sql.Decisions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings, hints, the record and EXPLAIN. */
class ControlTest extends ComparingTest {
  @Test
  void hintsOverruleTheSettingButNotRulesOff() throws SQLException {
    hive.set("propolis.cte", "inline").declined(TOTALS, "says so");
    hive.shared("/* materialize(`Totals`) */ " + TOTALS);
    hive.set("propolis.cte", "REUSE").declined(TOTALS + " /* INLINE(totals) */", "says so");
    hive.set("propolis.rules.off", "share-cte")
        .declined("/* MATERIALIZE(totals) */ " + TOTALS, "says so");
  }

  @Test
  void aHintInAStringOrInProseIsNone() throws SQLException {
    hive.set("propolis.cte", "reuse");
    hive.shared(
        "/* we tried INLINE(totals) */ "
            + TOTALS.replace("select a.item,", "select '/* INLINE(totals) */' as note, a.item,"));
  }

  @Test
  void aHintThatNamesNoCteListsThoseThatExist() throws SQLException {
    hive.set("propolis.cte", "inline")
        .declined("/* MATERIALIZE(total) */ " + TOTALS, "names no CTE or view. Valid: totals.");
  }

  @Test
  void oneReferenceStaysInline() throws SQLException {
    hive.declined(
        "/* MATERIALIZE(one) */ with one as (select max(qty) m from sales) select m from one",
        "not computed more than once");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "propolis.mode|of|on, shadow, off",
        "propolis.cte|always|auto, inline, reuse",
        "propolis.pushdown|1|auto, early, late",
        "propolis.rules.off|share-cte,fuse|fuse-aggregates, join-to-window",
        "propolis.rules.force|everything|evaluate-once, all",
        "propolis.strict|yes|false, true",
        "propolis.cte.max.bytes|-1|a number",
        "propolis.cost.tez.slots|many|a number"
      })
  void aBadValueIsNamedWithTheValidOnes(String setting, String value, String valid)
      throws SQLException {
    hive.set("propolis.strict", "false").set(setting, value);
    assertThatThrownBy(() -> hive.propolis().run(TOTALS))
        .hasMessageContaining(setting + " cannot be")
        .hasMessageContaining(valid);
    hive.set("propolis.mode", "off").declined("select 1", "is off");
  }

  @Test
  void shadowModeDecidesButRunsHivesPlan() throws SQLException {
    Decisions record =
        hive.set("propolis.mode", "shadow").set("propolis.cte", "reuse").same(TOTALS);
    assertThat(record.mode()).isEqualTo("shadow");
    assertThat(record.rewritten()).isFalse();
    assertThat(Comparison.decision(record, "totals").chosen()).isEqualTo("reuse");
    assertThat(hive.propolis().run("explain " + TOTALS).text()).doesNotContain("_propolis");
  }

  @ParameterizedTest
  @CsvSource({"tez,''", "mr,''", "tez,extended", "tez,cbo", "tez,vectorization"})
  void explainShowsTheProducerAndTheDecision(String engine, String form) throws SQLException {
    hive.set("hive.execution.engine", engine).set("propolis.cte", "reuse");
    String plan = hive.propolis().run("explain " + form + " " + TOTALS).text();
    assertThat(plan)
        .contains("share-cte totals: reuse.", "sales")
        .containsPattern("_propolis|totals\\$");
    String profile = plan.substring(plan.indexOf("Propolis (on)")).split("\n\n", 2)[0];
    assertThat(profile.lines()).allMatch(line -> line.length() <= 120);
    assertThat(hive.propolis().decisions().tables())
        .singleElement()
        .matches(table -> table.actualFileBytes() == null);
  }

  @Test
  void explainFormattedStaysJson() throws SQLException {
    String plan =
        hive.set("propolis.cte", "reuse").propolis().run("explain formatted " + TOTALS).text();
    assertThat(JsonParser.parseString(plan).getAsJsonObject().get("cboInfo").getAsString())
        .contains("share-cte totals");
  }

  @Test
  void explainAnalyzeShowsHivesPlanAndItsRealRows() throws SQLException {
    String plan =
        hive.set("propolis.cte", "reuse").propolis().run("explain analyze " + TOTALS).text();
    assertThat(plan).doesNotContain("_propolis").containsPattern("rows=\\d+/\\d+");
    Comparison.assertDeclined(hive.propolis().decisions(), "EXPLAIN ANALYZE");
  }

  @Test
  void aStatementWithNoCandidateGetsNoExtraOutput() throws SQLException {
    String query = "explain select shop, count(*) from sales group by shop";
    assertThat(hive.propolis().run(query).text()).isEqualTo(hive.stock().run(query).text());
  }

  @Test
  void usersTextStaysTextInTheRecord() throws SQLException {
    hive.set("propolis.cte", "reuse").both("set hive.variable.substitute=false");
    hive.propolis()
        .run(
            "with `销售` as (select note, count(*) n from sales group by note) select * from `销售`"
                + " where note = '<script>\"${x}\\n"
                + "' union all select * from `销售` where note = 'b'");
    hive.set("hivevar:x", "substituted").set("hive.variable.substitute", "true");
    assertThat(Comparison.decision(hive.propolis().decisions(), "销售").details().getFirst())
        .contains("<script>\"${x}\n");
  }

  @Test
  void theRecordHasActualRowsAfterARun() throws SQLException {
    Decisions record = hive.set("propolis.cte", "reuse").shared(TOTALS);
    String groups =
        "select count(*) from (select distinct shop, item from sales where shop in (1, 2) and item"
            + " is not null) g";
    assertThat(record.tables().getFirst().actualRows())
        .hasToString(hive.stock().run(groups).text());
  }

  @Test
  void decisionsCanBeReadAsRows() throws SQLException {
    hive.set("propolis.cte", "reuse").shared(TOTALS);
    assertThat(hive.propolis().run("select propolis_decisions()").lines())
        .singleElement()
        .asString()
        .startsWith("share-cte | totals | reuse | ");
  }

  @Test
  void theChecksumIgnoresOrderButNotValuesOrDuplicates() throws SQLException {
    List<String> sums = new ArrayList<>();
    for (String rows :
        List.of(
            "1, 'a', 2, 'b'",
            "2, 'b', 1, 'a'",
            "1, 'b', 2, 'a'",
            "0, '', 0, ''",
            "null, '', 0, ''",
            "1, 'a', 1, 'a'")) {
      sums.add(
          hive.propolis()
              .run(
                  "select propolis_checksum(n, array(s), map(s, n)) from (select stack(2, "
                      + rows
                      + ") as (n, s)) t")
              .text());
    }
    assertThat(sums.get(0)).isEqualTo(sums.get(1)).startsWith("2:");
    assertThat(sums.subList(1, sums.size())).doesNotHaveDuplicates();
  }

  @Test
  void replacesTheThresholdOnlyWhereItCanDecide() throws SQLException {
    hive.both(
        "set hive.optimize.cte.materialize.threshold=2",
        "set hive.optimize.cte.materialize.full.aggregate.only=false");
    hive.set("propolis.profile", "cluster");
    assertThat(hive.propolis().run("explain " + TOTALS).text()).doesNotContain("Move Operator");
    hive.declined(TOTALS.replace("sales", "unanalyzed"), "threshold applies");
    String oneDraw =
        "with r as (select id, rand() as x from sales) select count(*) from r a join r b on a.id ="
            + " b.id and a.x = b.x";
    hive.declined(oneDraw, "threshold applies");
    assertThat(hive.propolis().run("explain " + oneDraw).text())
        .contains("Move Operator", "Plan optimized by CBO");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "hive.cbo.enable|false|hive.cbo.enable",
        "hive.query.reexecution.enabled|false|hive.query.reexecution",
        "propolis.planning.max.millis|0|propolis.planning.max.millis"
      })
  void standsAsideWithAReason(String setting, String value, String reason) throws SQLException {
    hive.set("propolis.cte", "reuse").set(setting, value).declined(TOTALS, reason);
  }

  @Test
  void saysWhenHiveSkipsCalcite() throws SQLException {
    hive.set("propolis.cte", "reuse").declined(TOTALS + " distribute by item", "has distribute by");
  }

  @Test
  void aUsersMistakeGetsHivesOwnMessage() throws SQLException {
    hive.set("propolis.cte", "reuse").set("propolis.strict", "false");
    for (String mistake :
        List.of(
            TOTALS + " and a.nothing = 1",
            TOTALS.replace("select a.item,", "insert into items select 1, 2, a.item,"))) {
      String expected =
          Assertions.assertThrows(SQLException.class, () -> hive.stock().run(mistake)).getMessage();
      assertThatThrownBy(() -> hive.propolis().run(mistake)).hasMessage(expected);
    }
  }
}
