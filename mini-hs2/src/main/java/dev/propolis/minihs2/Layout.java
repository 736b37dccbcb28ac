package dev.propolis.minihs2;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** How a data set's tables are stored. */
public enum Layout {
  ORC,
  PARQUET,
  /** ORC, with a partition of each fact table for each day. */
  PARTITIONED,
  /**
   * The same, with each day moved to the first of its week. Derby is slow with thousands of
   * partitions.
   */
  WEEKLY;

  private static final Pattern DAY =
      Pattern.compile(
          "([scw]s_sold_date_sk|[scw]r_returned_date_sk|inv_date_sk|l_shipdate|o_orderdate) .*");

  /** What follows a table's name in CREATE TABLE. */
  String definition(GeneratedTable table) {
    List<String> columns = new ArrayList<>(table.columns());
    Optional<String> day = partitionKey(table);
    day.ifPresent(columns::remove);
    return " ("
        + String.join(", ", columns)
        + ")"
        + day.map(column -> " partitioned by (" + column + ")").orElse("")
        + (this == PARQUET ? " stored as parquet" : " stored as orc");
  }

  /** What an INSERT selects from the generated rows. The partition key comes last. */
  String selectList(GeneratedTable table) {
    return table.columns().stream()
        .sorted(Comparator.comparing(column -> partitionKey(table).equals(Optional.of(column))))
        .map(this::value)
        .collect(joining(", "));
  }

  /** What sets its databases' names, and its results' files, apart. */
  public String suffix() {
    return this == ORC ? "" : "_" + name().toLowerCase(Locale.ROOT);
  }

  public boolean isPartitioned() {
    return this == PARTITIONED || this == WEEKLY;
  }

  private String value(String column) {
    String name = column.split(" ", 2)[0];
    if (this != WEEKLY || !DAY.matcher(column).matches()) {
      return name;
    }
    return name.endsWith("_sk")
        ? "%1$s - %1$s %% 7".formatted(name)
        : "date_sub(%1$s, dayofweek(%1$s) - 1)".formatted(name);
  }

  private Optional<String> partitionKey(GeneratedTable table) {
    return table.columns().stream()
        .filter(column -> isPartitioned() && DAY.matcher(column).matches())
        .findAny();
  }
}
