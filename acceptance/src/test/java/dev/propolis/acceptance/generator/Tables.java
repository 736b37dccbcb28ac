package dev.propolis.acceptance.generator;

import java.util.List;
import java.util.StringJoiner;

/** Small tables of NULLs, duplicates and edge values. All have the columns k, g, d, s and t. */
public final class Tables {
  static final List<String> NAMES = List.of("plain", "texts", "parts", "nothing");

  private Tables() {}

  /** The statements that create and fill them. */
  public static List<String> create(long seed) {
    Choices choose = Choices.random(seed);
    String text = List.of("varchar(5)", "char(5)", "string").get((int) (seed % 3));
    String time = seed % 2 == 0 ? "timestamp" : "date";
    String columns = "d decimal(7,2), s " + text + ", t " + time;
    return List.of(
        "create table plain (k int, " + columns + ", g int) stored as orc",
        "create table texts (k bigint, "
            + columns
            + ", g smallint) stored as "
            + choose.of("textfile", "parquet", "orc"),
        "create table parts (k int, " + columns + ") partitioned by (g int) stored as orc",
        "create table nothing (k int, " + columns + ", g int) stored as orc",
        "insert into plain values " + rows(choose, 24, "null"),
        "insert into texts values " + rows(choose, 12, "null"),
        "insert into parts values " + rows(choose, 12, "2"));
  }

  private static String rows(Choices choose, int count, String oddGroup) {
    StringJoiner rows = new StringJoiner(", ");
    for (int i = 0; i < count; i++) {
      rows.add(
          "(%s, %s, %s, %s, %s)"
              .formatted(
                  choose.of("1", "2", "3", "4", "5", "1", "2", "null", "-1"),
                  choose.of("1.50", "2.00", "0.01", "-3.25", "0.00", "99999.99", "null", "1.50"),
                  choose.of("'a'", "'b'", "'ab'", "''", "'B'", "null", "'a'"),
                  choose.of("'2020-01-01'", "'2020-02-29'", "'1969-12-31'", "'2021-06-30'", "null"),
                  choose.of("0", "1", "2", "1", oddGroup)));
    }
    return rows.toString();
  }
}
