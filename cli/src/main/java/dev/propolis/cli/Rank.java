package dev.propolis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.cli.sql.Decisions;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Reads a night of decision records. */
@Command(
    name = "rank",
    description =
        "Lists the statements in HiveServer2 logs by the time that Propolis expects to save.")
final class Rank implements Callable<Integer> {
  private static final String RECORD_START = "{\"version\":";

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "LOG",
      arity = "1..*",
      description = "Log files that hold the lines of dev.propolis.decisions.")
  private List<Path> logs;

  @Option(names = "--top", defaultValue = "30", description = "How many statements to list.")
  private int top;

  /** A statement is logged again once its tables are measured, and the later line counts. */
  private final Map<String, Decisions> byQueryId = new HashMap<>();

  @Override
  public Integer call() throws IOException {
    for (Path log : logs) {
      read(log);
    }
    PrintWriter out = spec.commandLine().getOut();
    List<Decisions> gaining =
        byQueryId.values().stream()
            .filter(record -> record.saving() > 0)
            .sorted(Comparator.comparingDouble(Decisions::saving).reversed())
            .toList();
    out.printf("%10s %10s  %s%n", "saving s", "Hive s", "query id, rewrites and statement");
    for (Decisions record : gaining.subList(0, Math.clamp(top, 0, gaining.size()))) {
      out.printf(
          Locale.ROOT,
          "%10.1f %10.1f  %s: %s%n",
          record.saving(),
          record.hiveSeconds(),
          record.queryId(),
          record.summary());
      out.println(
          " ".repeat(23)
              + StringUtils.abbreviate(record.statement().replaceAll("[\\s\\p{Cntrl}]+", " "), 97));
    }
    long fallbacks =
        byQueryId.values().stream().filter(record -> record.fallback() != null).count();
    out.printf(
        "%d statements, of which %d are expected to gain and %d fell back. Seconds are"
            + " estimates.%n",
        byQueryId.size(), gaining.size(), fallbacks);
    return 0;
  }

  private void read(Path log) throws IOException {
    try (LineNumberReader lines =
        new LineNumberReader(new InputStreamReader(Files.newInputStream(log), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        int start = line.indexOf(RECORD_START);
        try {
          Decisions record = start < 0 ? null : Decisions.parse(line.substring(start));
          if (record != null && record.queryId() != null && record.decisions() != null) {
            byQueryId.put(record.queryId(), record);
          }
        } catch (UncheckedIOException _) {
          spec.commandLine()
              .getErr()
              .println(log + ":" + lines.getLineNumber() + ": skipped a record that is not whole");
        }
      }
    }
  }
}
