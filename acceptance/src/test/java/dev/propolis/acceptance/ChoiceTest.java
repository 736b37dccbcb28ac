package dev.propolis.acceptance;

import static dev.propolis.acceptance.ComparingTest.TOTALS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.minihs2.CountersHook;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Decisions by cost, on empty tables whose statistics say that they are large. */
class ChoiceTest extends ComparingTest {
  private static final String MONTHLY =
      """
      with monthly as (
        select o.buyer, o.month, b.town, sum(o.amount) as amount, sum(o.tax) as tax, sum(r.amount) as refunds
        from big_orders o join big_buyers b on b.buyer = o.buyer left join big_refunds r on r.id = o.id
        group by o.buyer, o.month, b.town)
      """;

  private static final String THREE_READERS =
      """
      select 1, month, max(amount) from monthly where month >= 118 group by month union all
      select 2, buyer % 7, max(amount) from monthly where month >= 117 and amount > 0 group by buyer % 7 union all
      select 3, buyer % 5, min(amount) from monthly where month >= 116 group by buyer % 5
      """;

  @ParameterizedTest
  @ValueSource(strings = {"tez", "mr"})
  void reusesCostlyWorkThatConsumersOverlapOn(String engine) throws SQLException {
    Decisions record = hive.set("hive.execution.engine", engine).plan(MONTHLY + THREE_READERS);
    Decisions.Decision decision = Comparison.decision(record, "monthly");
    assertThat(decision.chosen()).isEqualTo("reuse");
    assertThat(decision.details().getFirst())
        .contains("(buyer, month, amount) where", "month >= 116");
    assertThat(decision.alternatives().get(1).cost())
        .isLessThan(0.95 * decision.alternatives().getFirst().cost());
  }

  @Test
  void leavesAnOddConsumerInline() throws SQLException {
    String lookUp = "union all select 4, month, tax + refunds from monthly where town = 77";
    Decisions.Decision decision =
        Comparison.decision(hive.plan(MONTHLY + THREE_READERS + lookUp), "monthly");
    assertThat(decision.chosen()).isEqualTo("hybrid");
    assertThat(decision.details()).singleElement().asString().startsWith("Consumers 1, 2, 3 read");
  }

  @Test
  void inlinesWhatCostsMoreToWriteThanToRead() throws SQLException {
    String query =
        "with wide as (select * from big_orders) select max(amount) from wide union all select tax"
            + " from wide where id = 5";
    assertThat(Comparison.decision(hive.plan(query), "wide").chosen()).isEqualTo("inline");
  }

  @Test
  void doesNotMakeCopiesWaitThatFreeSlotsWouldRunAtOnce() throws SQLException {
    hive.set("propolis.rules.off", "fuse-aggregates,common-aggregate")
        .set("propolis.cost.tez.rows.per.task", "1e7");
    assertThat(Comparison.decision(hive.plan(MONTHLY + THREE_READERS), "monthly").chosen())
        .isEqualTo("reuse");
    hive.set("propolis.cost.tez.slots", "1000");
    assertThat(Comparison.decision(hive.plan(MONTHLY + THREE_READERS), "monthly").chosen())
        .isEqualTo("inline");
  }

  @Test
  void inlinesWhatIsSlowToStoreForItsTypes() throws SQLException {
    String query =
        "with c as (select month, cast(crc32(md5(cast(id as string))) as %s) as h from big_orders)"
            + " select max(h) from c where month > 1 union all select min(h) from c where month > 2"
            + " union all select sum(h) from c";
    hive.set("propolis.rules.off", "fuse-aggregates,common-aggregate");
    assertThat(rules(query.formatted("int"))).contains("share-cte");
    assertThat(rules(query.formatted("double"))).doesNotContain("share-cte");
  }

  @Test
  void storesTheRowsOfATableFunctionOnlyIfFarMoreWouldPayToo() throws SQLException {
    String query =
        "with c as (select month, crc32(md5(cast(id + %s as string))) as h from big_orders %s)"
            + " select max(h) from c where month > 1 union all select min(h) from c where month >"
            + " 2";
    hive.set("propolis.rules.off", "fuse-aggregates,common-aggregate");
    assertThat(rules(query.formatted("1", ""))).contains("share-cte");
    assertThat(rules(query.formatted("n", "lateral view explode(array(tax, buyer)) e as n")))
        .doesNotContain("share-cte");
  }

  @Test
  void dropsATableThatIsCheapOnceItsSourceIsStored() throws SQLException {
    String query =
        MONTHLY
            + ", recent as (select * from monthly where month > 2) select buyer, amount from recent"
            + " union all select month, tax from recent union all select town, refunds from"
            + " monthly";
    Decisions record = hive.set("propolis.cost.tez.write.nanos", "200").plan(query);
    assertThat(Comparison.decision(record, "monthly").chosen()).isEqualTo("reuse");
    assertThat(Comparison.decision(record, "recent").reason())
        .startsWith("What it is computed from is stored");
  }

  @Test
  void storesATableThatPaysOnlyOnceItsSourceIsStored() throws SQLException {
    String query =
        """
        with visits as (
          select buyer, month, count(distinct id) as n from big_orders
          where buyer > 0 and month > 0 group by buyer, month),
        best as (select buyer, month, %s as r from visits)
        select v.month - b.month, sum(v.n) from visits v join best b on b.buyer = v.buyer and b.r = 1
        group by v.month - b.month
        union all select month, count(*) from best where r = 1 group by month
        """;
    String ranked = query.formatted("rank() over (partition by buyer order by n)");
    Decisions record = hive.plan(ranked);
    assertThat(record.tables()).extracting(Decisions.Table::name).containsExactly("visits", "best");
    assertThat(Comparison.decision(record, "best").reason()).startsWith("Storing it pays once");
    assertThat(hive.plan("/* INLINE(visits) */ " + ranked).tables()).isEmpty();
    assertThat(hive.plan(query.formatted("sign(n)")).tables())
        .extracting(Decisions.Table::name)
        .containsExactly("visits");
  }

  @Test
  void aTableNeedsItsMarginOnlyAgainstHivesPlan() throws SQLException {
    String query =
        "with c as (select month, tax, sum(amount) as s from big_orders group by cube(month, tax))"
            + " select month, s from c union all select tax, -s from c";
    for (String off : List.of("pre-aggregate-rollup,split-rollup,", "")) {
      hive.set("propolis.rules.off", off + "fuse-aggregates,common-aggregate")
          .set("propolis.cost.tez.write.nanos", "0");
      double inline = cost(hive.plan(query), "inline");
      double free = cost(hive.plan(query), "reuse");
      double perNano =
          (cost(hive.set("propolis.cost.tez.write.nanos", "1e6").plan(query), "reuse") - free)
              / 1e6;
      hive.set("propolis.cost.tez.write.nanos", Double.toString((0.98 * inline - free) / perNano));
      assertThat(Comparison.decision(hive.plan(query), "c").chosen())
          .isEqualTo(off.isEmpty() ? "reuse" : "inline");
    }
  }

  private static double cost(Decisions record, String way) {
    return Comparison.decision(record, "c").alternatives().stream()
        .filter(alternative -> alternative.name().equals(way))
        .findAny()
        .orElseThrow()
        .cost();
  }

  @Test
  void inlinesTinyTables() throws SQLException {
    hive.set("propolis.rules.off", "fuse-aggregates").declined(TOTALS, "Too little work repeats");
  }

  @Test
  void inlinesWithoutStatisticsAndSaysHowToGatherThem() throws SQLException {
    hive.declined(
        TOTALS.replace("sales", "unanalyzed"),
        "ANALYZE TABLE `shop`.`unanalyzed` COMPUTE STATISTICS FOR COLUMNS");
  }

  @Test
  void doesNotStoreWhatIsEstimatedAboveTheLimit() throws SQLException {
    hive.set("propolis.cte.max.bytes", "1e6").set("propolis.cte", "reuse");
    Comparison.assertDeclined(hive.plan(MONTHLY + THREE_READERS), "exceed propolis.cte.max.bytes");
  }

  @Test
  void defersACostlyPredicateOnlyPastASelectiveJoin() throws SQLException {
    String query =
        "select count(*) from big_orders o join big_buyers b on b.buyer = o.buyer where ";
    String costly = "sha2(cast(o.id as string), 256) <> 'x'";
    assertThat(rules(query + costly + " and b.town = 3")).contains("defer-predicate");
    assertThat(rules(query + costly)).doesNotContain("defer-predicate");
    assertThat(rules(query + "o.tax + 1 < 5 and b.town = 3")).doesNotContain("defer-predicate");
    assertThat(rules("/* EARLY(id) */ " + query + costly + " and b.town = 3"))
        .doesNotContain("defer-predicate");
    assertThat(rules("/* LATE(tax) */ " + query + "o.tax + 1 < 5")).contains("defer-predicate");
    hive.set("propolis.pushdown", "early");
    assertThat(rules(query + costly + " and b.town = 3")).doesNotContain("defer-predicate");
    hive.set("propolis.pushdown", "late");
    assertThat(rules(query + costly)).contains("defer-predicate");
  }

  @Test
  void preAggregatesARollupOnlyWhereTheFinestGrainShrinks() throws SQLException {
    assertThat(rules("select sum(amount) from big_orders group by cube(month, tax)"))
        .contains("pre-aggregate-rollup");
    assertThat(rules("select sum(amount) from big_orders group by rollup(id, month)")).isEmpty();
  }

  @Test
  void fusesUnlessTheUserHasPinnedTheCte() throws SQLException {
    String query =
        MONTHLY
            + "select max(amount) from monthly where refunds > 0 union all select min(amount) from"
            + " monthly where tax > 0";
    assertThat(rules(query)).containsExactly("fuse-aggregates");
    assertThat(rules("/* INLINE(monthly) */ " + query))
        .doesNotContain("fuse-aggregates", "share-cte");
    assertThat(rules("/* MATERIALIZE(monthly) */ " + query)).containsExactly("share-cte");
  }

  @Test
  void plansNoFurtherFormOfAStatementThatIsQuickOnceShared() throws SQLException {
    String query =
        MONTHLY
            + "select max(amount) from monthly where refunds > 0 union all select min(amount) from"
            + " monthly where tax > 0 union all select %s from monthly where tax < 5";
    hive.set("hive.auto.convert.join", "false")
        .set("propolis.cost.tez.stage.seconds", "0")
        .set("propolis.cost.tez.scan.seconds", "0")
        .set("propolis.cost.tez.shuffle.seconds", "0")
        .set("propolis.cost.tez.rows.per.task", "1e4")
        .set("propolis.cost.tez.slots", "1000");
    // Fused, this one has no repeat left to decide, so it is quick to plan.
    assertThat(rules(query.formatted("sum(amount)"))).contains("fuse-aggregates");
    Decisions record = hive.plan(query.formatted("amount"));
    assertThat(record.applied())
        .as("%s", record)
        .anyMatch(decision -> decision.rule().equals("share-cte"));
    assertThat(record.decisions())
        .as("%s", record)
        .anyMatch(decision -> decision.reason().contains("planning this too"));
  }

  @Test
  void triesNoFurtherRepeatOfAQuickStatementAfterATrialInVain() throws SQLException {
    String query =
        "with a as (select * from big_orders where tax > 1), b as (select * from big_orders where"
            + " amount > 1) select id from a union all select amount from a union all select id"
            + " from b union all select amount from b";
    hive.set("propolis.cost.tez.write.nanos", "1e6");
    assertThat(hive.plan(query).decisions())
        .noneMatch(decision -> decision.reason().contains("planning this too"));
    hive.set("propolis.cost.tez.stage.seconds", "0")
        .set("propolis.cost.tez.scan.seconds", "0")
        .set("propolis.cost.tez.rows.per.task", "1e6")
        .set("propolis.cost.tez.slots", "40");
    Decisions record = hive.plan(query);
    assertThat(record.decisions())
        .as("%s", record)
        .filteredOn(decision -> decision.reason().contains("planning this too"))
        .hasSize(1);
  }

  private List<String> rules(String query) throws SQLException {
    return hive.plan(query).applied().stream().map(Decisions.Decision::rule).toList();
  }

  @Test
  void filtersByKeysOnlyWhereTheyAreFewAndFitAMapJoin() throws SQLException {
    String query =
        "select b.town, t.n from big_buyers b join (select buyer, month, count(*) n from big_orders"
            + " group by buyer, month) t on t.buyer = b.buyer where b.town ";
    assertThat(rules(query + "= 3")).contains("filter-by-keys");
    assertThat(rules(query + "> 3")).doesNotContain("filter-by-keys");
    hive.set("hive.auto.convert.join", "false");
    assertThat(rules(query + "= 3")).doesNotContain("filter-by-keys");
  }

  @Test
  void sharesACommonAggregateOnlyWhereItShrinks() throws SQLException {
    String query =
        "with j as (select o.id, o.month, b.town, o.amount from big_orders o join big_buyers b on"
            + " b.buyer = o.buyer) select month, sum(amount) from j group by month union all select"
            + " %1$s, sum(amount) from j group by %1$s";
    assertThat(rules(query.formatted("town % 3"))).contains("common-aggregate");
    assertThat(rules(query.formatted("id"))).doesNotContain("common-aggregate");
  }

  @Test
  void splitsARollupWhoseLastKeyAloneIsFine() throws SQLException {
    assertThat(
            rules("select sum(amount) from big_orders group by rollup(month, tax, amount % 2, id)"))
        .contains("split-rollup");
  }

  @Test
  void consumersArePlannedWithAnEstimateNearOurs() throws SQLException {
    String query =
        "with c as (select b.buyer, b.town, b.buyer + 1 as next, sum(o.amount) as s from big_orders"
            + " o join big_buyers b on b.buyer = o.buyer group by b.buyer, b.town, b.buyer + 1)"
            + " select x.s, y.town from c x join c y on x.next = y.buyer";
    hive.set("propolis.cte", "reuse").set("propolis.rules.off", "aggregate-below-join");
    String plan = hive.propolis().run("explain " + query).text();
    long ours = hive.propolis().decisions().tables().getFirst().estimatedRows();
    assertThat(
            Pattern.compile("rows=(\\d+) .*\\s+_propolis@c")
                .matcher(plan)
                .results()
                .map(scan -> Long.valueOf(scan.group(1))))
        .isNotEmpty()
        .allMatch(rows -> rows <= 2 * ours + 1);
  }

  @Test
  void aRewrittenStageGetsNoReducersForRowsThatCannotBe() throws SQLException {
    String query =
        "select concat(b.buyer, 'a'), concat(b.buyer, 'b'), max(o.amount) from big_orders o join"
            + " big_buyers b on b.buyer = o.buyer where o.tax + 1 > 0 group by concat(b.buyer,"
            + " 'a'), concat(b.buyer, 'b')";
    hive.both(
        "set hive.exec.pre.hooks=" + CountersHook.class.getName(),
        "set hive.exec.post.hooks=" + CountersHook.class.getName());
    hive.set("propolis.pushdown", "late").set("propolis.rules.off", "aggregate-below-join");
    assertThat(hive.same(query).rewritten()).isTrue();
    // The tables are empty, so every task is a reducer, and Hive would start more than the least
    // bound.
    assertThat(tasks(hive.propolis())).isEqualTo(8);
  }

  private static long tasks(HiveSession session) throws SQLException {
    return JsonParser.parseString(session.setting(CountersHook.SETTING).orElseThrow())
        .getAsJsonObject()
        .get("tasks")
        .getAsLong();
  }
}
