package dev.propolis.cli.sweep;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A family of queries along one quantity, on either side of a decision's break-even point. */
public enum Sweep {
  SELECTIVITY(Choice.SHARING, "% of the rows that 3 consumers read", "1 2 4 8 16 32 64") {
    @Override
    String query(int percent) {
      return consumers(3, i -> between(i, 10 * percent));
    }
  },
  OVERLAP(Choice.SHARING, "% of a consumer's rows that the next reads", "3 6 12 25 50 70 99") {
    @Override
    String query(int percent) {
      return consumers(4, i -> between(i * 250 * (100 - percent) / 100, 250));
    }
  },
  CONSUMERS(Choice.SHARING, "consumers, each of 3% of the rows", "2 3 4 6 8 12") {
    @Override
    String query(int count) {
      return consumers(count, i -> between(i, 30));
    }
  },
  WIDTH(Choice.SHARING, "columns of a shuffled CTE; 48 spill", "2 4 8 16 32 " + Tables.WIDTH) {
    @Override
    String query(int columns) {
      return "with c as (select * from (select *, row_number() over (partition by u order by id) as"
          + " n from wide) r where n > 1) "
          + union(
              2,
              i ->
                  IntStream.range(0, columns / 2)
                      .mapToObj(column -> "max(c" + (2 * column + i) + ")")
                      .collect(joining(", ", "select ", " from c")));
    }
  },
  SKEW(Choice.SHARING, "% of the rows with the key that 2 consumers read", "2 4 8 16 32 64") {
    @Override
    String query(int percent) {
      return consumers(2, i -> "k" + percent + " = 0 and u <> " + i);
    }
  },
  FILTER_COST(Choice.PLACEMENT, "hashes in a filter below a shuffled join", "1 2 3 4 6 8") {
    @Override
    String query(int hashes) {
      return filteredJoin(hashes, 5);
    }
  },
  JOIN_SELECTIVITY(Choice.PLACEMENT, "% of the rows that the join keeps", "6 12 25 50 70 100") {
    @Override
    String query(int percent) {
      return filteredJoin(8, percent);
    }
  };

  /**
   * A decision, the setting that forces it, and that setting's values for Hive's way and the other.
   */
  enum Choice {
    SHARING("share-cte", "propolis.cte", "inline", "reuse"),
    PLACEMENT("defer-predicate", "propolis.pushdown", "early", "late");

    final String rule;
    final String setting;
    final String kept;
    final String applied;

    Choice(String rule, String setting, String kept, String applied) {
      this.rule = rule;
      this.setting = setting;
      this.kept = kept;
      this.applied = applied;
    }
  }

  final Choice choice;
  final String quantity;
  private final String values;

  Sweep(Choice choice, String quantity, String values) {
    this.choice = choice;
    this.quantity = quantity;
    this.values = values;
  }

  abstract String query(int value);

  List<Integer> points() {
    return Arrays.stream(values.split(" ")).map(Integer::valueOf).toList();
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static String consumers(int count, IntFunction<String> filter) {
    return "with c as (select *, crc32(sha2(t, 256)) as h from events) "
        + union(count, i -> "select max(h) from c where " + filter.apply(i));
  }

  private static String between(int first, int count) {
    return "u between " + first + " and " + (first + count - 1);
  }

  private static String filteredJoin(int hashes, int keptPercent) {
    return "select count(*) from events e join codes c on c.u = e.u where e.id < 1000000 and c.v < %d and %se.t%s < '5'"
        .formatted(keptPercent, "md5(".repeat(hashes), ")".repeat(hashes));
  }

  private static String union(int count, IntFunction<String> branch) {
    return IntStream.range(0, count).mapToObj(branch).collect(joining(" union all "));
  }
}
