package dev.propolis.cli.sql;

import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** A result: its columns' names and types, and its values as JDBC prints them. */
public record Rows(List<String> names, List<String> types, List<List<String>> values) {
  public static final Rows NONE = new Rows(List.of(), List.of(), List.of());

  /** Floating-point sums depend on the order of the rows, which differs between any two runs. */
  private static final double TOLERANCE = 1e-9;

  static Rows read(ResultSet result, int limit) throws SQLException {
    ResultSetMetaData columns = result.getMetaData();
    List<String> names = new ArrayList<>();
    List<String> types = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      names.add(columns.getColumnName(i));
      String type = columns.getColumnTypeName(i);
      types.add(
          type.matches("decimal|(var)?char")
              ? type + "(" + columns.getPrecision(i) + "," + columns.getScale(i) + ")"
              : type);
    }
    List<List<String>> values = new ArrayList<>();
    while (values.size() < limit && result.next()) {
      List<String> row = new ArrayList<>();
      for (int i = 1; i <= names.size(); i++) {
        row.add(result.getString(i));
      }
      values.add(row);
    }
    return new Rows(names, types, values);
  }

  /** Each row on a line, with its values joined by a bar. */
  public List<String> lines() {
    return values.stream().map(Rows::line).toList();
  }

  public String text() {
    return String.join("\n", lines());
  }

  /** The first way in which two results differ, whatever the order of their rows. */
  public Optional<String> difference(Rows other) {
    if (!names.equals(other.names) || !types.equals(other.types)) {
      return Optional.of("columns " + names + types + " against " + other.names + other.types);
    }
    if (values.size() != other.values.size()) {
      return Optional.of(values.size() + " rows against " + other.values.size());
    }
    List<List<String>> mine = sorted();
    List<List<String>> theirs = other.sorted();
    for (int row = 0; row < mine.size(); row++) {
      for (int column = 0; column < names.size(); column++) {
        if (!same(column, mine.get(row).get(column), theirs.get(row).get(column))) {
          return Optional.of("row " + line(mine.get(row)) + " against " + line(theirs.get(row)));
        }
      }
    }
    return Optional.empty();
  }

  private boolean same(int column, String a, String b) {
    if (Objects.equals(a, b) || a == null || b == null || !isFloating(column)) {
      return Objects.equals(a, b);
    }
    double gap = Math.abs(Double.parseDouble(a) - Double.parseDouble(b));
    // Zeros of different sign have no gap, and are different values.
    return gap > 0 && gap < TOLERANCE * Math.abs(Double.parseDouble(a));
  }

  /** Exact columns decide the order first, so that a last digit does not pair the wrong rows. */
  private List<List<String>> sorted() {
    Comparator<List<String>> order = Comparator.comparingInt(List::size);
    for (int column :
        IntStream.range(0, names.size())
            .boxed()
            .sorted(Comparator.comparing(this::isFloating))
            .toList()) {
      Comparator<String> byValue =
          isFloating(column) ? Comparator.comparing(Double::valueOf) : Comparator.naturalOrder();
      order = order.thenComparing(row -> row.get(column), Comparator.nullsFirst(byValue));
    }
    return values.stream().sorted(order).toList();
  }

  private boolean isFloating(int column) {
    return types.get(column).equals("double") || types.get(column).equals("float");
  }

  private static String line(List<String> row) {
    return row.stream().map(value -> Objects.toString(value, "NULL")).collect(joining(" | "));
  }
}
