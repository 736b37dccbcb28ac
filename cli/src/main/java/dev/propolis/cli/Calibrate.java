package dev.propolis.cli;

import dev.propolis.cli.sql.HiveSession;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Measures the cost model's constants. */
@Command(
    name = "calibrate",
    description =
        "Times small probes in a scratch database, removes it, and writes a cost profile as SET"
            + " statements.")
final class Calibrate implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private Target target;

  @Option(names = "--engine", defaultValue = "tez", description = "tez or mr.")
  private Bench.Engine engine;

  @Option(
      names = "--rows",
      defaultValue = "3000000",
      description = "Rows of the probe table. They must be few enough for one task.")
  private int rows;

  @Option(
      names = "--runs",
      converter = RunCount.class,
      defaultValue = "5",
      description = "Runs of each probe, of which the fastest counts.")
  private int runs;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      defaultValue = "propolis-profile.sql",
      description = "The profile, for beeline -i or a .hiverc.")
  private Path file;

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    if (rows < Probes.MIN_ROWS) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "--rows must be at least " + Probes.MIN_ROWS);
    }
    PrintWriter progress = spec.commandLine().getErr();
    String engineName = engine.name().toLowerCase(Locale.ROOT);
    List<String> lines =
        new ArrayList<>(
            List.of(
                "-- Propolis cost profile, measured on "
                    + rows
                    + " rows. Set propolis.cost."
                    + engineName
                    + ".slots to the tasks that a query gets."));
    try (HiveSession session = target.connect(progress);
        Probes probes =
            new Probes(session.set("hive.execution.engine", engineName), rows, runs, progress)) {
      probes
          .measure()
          .forEach((name, value) ->
              lines.add(
                  String.format(
                      Locale.ROOT, "SET propolis.cost.%s.%s=%.3f;", engineName, name, value)));
    } finally {
      target.close();
    }
    Files.write(file, lines);
    lines.forEach(spec.commandLine().getOut()::println);
    return 0;
  }
}
