package dev.propolis.acceptance.generator;

import java.util.ArrayList;
import java.util.List;

/**
 * Random predicates, aggregates and relations. Every relation has the columns k, g, d, s and t, so
 * that any can feed any other.
 */
final class Relations {
  static final String COLUMNS = "k, g, d, s, t";

  private final Choices choose;
  private final List<String> ctes = new ArrayList<>();

  Relations(Choices choose) {
    this.choose = choose;
  }

  /** Defines one more CTE, which may read those before it. */
  String define() {
    String definition = "c" + ctes.size() + " as (" + select() + ")";
    ctes.add("c" + ctes.size());
    return definition;
  }

  String lastCte() {
    return ctes.getLast();
  }

  String source() {
    if (!ctes.isEmpty() && choose.below(3) < 2) {
      return ctes.get(choose.below(ctes.size()));
    }
    return Tables.NAMES.get(choose.below(10) / 3);
  }

  String joinType() {
    return choose.of("join", "join", "left join", "right join", "full join");
  }

  /** A test of the columns of {@code a}, an alias with its dot or nothing. */
  String predicate(String a) {
    return switch (choose.below(12)) {
      case 0, 1 -> a + "g " + choose.of("=", "<", ">=", "<>") + " " + choose.below(3);
      case 2 -> a + "k " + choose.of(">", "<=", "=", "<>") + " " + choose.below(5);
      case 3 -> a + choose.of("k", "g", "d", "s", "t") + choose.of(" is not null", " is null");
      case 4 ->
          a
              + "d "
              + choose.of(
                  "> 1",
                  "between 0 and 2",
                  "<> 1.5",
                  "* 2 < 3.5",
                  "> cast(" + a + "d / 3 as decimal(12,4))");
      case 5 ->
          a + "s " + choose.of("= 'a'", "in ('a', 'b')", "like 'a%'", "<> 'b'", "rlike '^[ab]+'");
      case 6 ->
          a
              + "k "
              + choose.of(
                  "in (1, 2, 5)",
                  "not in (2, 3)",
                  "% 2 = 1",
                  "> " + a + "g",
                  "< " + a + "g",
                  "< " + a + "d");
      case 7 -> choose.of("year(" + a + "t) = 2020", a + "t >= date '2020-02-01'");
      case 8 -> "coalesce(" + a + "g, 0) + 1 " + choose.of("> 1", "= 1");
      case 9 -> "(" + predicate(a) + " or " + predicate(a) + ")";
      case 10 -> "(" + predicate(a) + " and " + predicate(a) + ")";
      default -> "not (" + predicate(a) + ")";
    };
  }

  String where(String a) {
    return choose.below(4) == 0 ? "" : " where " + predicate(a);
  }

  /** An aggregate whose result is a number. */
  String measure(String a) {
    return choose
        .of(
            "count(*)",
            "sum(@d)",
            "count(@s)",
            "max(@k)",
            "min(@d)",
            "sum(@k + @g)",
            "avg(@d)",
            "sum(coalesce(@g, 7))",
            "count(distinct @k)")
        .replace("@", a);
  }

  String anyAggregate(String a) {
    return choose.below(4) < 3
        ? measure(a)
        : choose.of("max(@s)", "min(@t)", "avg(@k)", "sum(distinct @d)").replace("@", a);
  }

  private String select() {
    String from = " from " + source() + " x" + where("x.");
    return switch (choose.below(11)) {
      case 0 -> "select " + COLUMNS + from;
      case 1 ->
          "select k + 1 as k, "
              + choose.of("g", "1", "cast(null as int)")
              + " as g, d * 2 as d, upper(s) as s, t"
              + from;
      case 2, 3 ->
          "select k, g, sum(d) as d, max(s) as s, min(t) as t"
              + from
              + " group by k, g"
              + choose.of("", " having count(*) > 1");
      case 4 ->
          "select count(*) as k, g, max(d) as d, s, max(t) as t"
              + from
              + " group by "
              + choose.of("g, s", "rollup(g, s)");
      case 5 -> "select distinct " + COLUMNS + from;
      case 6 ->
          "select "
              + choose.of(
                  "rank() over (partition by g order by k)", "count(d) over (partition by s)")
              + " as k, g, d, s, t"
              + from;
      case 7 ->
          "select " + COLUMNS + from + " order by " + COLUMNS + " limit " + (3 + choose.below(6));
      case 8 ->
          "select "
              + COLUMNS
              + from
              + " "
              + choose.of("union all", "union", "intersect", "except")
              + " select "
              + COLUMNS
              + " from "
              + source()
              + where("");
      default ->
          "select x.k, y.g, x.d, y.s, x.t from "
              + source()
              + " x "
              + joinType()
              + " "
              + source()
              + " y on x.k = y.k"
              + where(choose.of("x.", "y."));
    };
  }
}
