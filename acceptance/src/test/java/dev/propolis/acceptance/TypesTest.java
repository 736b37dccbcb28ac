package dev.propolis.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every value comes back from a temporary table as it went in. */
class TypesTest extends ComparingTest {
  /** Each makes a column of {@code v}, from the texts after the arrow. */
  private static final List<String> ORC_COLUMNS =
      List.of(
          "cast(v as tinyint) <- -128,127,0",
          "cast(v as smallint) <- -32768,32767",
          "cast(v as int) <- -2147483648,2147483647",
          "cast(v as bigint) <- -9223372036854775808,9223372036854775807",
          "v = 'y' <- y,n",
          "cast(v as decimal(38,18)) <-"
              + " -99999999999999999999.999999999999999999,0.000000000000000001,0",
          "cast(v as decimal(18,2)) <- -9999999999999999.99,0.10",
          "cast(v as date) <- 0001-01-01,1582-10-04,1582-10-09,1582-10-15,1969-12-31,9999-12-31",
          "decode(unhex(v), 'UTF-8') <- 610A62,00,5C4E,01,E99480F09F909D,20",
          "unhex(v) <- 00FF0A,80",
          "cast(v as char(4)) <- a, a ,abcd",
          "cast(v as varchar(4)) <- a ,abcd");

  private static final List<String> OTHER_COLUMNS =
      List.of(
          "cast(v as double) <- 0.0,-0.0,NaN,Infinity,4.9E-324",
          "cast(v as float) <- 0.0,-0.0,NaN,3.4028235E38",
          "cast(v as timestamp) <- 1969-12-31 23:59:59.5,1582-10-09 01:02:03.123456789,0001-01-01"
              + " 00:00:00,2021-03-14 02:30:00",
          "cast(v as timestamp with local time zone) <- 1969-12-31 23:59:59.5 UTC,2021-11-07"
              + " 01:30:00 America/New_York",
          "interval_day_time(v) <- -1 02:03:04.000000005,0 00:00:00",
          "interval_year_month(v) <- -1-11,0-0",
          "array_remove(split(v, ':'), 'x') <- x,:,a:b",
          "str_to_map(v, '&', '=') <- a=1&b,c=",
          "named_struct('a', v, 'b', array(cast(v as double))) <- -0.0,text");

  @ParameterizedTest
  @ValueSource(strings = {"tez", "mr"})
  void valuesSurvive(String engine) throws SQLException {
    hive.both("set hive.execution.engine=" + engine);
    hive.set("propolis.cte", "reuse");
    roundTrip(ORC_COLUMNS, "OrcInputFormat");
    roundTrip(
        Stream.concat(ORC_COLUMNS.stream(), OTHER_COLUMNS.stream()).toList(), "LazyBinarySerDe");
    // ORC loses the sign only of a zero among zeros.
    roundTrip(List.of("cast(v as double) <- 0.0,-0.0,0.0,-0.0,0.0,-0.0,0.0"), "LazyBinarySerDe");
  }

  private void roundTrip(List<String> columns, String format) throws SQLException {
    List<String> rows = new ArrayList<>();
    for (int row = 0; row < 7; row++) {
      int index = row;
      rows.add(
          columns.stream()
              .map(column -> text(column, index))
              .collect(joining(", ", "(" + row + ", ", ")")));
    }
    hive.stock().run("drop table if exists edges");
    hive.stock()
        .run("create table edges (id int, " + each(columns, i -> "v" + i + " string") + ")");
    hive.stock().run("insert into edges values " + String.join(", ", rows));
    String typed =
        each(
            columns,
            i -> columns.get(i).split(" <- ", 2)[0].replaceAll("\\bv\\b", "v" + i) + " as c" + i);
    // JDBC moves old dates and cannot show every type, so the server prints the values.
    String shown =
        each(
            columns,
            i ->
                columns.get(i).matches("(array|str_to|named).*")
                    ? "c" + i
                    : "hex(cast(c" + i + " as string)) as s" + i);
    String query =
        "with typed as (select id, %s from edges) select id, %s from typed where id < 5 union all select id, %s from typed where id > 2"
            .formatted(typed, shown, shown);
    hive.shared(query);
    hive.shared(
        "with typed as (select id, %s from edges) select a.id, %s from typed b join (select id from typed) a on a.id = b.id"
            .formatted(typed, shown));
    assertThat(hive.propolis().run("explain extended " + query).text()).contains(format);
  }

  private static String text(String column, int row) {
    String[] values = column.split(" <- ", 2)[1].split(",", -1);
    return row < values.length ? "'" + values[row] + "'" : "null";
  }

  private static String each(List<String> columns, IntFunction<String> text) {
    return IntStream.range(0, columns.size()).mapToObj(text).collect(joining(", "));
  }
}
