package dev.propolis.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.propolis.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the benchmark runs and keeps, on its own server with a tiny TPC-H. */
class BenchTest {
  @TempDir private static Path home;
  @TempDir private Path results;

  @Test
  void resumesARunAndLeavesOutWhatIsNotRewritten() throws IOException {
    assertThat(bench("h6")).containsPattern("h6 .* same");
    Path file = results.resolve("tez-scale-0.001.jsonl");
    String first = Files.readString(file);
    assertThat(auto(first).getAsJsonObject("counters").get("bytesRead").getAsLong()).isPositive();

    assertThat(bench("h6,h1", "--only-rewritten")).contains("| h6 ").doesNotContain("| h1 ");
    assertThat(file).hasContent(first);
  }

  @Test
  void timesExplainAndRunsNothing() throws IOException {
    bench("h6", "--explain");
    JsonObject auto = auto(Files.readString(results.resolve("tez-scale-0.001-explain.jsonl")));
    assertThat(auto.getAsJsonArray("seconds")).hasSize(1);
    assertThat(auto.get("plan").getAsString()).contains("lineitem");
    assertThat(auto.get("counters").isJsonNull()).isTrue();
  }

  private String bench(String... arguments) {
    List<String> all =
        new ArrayList<>(List.of("bench", "--scale=0.001", "--arms=stock,auto", "--runs=1"));
    all.addAll(List.of("--home=" + home, "--out=" + results));
    all.addAll(List.of(arguments));
    StringWriter text = new StringWriter();
    PrintWriter writer = new PrintWriter(text, true);
    assertThat(Main.commandLine().setOut(writer).setErr(writer).execute(all.toArray(String[]::new)))
        .as(text::toString)
        .isZero();
    return text.toString();
  }

  private static JsonObject auto(String line) {
    return JsonParser.parseString(line)
        .getAsJsonObject()
        .getAsJsonObject("arms")
        .getAsJsonObject("AUTO");
  }
}
