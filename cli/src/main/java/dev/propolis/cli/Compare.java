package dev.propolis.cli;

import static java.util.stream.Collectors.toSet;

import dev.propolis.cli.compare.Finding;
import dev.propolis.cli.compare.ReportPage;
import dev.propolis.cli.compare.ScriptComparison;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Json;
import dev.propolis.cli.sql.Script;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Checks a user's scripts with and without Propolis. */
@Command(
    name = "compare",
    description =
        "Runs each query with and without Propolis and compares rows and times. Writes go to"
            + " scratch databases, never to your tables.")
final class Compare implements Callable<Integer> {
  private static final String ROW = "%-44s %-17s %8s %8s %8s  %s%n";

  @Spec private CommandSpec spec;
  @Mixin private Target target;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Scripts, or folders of them (*.sql, *.hql, *.q).")
  private List<Path> inputs;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      defaultValue = "propolis-report",
      description = "Where report.html and report.json go.")
  private Path folder;

  @Option(
      names = "--max-rows",
      defaultValue = "100000",
      description = "Larger results are compared by checksum, inside the server.")
  private int maxRows;

  private final List<Finding> findings = new ArrayList<>();

  private record Report(int version, List<Finding> statements) {}

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    PrintWriter out = spec.commandLine().getOut();
    List<Path> files = Script.files(inputs);
    Files.createDirectories(folder);
    try {
      target.open(spec.commandLine().getErr()).close();
      out.printf(ROW, "statement", "result", "Hive s", "ours s", "speed-up", "rewrites");
      for (Path file : files) {
        compare(file);
        // Written after each file, so that an interrupted run keeps what it has.
        Files.writeString(
            folder.resolve("report.json"), Json.write(new Report(1, findings)) + "\n");
        Files.writeString(folder.resolve("report.html"), ReportPage.of(findings));
      }
    } finally {
      target.close();
    }
    out.println(ReportPage.summary(findings) + " See " + folder.resolve("report.html"));
    Set<Finding.Status> verdicts = findings.stream().map(Finding::status).collect(toSet());
    if (verdicts.contains(Finding.Status.DIFFERENT)) {
      return Main.RESULTS_DIFFER;
    }
    return verdicts.contains(Finding.Status.ERROR) ? Main.FAILED : 0;
  }

  private void compare(Path file) throws InterruptedException {
    try (HiveSession session = target.open(spec.commandLine().getErr());
        ScriptComparison comparison = new ScriptComparison(session, maxRows)) {
      comparison.run(Script.read(file), this::show);
    } catch (IOException | SQLException e) {
      show(Finding.without(file.toString(), 0, "", Finding.Status.ERROR, Main.describe(e)));
    }
  }

  private void show(Finding finding) {
    findings.add(finding);
    List<String> cells = new ArrayList<>(List.of(finding.shortPlace(), finding.status().label()));
    cells.addAll(ReportPage.figures(finding));
    PrintWriter out = spec.commandLine().getOut();
    out.printf(ROW, cells.toArray());
    if (!finding.note().isEmpty()) {
      out.println("  " + finding.place() + ": " + finding.note());
    }
  }
}
