package dev.propolis.cli;

import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sweep.Curves;
import dev.propolis.cli.sweep.Sweep;
import dev.propolis.cli.sweep.SweepReport;
import dev.propolis.cli.sweep.Sweeper;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Checks the cost model's break-even points. */
@Command(
    name = "sweep",
    description =
        "Times both sides of a decision while one quantity grows, and shows where the times cross"
            + " and where the choice flips.")
final class SweepCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private LocalServer server;

  @Parameters(
      paramLabel = "SWEEP",
      split = ",",
      description = "Any of ${COMPLETION-CANDIDATES}. Without one, all.")
  private List<Sweep> sweeps = List.of();

  @Option(
      names = "--runs",
      converter = RunCount.class,
      defaultValue = "3",
      description = "Runs of each way, of which the fastest counts.")
  private int runs;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      defaultValue = "sweeps.svg",
      description = "The chart.")
  private Path file;

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    PrintWriter progress = spec.commandLine().getErr();
    List<Curves> measured = new ArrayList<>();
    try (HiveSession session = new HiveSession(server.url(progress), "hive", "")) {
      Sweeper sweeper =
          new Sweeper(session.addPropolis(Installation.jar().toString()), runs, progress);
      for (Sweep sweep : sweeps.isEmpty() ? List.of(Sweep.values()) : sweeps) {
        measured.add(sweeper.measure(sweep));
      }
    } finally {
      server.close();
    }
    spec.commandLine().getOut().println(SweepReport.table(measured));
    Files.writeString(file, SweepReport.svg(measured));
    return 0;
  }
}
