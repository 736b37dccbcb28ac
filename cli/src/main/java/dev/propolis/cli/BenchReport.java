package dev.propolis.cli;

import static java.util.stream.Collectors.joining;

import dev.propolis.cli.compare.SpeedUpChart;
import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The benchmark's table, and the files from which a run resumes. */
final class BenchReport {
  private final List<Arm> arms;
  private final Arm subject;
  private final Path folder;
  private final String name;
  private final Map<String, Measurement> stored = new HashMap<>();
  private final List<Measurement> measurements = new ArrayList<>();

  /** With a null folder, nothing is kept. */
  BenchReport(List<Arm> arms, Path folder, String name) throws IOException {
    this.arms = arms;
    this.subject = Arm.defaultAmong(arms);
    this.folder = folder;
    this.name = name;
    if (folder != null && Files.exists(Files.createDirectories(folder).resolve(name + ".jsonl"))) {
      for (String line : Files.readAllLines(file(".jsonl"))) {
        Measurement measurement = Json.read(line, Measurement.class);
        stored.put(measurement.query(), measurement);
      }
    }
  }

  Optional<Measurement> earlier(String query) {
    return Optional.ofNullable(stored.get(query))
        .filter(measurement -> measurement.arms().keySet().containsAll(arms));
  }

  String header() {
    List<String> cells = new ArrayList<>(List.of("query"));
    arms.forEach(arm -> cells.add(arm.label()));
    cells.addAll(List.of("speed-up", "plan ms", "rows", subject.label() + " chose"));
    return row(cells) + "\n" + row(Collections.nCopies(cells.size(), "---------"));
  }

  /** Keeps a measurement, and returns its row of the table. */
  String add(Measurement measurement) throws IOException {
    measurements.add(measurement);
    if (folder != null && !measurement.equals(stored.get(measurement.query()))) {
      Files.writeString(
          file(".jsonl"),
          Json.write(measurement) + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    }
    return row(measurement);
  }

  /** Writes the table and the chart, and returns the summary. */
  String finish() throws IOException {
    StringBuilder summary = new StringBuilder();
    for (Arm other : arms) {
      double[] ratios =
          measurements.stream()
              .mapToDouble(m -> m.speedUp(other))
              .filter(Double::isFinite)
              .toArray();
      if (other != subject && ratios.length > 0) {
        double mean = Math.exp(Arrays.stream(ratios).map(Math::log).average().orElseThrow());
        double worst = Arrays.stream(ratios).min().orElseThrow();
        summary.append(
            String.format(
                Locale.ROOT,
                "%n%s against %s: geometric mean %.2fx over %d queries, worst %.2fx.",
                subject.label(),
                other.label(),
                mean,
                ratios.length,
                worst));
        String behind =
            measurements.stream()
                .filter(m -> m.ahead().contains(other))
                .map(Measurement::query)
                .collect(joining(", "));
        summary.append(behind.isEmpty() ? "" : " Over 10% behind on " + behind + ".");
      }
    }
    measurements.forEach(
        m -> m.problems().forEach(problem -> summary.append("\n" + m.query() + " " + problem)));
    if (folder != null) {
      Files.writeString(
          file(".md"),
          header()
              + "\n"
              + measurements.stream().map(this::row).collect(joining("\n"))
              + "\n"
              + summary
              + "\n");
      Map<String, Double> speedUps = new LinkedHashMap<>();
      measurements.forEach(m -> speedUps.put(m.query(), m.speedUp(Arm.STOCK)));
      Files.writeString(file(".svg"), SpeedUpChart.svg(speedUps));
    }
    return summary.toString();
  }

  boolean allMatch() {
    return measurements.stream().allMatch(measurement -> measurement.problems().isEmpty());
  }

  private String row(Measurement measurement) {
    List<String> cells = new ArrayList<>(List.of(measurement.query()));
    arms.forEach(arm -> cells.add(number(measurement.seconds(arm), "fails")));
    Decisions auto =
        measurement.arms().containsKey(subject)
            ? measurement.arms().get(subject).decisions()
            : null;
    String differing =
        arms.stream()
            .filter(arm -> measurement.arms().get(arm).difference() != null)
            .map(Arm::label)
            .collect(joining(" "));
    cells.add(number(measurement.speedUp(Arm.STOCK), ""));
    cells.add(auto == null ? "" : Long.toString(auto.planningMillis()));
    cells.add(differing.isEmpty() ? "same" : "DIFFER: " + differing);
    cells.add(auto == null ? "" : auto.summary());
    return row(cells);
  }

  private static String row(List<String> cells) {
    return cells.stream()
        .map(cell -> String.format("%-9s", cell))
        .collect(joining(" | ", "| ", " |"));
  }

  private static String number(double value, String otherwise) {
    return Double.isNaN(value)
        ? otherwise
        : String.format(Locale.ROOT, value < 0.1 ? "%.3f" : "%.2f", value);
  }

  private Path file(String ending) {
    return folder.resolve(name + ending);
  }
}
