package dev.propolis.cli;

import dev.propolis.cli.sql.LongSql;
import dev.propolis.cli.sql.Script;
import dev.propolis.minihs2.DataSet;
import java.util.List;

/** Statements that show what planning costs: two with nothing to gain, and two with many CTEs. */
final class PlanningQueries {
  private PlanningQueries() {}

  static List<Query> all() {
    return List.of(
        query("p0", "select 1"),
        query(
            "p1",
            "select i_brand, max(ss_item_sk + i_manager_id) from store_sales join item on i_item_sk"
                + " = ss_item_sk group by i_brand"),
        query("p10", ctes(10)),
        query("p100", ctes(100)));
  }

  /** Each CTE is read twice. */
  private static String ctes(int count) {
    String cte =
        "c%1$d as (select ss_store_sk as k, sum(ss_quantity + %1$d) as s from store_sales group by"
            + " ss_store_sk)";
    return "with "
        + LongSql.join(count, ", ", cte::formatted)
        + " "
        + LongSql.union(count, "select a.s from c%1$d a join c%1$d b on a.k = b.k + 1"::formatted);
  }

  private static Query query(String name, String sql) {
    return new Query(name, DataSet.TPCDS, Script.parse(name, sql));
  }
}
