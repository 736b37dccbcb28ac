package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.propolis.cli.sql.Decisions;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rows and seconds that are expected of a plan. */
class EstimateTest extends ComparingTest {
  @Test
  void countsWhatTezSharesByItself() throws SQLException {
    String query =
        """
        with m as (select month, sum(amount) as amount from big_orders where month is not null group by month)
        select a.month, a.amount - b.amount from m a join m b on a.amount = b.amount and a.month <> b.month\
        """;
    hive.set("propolis.profile", "cluster").set("propolis.cost.tez.slots", "1");
    assertThat(Comparison.decision(hive.plan(query), "m").chosen()).isEqualTo("inline");
    hive.set("hive.optimize.shared.work", "false").set("propolis.cost.tez.stage.seconds", "1");
    assertThat(Comparison.decision(hive.plan(query), "m").chosen()).isEqualTo("reuse");
  }

  @Test
  void aScanThatTezMergesCostsOnlyItsFurtherColumns() throws SQLException {
    String query =
        "with c as (select * from big_orders) select * from (select max(month) as a from c where"
            + " tax > 1) x, (select min(%s) as b from c where tax > 2) y";
    hive.set("propolis.cost.tez.scan.nanos", "1000");
    double sameColumns = hive.plan(query.formatted("month")).hiveSeconds();
    assertThat(hive.plan(query.formatted("buyer")).hiveSeconds() / sameColumns)
        .isBetween(1.3, 1.45);
  }

  @Test
  void eachPartitionThatIsReadCosts() throws SQLException {
    createTenPartitions("days", "d");
    hive.set("propolis.cost.tez.partition.seconds", "100");
    String query = "select sum(v) from days where d < %d group by rollup(v %% 2, v %% 3)";
    assertThat(hive.plan(query.formatted(2)).hiveSeconds()).isBetween(200.0, 201.0);
    assertThat(hive.plan(query.formatted(7)).hiveSeconds()).isBetween(700.0, 701.0);
  }

  @Test
  void aJoinIsNotChargedForThePartitionsThatItPrunes() throws SQLException {
    createTenPartitions("months", "m");
    hive.stock().run("create table wanted stored as orc as select 3 as k");
    String query = "select sum(v) from months join wanted on k = m group by rollup(v % 2, v % 3)";
    hive.set("propolis.cost.tez.probe.nanos", "1e9");
    assertThat(hive.plan(query).hiveSeconds()).isBetween(10.0, 20.0);
  }

  @Test
  void weeklyRowsMatchOneInSevenOfTheDaysThatAFilterLeaves() throws SQLException {
    String numbers = " from (select posexplode(split(space(699), ' ')) as (pos, s)) p";
    hive.stock()
        .run(
            "create table calendar stored as orc as select pos as k, pos div 140 as term"
                + numbers);
    hive.stock()
        .run("create table stock stored as orc as select pos as v, pos - pos % 7 as k" + numbers);
    String query =
        "with c as (select v from stock join calendar on stock.k = calendar.k where term %s) select"
            + " v from c union all select -v from c";
    hive.set("propolis.cte", "reuse");
    assertThat(hive.plan(query.formatted("= 2")).tables().getFirst().estimatedRows())
        .isCloseTo(140, withinPercentage(5));
    assertThat(hive.plan(query.formatted(">= 0")).tables().getFirst().estimatedRows())
        .isCloseTo(700, withinPercentage(5));
  }

  @Test
  void keysThatCountTimeAreLookedUpOnceForEachRunOnTez() throws SQLException {
    createNumbered("all_days", "", "pos as k", 100);
    createNumbered("some_days", "", "if(pos = 9, 9999, pos) as k", 10);
    createNumbered("by_day", "", "pos as v, pos % 10 as k", 1000);
    String query =
        "select sum(v) from by_day f join %s d on d.k = f.k group by rollup(v %% 2, v %% 3)";
    for (String engine : List.of("tez", "mr")) {
      hive.set("hive.execution.engine", engine)
          .set("propolis.cost." + engine + ".probe.nanos", "1e9");
      double spared =
          hive.plan(query.formatted("some_days")).hiveSeconds()
              - hive.plan(query.formatted("all_days")).hiveSeconds();
      assertThat(spared).isCloseTo(engine.equals("tez") ? 900 : 0, within(50.0));
    }
  }

  @Test
  void aRangeLiesAmongTheYearsThatAreInUse() throws SQLException {
    createNumbered("century", "", "pos as k, 1950 + pos div 10 as y", 1000);
    createNumbered("decade", "", "pos as v, 500 + pos % 100 as k", 1000);
    String years =
        "with c as (select v, max(y) over (partition by v) as m, y from decade f join century d on"
            + " d.k = f.k), r as (select v + m as s from c where y between 2002 and %d) select s"
            + " from r union all select -s from r";
    hive.set("propolis.cte", "reuse");
    assertThat(hive.plan(years.formatted(2007)).tables().getFirst().estimatedRows())
        .isCloseTo(600, withinPercentage(10));
    assertThat(hive.plan(years.formatted(2040)).tables().getFirst().estimatedRows())
        .isCloseTo(1000, withinPercentage(10));
  }

  @Test
  void aTestForNullIsFreeOnAColumnWithoutAny() throws SQLException {
    createNumbered("gaps", "", "pos as v, pos as whole, if(pos = 0, null, pos) as broken", 1000);
    String query = "select sum(v) from gaps where %s is not null group by rollup(v %% 2, v %% 3)";
    hive.set("propolis.cost.tez.compare.nanos", "1e8");
    assertThat(
            hive.plan(query.formatted("broken")).hiveSeconds()
                - hive.plan(query.formatted("whole")).hiveSeconds())
        .isCloseTo(100, withinPercentage(5));
  }

  @Test
  void partitionsWithoutARowCountLackStatistics() throws SQLException {
    createTenPartitions("weeks", "w");
    String analyze = "ANALYZE TABLE `shop`.`weeks` COMPUTE STATISTICS FOR COLUMNS";
    String forget = "alter table weeks partition (w=%d) update statistics set ('numRows'='0')";
    String query = "select sum(v) from weeks group by rollup(v % 2, v % 3)";
    hive.stock().run(forget.formatted(9));
    assertThat(hive.plan(query).hiveSeconds()).isPositive();
    hive.stock().run(forget.formatted(8));
    Comparison.assertDeclined(hive.plan(query), analyze);
    hive.stock().run(analyze);
    assertThat(hive.plan(query).hiveSeconds()).isPositive();
  }

  @Test
  void countsTheRowsOfOverlappingRangesOnce() throws SQLException {
    String query =
        "with c as (select month, tax from big_orders) select max(tax) from c where month between 1"
            + " and 30 union all select min(tax) from c where month between %d and %d";
    hive.set("propolis.cte", "reuse");
    assertThat(hive.plan(query.formatted(7, 36)).tables().getFirst().estimatedRows())
        .isEqualTo(15_000_000);
    assertThat(hive.plan(query.formatted(61, 90)).tables().getFirst().estimatedRows())
        .isEqualTo(25_000_000);
  }

  @Test
  void aShuffleCostsMoreOnceItSpills() throws SQLException {
    String query = "select sum(amount) from big_orders group by rollup(id, month)";
    double spilled = hive.set("propolis.cost.tez.spill.nanos", "200").plan(query).hiveSeconds();
    assertThat(hive.set("tez.runtime.io.sort.mb", "100000").plan(query).hiveSeconds())
        .isLessThan(spilled);
  }

  @Test
  void estimatesFromHistogramsAndCostsTheSlowestTask() throws SQLException {
    hive.both("set hive.stats.kll.enable=true");
    createNumbered("lopsided", "", "pos as id, if(pos < 900, 0, pos) as k", 1000);
    hive.set("propolis.cte", "reuse");
    String twice =
        "with c as (select id, k from lopsided where %s) select id from c union all select k from"
            + " c";
    assertThat(hive.plan(twice.formatted("k > 0")).tables().getFirst().estimatedRows())
        .isBetween(80L, 120L);
    assertThat(hive.plan(twice.formatted("k = 0")).tables().getFirst().estimatedRows())
        .isBetween(880L, 920L);

    hive.set("propolis.cost.tez.slots", "100")
        .set("propolis.cost.tez.rows.per.task", "10")
        .set("propolis.cost.tez.window.nanos", "1e7");
    String window =
        "with c as (select rank() over (partition by %s order by id) as r from lopsided) select r"
            + " from c union all select -r from c";
    Decisions even = hive.plan(window.formatted("id"));
    Decisions skewed = hive.plan(window.formatted("k"));
    assertThat(skewed.hiveSeconds()).isGreaterThan(10 * even.hiveSeconds());
    assertThat(skewed.decisions().getFirst().details())
        .anyMatch(line -> line.startsWith("One value of k holds 9"));
    assertThat(even.decisions().getFirst().details())
        .noneMatch(line -> line.startsWith("One value"));
  }

  @Test
  void tezMergesReducersUnlessTheyWriteIntoAUnion() throws SQLException {
    String cte = "with m as (select id, sum(amount) as s from big_orders group by id) ";
    hive.set("propolis.cost.tez.scan.nanos", "0").set("propolis.cost.tez.shuffle.nanos", "1e5");
    double merged =
        hive.plan(
                cte + "select * from (select max(s) as a from m) x, (select min(s) as b from m) y")
            .hiveSeconds();
    double apart = hive.plan(cte + "select s from m union all select -s from m").hiveSeconds();
    assertThat(apart / merged).isBetween(1.6, 1.8);
  }

  @Test
  void aMatchCostsMoreOnMapReduce() throws SQLException {
    String query =
        "select sum(o.amount) from big_orders o join big_buyers b on b.buyer = o.buyer group by"
            + " cube(b.town, o.tax)";
    double seconds = hive.set("hive.execution.engine", "mr").plan(query).hiveSeconds();
    assertThat(seconds - hive.set("propolis.cost.mr.match.nanos", "0").plan(query).hiveSeconds())
        .isBetween(10.0, 15.0);
  }

  @Test
  void aShortSubstringHasFewerValuesThanItsColumn() throws SQLException {
    createNumbered("phones", "", "pos as id, cast(1000 + pos as string) as phone", 1000);
    hive.set("propolis.cte", "reuse");
    String twice =
        "with c as (select id from phones where %s in ('13', '31', '23')) select id from c union"
            + " all select -id from c";
    for (String code : List.of("substr(phone, 3, 2)", "SUBSTRING(phone, -2, 2)")) {
      assertThat(hive.plan(twice.formatted(code)).tables().getFirst().estimatedRows())
          .isBetween(29L, 31L);
    }
    for (String text : List.of("substr(phone, 1, 9)", "substr(phone, 1, id)", "substr(phone, 1)")) {
      assertThat(hive.plan(twice.formatted(text)).tables().getFirst().estimatedRows())
          .isLessThan(5);
    }
  }

  @Test
  void theRowsOfARecordShareTheirGroupMoreOftenThanByChance() throws SQLException {
    hive.stock().run("create table receipt_lines (receipt int, buyer int, item int) stored as orc");
    String update = "alter table receipt_lines update statistics ";
    for (String column : List.of("receipt=1000000", "buyer=100000", "item=100000")) {
      hive.stock()
          .run(
              update
                  + "for column %s set ('numDVs'='%s', 'numNulls'='0')"
                      .formatted((Object[]) column.split("=")));
    }
    hive.stock().run(update + "set ('numRows'='16000000', 'rawDataSize'='192000000')");
    String query =
        "with c as (select buyer, item, count(distinct %s) + count(*) as n from receipt_lines"
            + " group by buyer, item) select n from c union all select item from c";
    hive.set("propolis.cte", "reuse");
    for (String setting : List.of("propolis.rules.force", "propolis.rules.off")) {
      hive.set(setting, "pre-aggregate-distinct");
      assertThat(hive.plan(query.formatted("receipt")).tables().getFirst().estimatedRows())
          .isEqualTo(4_000_000);
      assertThat(hive.plan(query.formatted("item + 1")).tables().getFirst().estimatedRows())
          .isGreaterThan(15_000_000);
    }
  }

  @ParameterizedTest
  @CsvSource({"id, 1000", "name, 1000", "wheel, 50", "flag, 2", "part, 10"})
  void countsTheDistinctValuesOfAllPartitions(String column, long groups) throws SQLException {
    String table = "spread_" + column;
    createNumbered(
        table,
        "partitioned by (part)",
        "pos as id, concat('n', pos) as name, pos % 50 as wheel, if(pos % 2 = 0, 'a', 'b') as flag,"
            + " pos div 100 as part",
        1000);
    String query =
        "with c as (select %1$s, max(id + 1) as m from %2$s group by %1$s) select m from c union"
            + " all select -m from c";
    assertThat(
            hive.set("propolis.cte", "reuse")
                .plan(query.formatted(column, table))
                .tables()
                .getFirst()
                .estimatedRows())
        .isCloseTo(groups, withinPercentage(5));
  }

  private void createTenPartitions(String table, String key) throws SQLException {
    createNumbered(table, "partitioned by (" + key + ")", "pos as v, pos % 10 as " + key, 100);
  }

  /** A table with statistics, whose columns are computed from {@code pos}, the row's number. */
  private void createNumbered(String table, String layout, String columns, int rows)
      throws SQLException {
    hive.stock()
        .run(
            "create table %s %s stored as orc as select %s from (select posexplode(split(space(%d), ' ')) as (pos, s)) p"
                .formatted(table, layout, columns, rows - 1));
    hive.stock().run("analyze table " + table + " compute statistics for columns");
  }
}
