package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What statistics do not say, on small tables whose statistics say that they are large. */
class SamplingTest extends ComparingTest {
  /** One row in fifty has a long text, and nine in ten have the key 0. */
  private static final String ROWS =
      "select pos as id, if(pos % 10 = 0, pos, 0) as k, if(pos % 50 = 0, 'a long text', 'short') as"
          + " t, pos % 16 as part from (select posexplode(split(space(3999), ' ')) as (pos, s)) p";

  private static final String RARE = "length(t) > 5";
  private static final AtomicInteger TABLES = new AtomicInteger();

  /** The table holds 4,000 rows, and claims a hundred million. */
  static void create(HiveSession session, String table, String storage) throws SQLException {
    session.run("create table " + table + " (id int, k int, t string) " + storage);
    session.run("insert into " + table + " select id, k, t from (" + ROWS + ") r");
    session.run(
        "alter table "
            + table
            + " update statistics set ('numRows'='100000000', 'rawDataSize'='1000000000')");
  }

  static String twice(String table, String predicate) {
    return "with c as (select id, k from %s where %s) select max(id) from c union all select k from c where id = 50"
        .formatted(table, predicate);
  }

  @BeforeEach
  void storeEveryCte() throws SQLException {
    makeSamplesPay(hive.propolis());
  }

  static HiveSession makeSamplesPay(HiveSession session) throws SQLException {
    return session
        .set("propolis.cte", "reuse")
        .set("propolis.sample.max.millis", "60000")
        .set("propolis.cost.tez.write.nanos", "1e5")
        .set("propolis.cost.tez.compare.nanos", "500");
  }

  private String table(String storage) throws SQLException {
    String table = "texts" + TABLES.incrementAndGet();
    create(hive.stock(), table, storage);
    return table;
  }

  static Decisions.Decision sampling(Decisions record) {
    return record.decisions().stream()
        .filter(decision -> decision.rule().equals("sample"))
        .findAny()
        .orElseThrow(() -> new AssertionError("No word of a sample in " + record));
  }

  private static long estimate(Decisions record) {
    return record.tables().getFirst().estimatedRows();
  }

  @Test
  void measuresPredicatesJointlyButNeverUnderExplain() throws SQLException {
    String table = table("stored as textfile");
    Decisions explained = hive.plan(twice(table, RARE));
    assertThat(sampling(explained).reason()).startsWith("EXPLAIN takes no sample");
    assertThat(estimate(explained)).isGreaterThan(30_000_000);

    Decisions run = hive.shared(twice(table, RARE));
    assertThat(sampling(run).chosen()).isEqualTo("sampled");
    assertThat(estimate(run)).isBetween(1_800_000L, 2_200_000L);
    assertThat(estimate(hive.shared(twice(table, RARE + " and upper(t) like '%LONG%'"))))
        .isEqualTo(estimate(run));

    hive.set("propolis.sample.max.millis", "0");
    assertThat(estimate(hive.shared(twice(table, RARE)))).isEqualTo(estimate(explained));
  }

  @Test
  void aSampleThatWrongStatisticsCalledForIsNotTakenAgain() throws SQLException {
    String query = twice(table("stored as textfile"), RARE);
    hive.set("propolis.cte", "auto")
        .set("propolis.history", "on")
        .set("propolis.rules.off", "evaluate-once")
        .set("propolis.cost.tez.stage.seconds", "1e6");
    Decisions first = hive.same(query);
    assertThat(first.rewritten()).isFalse();
    assertThat(sampling(first).chosen()).isEqualTo("sampled");
    assertThat(hive.same(query).decisions())
        .extracting(Decisions.Decision::rule)
        .containsExactly("history");
  }

  @Test
  void aSampleChangesTheChoice() throws SQLException {
    String query =
        "with c as (select id, crc32(sha2(t, 256)) as h from %s where %s) select max(h) from c"
            + " where id > 1 union all select min(h) from c where id > 2";
    String table = table("stored as textfile");
    // Storing a row costs more than hashing it again, so it pays only to spare the filter.
    hive.set("propolis.cte", "auto")
        .set("propolis.cost.tez.write.nanos", "5e4")
        .set("hive.optimize.shared.work", "false")
        .set("propolis.rules.off", "fuse-aggregates,common-aggregate");
    assertThat(hive.plan(query.formatted(table, RARE)).rewritten()).isFalse();
    hive.shared(query.formatted(table, RARE));
    assertThat(hive.same(query.formatted(table, "length(t) < 6")).rewritten()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "parquet"})
  void readsThePartitionsThatTheStatementDoes(String format) throws SQLException {
    String table = "parts_" + format;
    hive.stock()
        .run(
            "create table "
                + table
                + " (id int, k int, t string) partitioned by (part int) stored as "
                + format);
    hive.stock().run("insert into " + table + " " + ROWS);
    hive.set("propolis.cost.tez.compare.nanos", "1e9");
    // So small a table is read through.
    assertThat(sampling(hive.shared(twice(table, "abs(id) < 4"))).reason()).contains("4000 rows");
    assertThat(sampling(hive.shared(twice(table, "abs(id) < 4 and part < 4"))).reason())
        .contains("1000 rows");
  }

  @Test
  void measuresWhichKeysFollowFromARecord() throws SQLException {
    createReceipts();
    String query =
        "with c as (select %s, count(*) as n from lines_sold l join sale_days d on d.k = l.sold"
            + " where %s group by %1$s) select max(n) from c union all select min(-n) from c";
    String header = query.formatted("receipt, buyer, d.k % 7", "true");
    assertThat(estimate(hive.plan(header))).isGreaterThan(90_000_000);
    assertThat(sampling(hive.plan(header)).reason()).contains("the keys of a group");
    assertThat(estimate(hive.shared(header))).isBetween(9_000_000L, 12_000_000L);
    assertThat(estimate(hive.shared(query.formatted("receipt, item", "true"))))
        .isGreaterThan(90_000_000);
    // A filter on the day removes whole receipts, and one on the item only some of their lines.
    assertThat(estimate(hive.shared(query.formatted("receipt, buyer", "d.half = 0"))))
        .isBetween(4_500_000L, 6_000_000L);
    assertThat(estimate(hive.shared(query.formatted("receipt, buyer", "item < 50"))))
        .isBetween(9_000_000L, 12_000_000L);

    String united =
        "with u as (select receipt, buyer from lines_sold union all select receipt, item from"
            + " lines_sold), c as (select count(*) as n from u group by receipt, buyer) select"
            + " max(n) from c union all select min(-n) from c";
    assertThat(estimate(hive.shared("/* INLINE(u) */ " + united))).isGreaterThan(90_000_000);
    assertThat(hive.shared(query.formatted("buyer, item", "true")).decisions())
        .noneMatch(decision -> decision.rule().equals("sample"));
  }

  /** Ten lines for each receipt. The statistics claim ten million receipts. */
  private void createReceipts() throws SQLException {
    HiveSession stock = hive.stock();
    stock.run(
        "create table lines_sold (receipt int, buyer int, sold int, item int) stored as textfile");
    stock.run(
        "insert into lines_sold select id div 10, id div 10 % 97, id div 10 % 20, id % 100 from ("
            + ROWS
            + ") r");
    stock.run("create table sale_days (k int, half int) stored as orc");
    stock.run("insert into sale_days select id, id % 2 from (" + ROWS + ") r where id < 20");
    String update = "alter table lines_sold update statistics ";
    stock.run(update + "for column receipt set ('numDVs'='10000000', 'highValue'='10000000')");
    stock.run(update + "set ('numRows'='100000000', 'rawDataSize'='1000000000')");
  }

  @Test
  void seesASkewedKey() throws SQLException {
    String query =
        "with c as (select rank() over (partition by k order by id) as r from %s where k is not"
            + " null and length(t) < 6) select max(r) from c union all select min(-r) from c";
    assertThat(
            hive.shared(query.formatted(table("stored as textfile")))
                .decisions()
                .getFirst()
                .details())
        .anyMatch(line -> line.startsWith("One value of k holds 9"));
  }

  @Test
  void leavesOneOrcStripeATransactionalTableAndASmallStakeToTheGuess() throws SQLException {
    assertThat(sampling(hive.shared(twice(table("stored as orc"), RARE))).reason())
        .contains("too few parts");
    String transactional =
        table(
            "stored as textfile tblproperties ('transactional'='true',"
                + " 'transactional_properties'='insert_only')");
    assertThat(sampling(hive.shared(twice(transactional, RARE))).reason())
        .contains("transactional");
    hive.set("propolis.cost.tez.write.nanos", "70").set("propolis.cost.tez.compare.nanos", "4");
    assertThat(
            hive.shared(twice("(select id, qty as k, note from sales) s", "length(note) > 1"))
                .decisions())
        .noneMatch(decision -> decision.rule().equals("sample"));
  }
}
