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
  PARTITIONED;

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

  /** The names of a table's columns, in the order in which an INSERT takes them. */
  String insertOrder(GeneratedTable table) {
    return table.columns().stream()
        .sorted(Comparator.comparing(column -> partitionKey(table).equals(Optional.of(column))))
        .map(column -> column.split(" ", 2)[0])
        .collect(joining(", "));
  }

  /** What sets its databases' names, and its results' files, apart. */
  public String suffix() {
    return this == ORC ? "" : "_" + name().toLowerCase(Locale.ROOT);
  }

  private Optional<String> partitionKey(GeneratedTable table) {
    return table.columns().stream()
        .filter(column -> this == PARTITIONED && DAY.matcher(column).matches())
        .findAny();
  }
}
