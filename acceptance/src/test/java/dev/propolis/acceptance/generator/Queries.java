package dev.propolis.acceptance.generator;

import static java.util.stream.Collectors.joining;

import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Random queries with CTEs, in the shapes that the rules look for. Each has one right result. */
public final class Queries {
  private final Choices choose;
  private final Relations sql;
  private String repeated;

  private Queries(Choices choose) {
    this.choose = choose;
    this.sql = new Relations(choose);
  }

  public static String generate(Choices choose) {
    return new Queries(choose).statement();
  }

  private String statement() {
    int shape = choose.below(22);
    StringJoiner with = new StringJoiner(",\n", "with ", "\n");
    for (int count = choose.below(2); count >= 0; count--) {
      with.add(sql.define());
    }
    repeated = sql.lastCte();
    return with
        + switch (shape) {
          case 0 -> selfJoin();
          case 1 -> unionOfRows();
          case 2 -> unionOfAggregates();
          case 3 -> scalarSubqueries();
          case 4 -> joinOfAggregates();
          case 5 -> groupingSets();
          case 6, 13 -> existence();
          case 7 -> aggregateOverJoin();
          case 8 -> repeatedExpression();
          case 9 -> subquery();
          case 10 -> ownAggregate();
          case 11 -> neighbours();
          case 12 -> pivot();
          case 14 -> existence();
          case 17, 18 -> severalGrains();
          case 19, 20 -> aggregateOfAggregate();
          case 21 -> fewKeys();
          default ->
              "select g, count(distinct "
                  + choose.of("k", "s", "d")
                  + ") as n, "
                  + sql.anyAggregate("")
                  + " as m from "
                  + repeated
                  + " group by g";
        };
  }

  private String selfJoin() {
    return "select a.k, b.g, "
        + choose.of("a.d", "b.s", "b.t", "a.d - b.d")
        + " as v from "
        + repeated
        + " a "
        + sql.joinType()
        + " "
        + repeated
        + " b on "
        + choose.of("a.k = b.k", "a.g = b.k", "a.s = b.s", "a.k <=> b.g")
        + choose.of("", " and " + sql.predicate("b."))
        + sql.where("a.");
  }

  private String unionOfRows() {
    String columns = choose.of("k, d", "s, t", "g", Relations.COLUMNS);
    String limited =
        "select count(*) as n from (select " + columns + " from " + repeated + " limit %d) l";
    if (choose.below(6) == 5) {
      return limited.formatted(2) + " union all " + limited.formatted(5);
    }
    return repeat(
        " " + choose.of("union all", "union all", "union", "except", "intersect") + " ",
        _ -> "select " + columns + " from " + repeated + sql.where(""));
  }

  private String unionOfAggregates() {
    String key = choose.of("g", "", "s", "g, t");
    String source = choose.of(repeated, repeated, "plain");
    return repeat(
        " union all ",
        i ->
            "select 'b"
                + i
                + "' as tag, "
                + (key.isEmpty() ? "" : key + ", ")
                + sql.measure("")
                + " as m, "
                + choose.of("max(s)", "min(s)")
                + " as w from "
                + source
                + sql.where("")
                + (key.isEmpty()
                    ? ""
                    : " group by " + key + choose.of("", "", " having count(*) > 1")));
  }

  private String scalarSubqueries() {
    String source = choose.of(repeated, "plain", "parts");
    return "select "
        + repeat(
            ", ",
            i ->
                "(select "
                    + sql.anyAggregate("")
                    + " from "
                    + source
                    + sql.where("")
                    + ") as m"
                    + i)
        + choose.of("", ", k from texts");
  }

  private String joinOfAggregates() {
    String side = "(select k, g, %s as m from " + repeated + "%s group by k, g)";
    return "select a.k, b.g, a.m, b.m as n from "
        + side.formatted(sql.anyAggregate(""), sql.where(""))
        + " a "
        + sql.joinType()
        + " "
        + side.formatted(sql.anyAggregate(""), sql.where(""))
        + " b on a.k = b.k"
        + choose.of(" and a.g = b.g", " where a.g = 1 and b.g = 2", "", " where a.g = 1");
  }

  private String groupingSets() {
    return "select a.g, b.s, grouping(a.g) as ga, "
        + choose.of("grouping(b.s)", "grouping__id")
        + " as gb, "
        + sql.anyAggregate("a.")
        + " as m, count(*) as n"
        + fromJoin()
        + sql.where("a.")
        + " group by "
        + choose.of(
            "rollup(a.g, b.s)",
            "cube(b.s, a.g)",
            "rollup(a.g, a.t, b.s)",
            "a.g, b.s grouping sets ((a.g), (b.s), ())");
  }

  private String existence() {
    String test =
        "b.k = a.k and " + choose.of("b.g <> a.g", "b.d > a.d", "a.s <> b.s", "a.t <= b.t");
    String other = choose.of(repeated, sql.source());
    return switch (choose.below(4)) {
      case 0 -> "select distinct a.k from " + repeated + " a join " + other + " b on " + test;
      case 1 ->
          "select a.g, "
              + sql.anyAggregate(choose.of("a.", "b."))
              + " as m from "
              + repeated
              + " a join "
              + other
              + " b on "
              + test
              + " group by a.g";
      default -> {
        String select =
            "select a.k, a.d from "
                + repeated
                + " a where %s (select 1 from "
                + other
                + " b where "
                + test
                + ")";
        yield choose.of(
            select.formatted("exists"),
            select.formatted("not exists"),
            select.formatted("exists") + " union all " + select.formatted("not exists"));
      }
    };
  }

  private String aggregateOverJoin() {
    String key = choose.of("b.s", "a.g, b.g", "b.k + 1", "", "a.k, b.s", "b.k, a.t");
    return "select "
        + (key.isEmpty() ? "" : key + ", ")
        + sql.anyAggregate("a.")
        + " as m, "
        + sql.measure("a.")
        + " as n"
        + fromJoin()
        + choose.of("", " join texts c on c.g = a.g")
        + sql.where(choose.of("a.", "b."))
        + (key.isEmpty() ? "" : " group by " + key);
  }

  private String fromJoin() {
    return " from " + repeated + " a " + sql.joinType() + " " + sql.source() + " b on a.k = b.k";
  }

  private String ownAggregate() {
    String key = choose.of("g", "s", "k");
    return "select a.k, a.d, b.m from %s a %s (select %s, %s as m from %s%s group by %s%s) b on a.%s = b.%s%s%s"
        .formatted(
            repeated,
            choose.of("join", "left join"),
            key,
            sql.anyAggregate(""),
            repeated,
            sql.where(""),
            key,
            choose.of("", " having count(*) > 1"),
            key,
            key,
            choose.of("", " and " + sql.predicate("a.")),
            sql.where("a."));
  }

  private String neighbours() {
    String numbered =
        "(select k, g, sum(d) as d, max(s) as s, min(t) as t, %s() over (partition by g order by k) as n from %s group by k, g)"
            .formatted(choose.of("row_number", "rank", "dense_rank"), repeated);
    return "select a.k, a.g, b.g as h, %s as v from %s a %s %s b on a.g = b.g and %s%s%s"
        .formatted(
            choose.of("b.d", "b.s", "b.t", "a.d - b.d"),
            numbered,
            choose.of("join", "left join"),
            numbered,
            choose.of("a.n = b.n + 1", "a.n + 1 = b.n", "b.n = a.n - 1"),
            choose.of("", " and " + sql.predicate("b.")),
            sql.where("a."));
  }

  private String pivot() {
    String key = choose.of("", "a.g", "b.s");
    IntFunction<String> cell =
        i ->
            choose
                    .of(
                        "sum(case when %s then a.d end)",
                        "sum(case when %s then a.d else 0 end)",
                        "count(case when %s then a.s end)",
                        "sum(case when %s then 1 else 0 end)",
                        "max(case when %s then a.s end)",
                        "avg(case when %s then a.k else a.g end)",
                        "min(if(%s, a.t, null))")
                    .formatted(sql.predicate(choose.of("a.", "b.")))
                + " as m"
                + i;
    return "select "
        + (key.isEmpty() ? "" : key + ", ")
        + repeat(", ", cell)
        + ", count(*) as n"
        + fromJoin()
        + (key.isEmpty() ? "" : " group by " + key);
  }

  private String repeatedExpression() {
    String value =
        choose.of(
            "md5(concat(a.s, a.k))", "regexp_replace(a.s, 'a', 'xy')", "concat(upper(a.s), a.d)");
    return "select %s as v, case when a.g > 0 then length(%s) end as w from %s a%s where %s <> 'b' and %s"
        .formatted(
            value,
            value,
            repeated,
            choose.of("", " " + sql.joinType() + " plain b on a.k = b.g"),
            value,
            sql.predicate("a."));
  }

  private String subquery() {
    String inner = " from " + repeated + " b where " + sql.predicate("b.");
    return "select a.k, a.s from "
        + repeated
        + " a where "
        + choose.of(
            "a.k in (select b.g" + inner + ")",
            "a.k not in (select b.g" + inner + ")",
            "a.d > (select avg(b.d)" + inner + " and b.g = a.g)",
            "a.k >= (select count(*)" + inner + ")");
  }

  private String severalGrains() {
    String source =
        choose.of(repeated, "plain", "(select a.k, b.g, a.d, b.s, a.t" + fromJoin() + ") j");
    return repeat(
        " union all ",
        i -> {
          String key = choose.of("g", "", "k", "k, g", "g + 1", "s, g");
          return "select %d as tag, %s as v, %s as m, %s as w from %s%s%s"
              .formatted(
                  i,
                  key.isEmpty() ? "7" : key.replaceFirst(".*, ", ""),
                  sql.measure(""),
                  choose.of("max(s)", "min(s)"),
                  source,
                  sql.where(""),
                  key.isEmpty()
                      ? ""
                      : " group by " + key + choose.of("", "", " having count(*) > 1"));
        });
  }

  private String aggregateOfAggregate() {
    String key = choose.of("g", "s", "g, t", "rollup(g, s)");
    return "select %s, %s as m from (select k, g, s, t, sum(d) as d, count(d) as n, max(d) as hi from %s%s group by k, g, s, t) f%s group by %s"
        .formatted(
            key.replaceFirst("rollup\\((.*)\\)", "$1"),
            choose.of(
                "sum(d)",
                "sum(n)",
                "max(hi)",
                "sum(d) / sum(n)",
                "count(distinct t)",
                "min(hi)",
                "count(*)"),
            repeated,
            sql.where(""),
            choose.of("", "", sql.where("")),
            key);
  }

  private String fewKeys() {
    String many =
        choose.of(
            repeated,
            "(select k, g, sum(d) as d, max(s) as s, min(t) as t from "
                + repeated
                + " group by k, g)",
            "(select k, g, max(d) over (partition by "
                + choose.of("k", "g", "s")
                + ") as d, s, t from "
                + repeated
                + ")");
    return "select a.k, a.s, b.g, b.d from %s a %s %s b on %s%s where %s"
        .formatted(
            sql.source(),
            sql.joinType(),
            many,
            choose.of("a.k = b.k", "a.g = b.g", "a.s = b.s", "a.g = b.k and a.t = b.t"),
            choose.of(
                "",
                " "
                    + sql.joinType()
                    + " "
                    + sql.source()
                    + " c on c.k = "
                    + choose.of("a.k", "b.k", "b.g")),
            sql.predicate("a."));
  }

  private String repeat(String separator, IntFunction<String> part) {
    return IntStream.range(0, 2 + choose.below(2)).mapToObj(part).collect(joining(separator));
  }
}
