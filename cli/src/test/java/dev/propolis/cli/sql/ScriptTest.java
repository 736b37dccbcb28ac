package dev.propolis.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScriptTest {
  private static List<String> split(String text) {
    return Script.parse("", text).entries().stream()
        .map(entry -> entry.line() + ":" + entry.sql())
        .toList();
  }

  @Test
  void semicolonsInQuotesAndCommentsEndNothing() {
    assertThat(split("select 'a;\\';b', \";\", `;` /* ; */ -- it's; so\nfrom t; select '--'"))
        .containsExactly("1:select 'a;\\';b', \";\", `;` /* ; */ \nfrom t", "2:select '--'");
  }

  @Test
  void emptyStatementsAndTrailingCommentsAreDropped() {
    assertThat(split(";\r\n\r\n-- note\r\nselect 1;;\r\n/* the end */\r\n"))
        .containsExactly("4:select 1");
  }

  @Test
  void aHintBeforeAStatementStaysWithIt() {
    Script.Entry entry =
        Script.parse("", "-- timed\n/* INLINE(x) */\n(SELECT 1)").entries().getFirst();
    assertThat(entry.sql()).startsWith("/* INLINE(x) */");
    assertThat(entry.keyword()).isEqualTo("select");
    assertThat(entry.comments()).containsExactly("timed");
  }

  @Test
  void aVeryLongStringIsOneToken() {
    assertThat(split("select '" + "x\\';".repeat(200_000) + "'")).hasSize(1);
  }

  @Test
  void aLoneCarriageReturnEndsAComment() {
    assertThat(Script.parse("", "-- nightly\rselect 1;\r").entries())
        .singleElement()
        .matches(entry -> entry.sql().equals("select 1") && entry.line() == 2);
  }
}
