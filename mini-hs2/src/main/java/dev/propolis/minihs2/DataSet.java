package dev.propolis.minihs2;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** The TPC schemas, with data from Trino's generators and queries from Spark's test artifact. */
public enum DataSet {
  TPCDS {
    @Override
    List<GeneratedTable> tables(double scale) {
      Session session = Session.getDefaultSession().withScale(scale);
      return Table.getBaseTables().stream()
          .filter(table -> table != Table.DBGEN_VERSION)
          .map(table ->
              new GeneratedTable(
                  table.getName(),
                  Arrays.stream(table.getColumns()).map(DataSet::define).toList(),
                  () ->
                      stream(Results.constructResults(table, session.withTable(table)))
                          .map(rows -> line(rows.getFirst()))))
          .toList();
    }

    @Override
    public Map<String, String> queries() throws IOException {
      Map<String, String> queries = new LinkedHashMap<>();
      for (int number = 1; number <= 99; number++) {
        for (String part : IN_TWO_PARTS.contains(number) ? List.of("a", "b") : List.of("")) {
          String name = "q" + number + part;
          String sql = Resources.read("/tpcds/" + name + ".sql");
          queries.put(name, sql.replaceAll("c_last_review_date\\b", "c_last_review_date_sk"));
        }
      }
      return queries;
    }
  },

  TPCH {
    @Override
    List<GeneratedTable> tables(double scale) {
      return TpchTable.getTables().stream()
          .map(table ->
              new GeneratedTable(
                  table.getTableName(),
                  table.getColumns().stream().map(DataSet::define).toList(),
                  () -> stream(table.createGenerator(scale, 1, 1)).map(TpchEntity::toLine)))
          .toList();
    }

    @Override
    public Map<String, String> queries() throws IOException {
      Map<String, String> queries = new LinkedHashMap<>();
      for (int number = 1; number <= 22; number++) {
        // Hive wants a digit before a decimal point.
        queries.put(
            "h" + number, Resources.read("/tpch/q" + number + ".sql").replace(" .06", " 0.06"));
      }
      return queries;
    }
  };

  private static final Set<Integer> IN_TWO_PARTS = Set.of(14, 23, 24, 39);

  /** The generator spells two columns otherwise than the specification does. */
  private static final Map<String, String> SPELLING =
      Map.of("p_response_targe", "p_response_target", "s_tax_precentage", "s_tax_percentage");

  abstract List<GeneratedTable> tables(double scale);

  /** The standard queries, by name. */
  public abstract Map<String, String> queries() throws IOException;

  /** The database that holds this data set at a scale factor, such as {@code tpcds_0_1}. */
  public String database(double scale) {
    String factor = BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString();
    return name().toLowerCase(Locale.ROOT) + "_" + factor.replace('.', '_');
  }

  private static <T> Stream<T> stream(Iterable<T> rows) {
    return StreamSupport.stream(rows.spliterator(), false);
  }

  private static String line(List<String> values) {
    return values.stream()
        .map(value -> Objects.toString(value, ""))
        .collect(Collectors.joining("|"));
  }

  private static String define(Column column) {
    ColumnType type = column.getType();
    int precision = type.getPrecision().orElse(0);
    return SPELLING.getOrDefault(column.getName(), column.getName())
        + switch (type.getBase()) {
          case IDENTIFIER -> " bigint";
          case INTEGER -> " int";
          case DATE -> " date";
          case DECIMAL -> " decimal(" + precision + "," + type.getScale().orElseThrow() + ")";
          case VARCHAR -> " varchar(" + precision + ")";
          case CHAR -> " char(" + precision + ")";
          case TIME -> " string";
        };
  }

  private static String define(TpchColumn<?> column) {
    return column.getColumnName()
        + switch (column.getType().getBase()) {
          case IDENTIFIER -> " bigint";
          case INTEGER -> " int";
          case DATE -> " date";
          case DOUBLE -> " decimal(12,2)";
          case VARCHAR -> " string";
        };
  }
}
