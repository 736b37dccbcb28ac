package dev.propolis.cli;

import dev.propolis.cli.sql.Script;
import dev.propolis.minihs2.DataSet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A benchmark script. Its last statement gives the rows, and is timed unless another is marked. */
record Query(String name, DataSet data, Script script) {
  private static final Map<String, String> SETS =
      Map.of(
          "workload",
          "w01-w28",
          "tpcds",
          "q1-q99",
          "tpch",
          "h1-h22",
          "ideal",
          "q4,q9,q11,q22,q28,q65,q88,q95,w02,w03,w05,w13,w14,w16,w23,w24",
          "habits",
          "x01-x10",
          "planning",
          "p0-p100",
          "gainers",
          "w01-w16,w23-w28",
          "ctes",
          "q1,q2,q4,q5,q11,q14a,q14b,q23a,q23b,q24a,q24b,q30,q31,q33,q39a,q39b,q47,q51,q54,q56-q60,q64,q74,q75,q77,q78,q80,q81,q83,q95,q97",
          "repeats",
          "q2,q4,q9,q11,q14a,q14b,q22,q23a,q23b,q24a,q24b,q28,q31,q39a,q47,q57,q59,q64,q65,q67,q74,q75,q88,q95");

  Script.Entry timed() {
    List<Script.Entry> entries = script.entries();
    return entries.stream()
        .filter(entry -> entry.comments().contains("timed"))
        .findAny()
        .orElse(entries.getLast());
  }

  /** The reference rewrite of this query. */
  Query ideal() throws IOException {
    return new Query(
        name,
        data,
        Script.read(Installation.workload().resolveSibling("ideal").resolve(name + ".sql")));
  }

  static List<Query> select(List<String> selectors, Path workload) throws IOException {
    List<Query> all = all(workload);
    List<String> names = all.stream().map(Query::name).toList();
    Set<Query> chosen = new LinkedHashSet<>();
    for (String selector : selectors) {
      for (String range : SETS.getOrDefault(selector, selector).split(",", -1)) {
        String[] ends = range.toLowerCase(Locale.ROOT).split("-", 2);
        int first = names.indexOf(ends[0]);
        int last = names.indexOf(ends[ends.length - 1]);
        if (first < 0 || last < first) {
          throw new IOException(
              "No query is called '"
                  + range
                  + "'. Valid: "
                  + new TreeSet<>(SETS.keySet())
                  + ", "
                  + names);
        }
        chosen.addAll(all.subList(first, last + 1));
      }
    }
    return List.copyOf(chosen);
  }

  private static List<Query> all(Path workload) throws IOException {
    List<Query> all = new ArrayList<>();
    all.addAll(read(workload, DataSet.TPCDS));
    all.addAll(read(workload.resolveSibling("habits"), DataSet.TPCH));
    all.addAll(PlanningQueries.all());
    for (DataSet data : DataSet.values()) {
      data.queries()
          .forEach((name, sql) -> all.add(new Query(name, data, Script.parse(name, sql))));
    }
    return all;
  }

  private static List<Query> read(Path folder, DataSet data) throws IOException {
    List<Query> queries = new ArrayList<>();
    for (Path file : Script.files(folder)) {
      queries.add(
          new Query(file.getFileName().toString().split("[-.]", 2)[0], data, Script.read(file)));
    }
    return queries;
  }
}
