package dev.propolis.cli;

import dev.propolis.cli.sql.Decisions;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Shows a few queries with and without Propolis. */
@Command(
    name = "demo",
    description =
        "Starts a HiveServer2, loads TPC-DS, and runs a few queries with and without Propolis.")
final class Demo implements Callable<Integer> {
  private static final List<String> QUERIES = List.of("w02", "w10", "w14", "w16", "w19", "w24");

  @Spec private CommandSpec spec;
  @Mixin private LocalServer server;

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    PrintWriter out = spec.commandLine().getOut();
    PrintWriter progress = spec.commandLine().getErr();
    boolean same = true;
    try (Runner runner = new Runner(server, "tez", 600, new Declarations(), progress)) {
      List<Query> queries = Query.select(QUERIES, Installation.workload());
      runner.warmUp(queries.getFirst(), List.of(Arm.STOCK, Arm.AUTO));
      for (Query query : queries) {
        Measurement result = runner.measure(query, List.of(Arm.STOCK, Arm.AUTO), 1);
        show(out, query, result);
        same &= result.problems().isEmpty();
      }
    } finally {
      server.close();
    }
    return same ? 0 : Main.RESULTS_DIFFER;
  }

  private static void show(PrintWriter out, Query query, Measurement result) {
    out.println();
    out.println(query.name() + ": " + query.timed().comments().getFirst());
    Decisions record = result.arms().get(Arm.AUTO).decisions();
    if (record != null) {
      record
          .decisions()
          .forEach(d ->
              out.printf(
                  "  %s %s: %s. %s%n",
                  d.rule(), StringUtils.abbreviate(d.subject(), 50), d.chosen(), d.reason()));
    }
    out.printf(
        Locale.ROOT,
        "  Hive %.1f s, with Propolis %.1f s (%.1fx); %s%n",
        result.seconds(Arm.STOCK),
        result.seconds(Arm.AUTO),
        result.speedUp(Arm.STOCK),
        result.problems().isEmpty() ? "the rows match" : String.join("; ", result.problems()));
  }
}
