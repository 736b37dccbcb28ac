package dev.propolis.cli.sql;

import static java.util.stream.Collectors.joining;

import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Writes statements of many numbered parts. */
public final class LongSql {
  private LongSql() {}

  /** Hive's parser recurses for each branch, so they are nested in tens. */
  public static String union(int count, IntFunction<String> branch) {
    return join(
        count / 10,
        " union all ",
        g ->
            "select * from (" + join(10, " union all ", i -> branch.apply(10 * g + i)) + ") u" + g);
  }

  public static String join(int count, String separator, IntFunction<String> part) {
    return IntStream.range(0, count).mapToObj(part).collect(joining(separator));
  }
}
