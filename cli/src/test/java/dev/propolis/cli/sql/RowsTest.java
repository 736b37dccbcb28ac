package dev.propolis.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowsTest {
  private static Rows rows(String type, String... values) {
    return new Rows(
        List.of("c"),
        List.of(type),
        Arrays.stream(values).map(Collections::singletonList).toList());
  }

  @Test
  void orderDoesNotMatterButDuplicatesDo() {
    assertThat(rows("int", "1", null, "2").difference(rows("int", "2", "1", null))).isEmpty();
    assertThat(rows("int", "1", "1", "2").difference(rows("int", "1", "2", "2"))).isPresent();
  }

  @Test
  void onlyFloatingPointValuesMayDifferInTheirLastDigits() {
    assertThat(rows("double", "0.30000000000000004").difference(rows("double", "0.3"))).isEmpty();
    assertThat(rows("double", "0.3001").difference(rows("double", "0.3"))).isPresent();
    assertThat(rows("double", "-0.0").difference(rows("double", "0.0"))).isPresent();
    assertThat(rows("string", "0.30000000000000004").difference(rows("string", "0.3"))).isPresent();
  }

  @Test
  void nullIsNotTheWordAndTypesCount() {
    assertThat(rows("string", "NULL").difference(rows("string", (String) null))).isPresent();
    assertThat(rows("int", "1").difference(rows("bigint", "1"))).isPresent();
  }
}
