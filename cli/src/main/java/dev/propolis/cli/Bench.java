package dev.propolis.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Times Hive and Propolis side by side. */
@Command(
    name = "bench",
    description =
        "Times stock Hive, Hive's threshold and Propolis, interleaved on one server, and compares"
            + " their rows.")
final class Bench implements Callable<Integer> {
  /** The engines that Hive runs on. */
  enum Engine {
    TEZ,
    MR
  }

  @Spec private CommandSpec spec;
  @Mixin private LocalServer server;
  @Mixin private Declarations declarations;

  @Parameters(
      paramLabel = "QUERY",
      defaultValue = "workload",
      split = ",",
      description =
          "Names (w16, q14a, h21), ranges (w01-w12), or the sets workload, tpcds, tpch, gainers,"
              + " repeats, ctes, habits, ideal and planning.")
  private List<String> names;

  @Option(
      names = "--arms",
      split = ",",
      paramLabel = "ARM",
      defaultValue = "stock,threshold,auto,inline,reuse",
      description =
          "Any of stock, threshold, ideal, auto, second, inline, reuse and forced. Rows are"
              + " compared with those of the first.")
  private List<Arm> arms;

  @Option(names = "--engine", defaultValue = "tez", description = "tez or mr.")
  private Engine engine;

  @Option(
      names = "--runs",
      converter = RunCount.class,
      defaultValue = "3",
      description =
          "Runs of each arm, of which the median counts. An arm other than stock and auto that is"
              + " three times as slow as the best runs once.")
  private int runs;

  @Option(
      names = "--recheck",
      paramLabel = "SECONDS",
      description =
          "Where auto is over 10%% behind stock, inline or reuse, it and they run 2 to 14 times"
              + " more, for about this long.")
  private double recheckSeconds;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      defaultValue = "300",
      description = "The longest that one statement may take.")
  private int timeout;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "Keeps results, plans, a table and a chart there, and resumes from what is there.")
  private Path folder;

  @Option(
      names = "--skip-same-plans",
      description = "Gives inline and reuse the times of auto or stock where they have its plan.")
  private boolean skipSamePlans;

  @Option(names = "--explain", description = "Times EXPLAIN of each statement, and runs none.")
  private boolean explain;

  @Option(
      names = "--only-rewritten",
      description = "Leaves out the queries whose plan auto does not change.")
  private boolean onlyRewritten;

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    PrintWriter out = spec.commandLine().getOut();
    List<Query> queries = Query.select(names, Installation.workload());
    String engineName = engine.name().toLowerCase(Locale.ROOT);
    BenchReport report =
        new BenchReport(
            arms,
            folder,
            engineName
                + "-"
                + server.dataName()
                + declarations.suffix()
                + (explain ? "-explain" : ""));
    try (Runner runner =
        new Runner(server, engineName, timeout, declarations, spec.commandLine().getErr())) {
      if (skipSamePlans) {
        runner.skipSamePlans();
      }
      if (explain) {
        runner.timeExplain();
      }
      runner.recheck(recheckSeconds);
      boolean warm = false;
      out.println(report.header());
      for (Query query : queries) {
        Optional<Measurement> earlier = report.earlier(query.name());
        if (earlier.isEmpty() && onlyRewritten && !runner.mayRewrite(query)) {
          continue;
        }
        if (earlier.isEmpty() && !warm) {
          runner.warmUp(query, arms);
          warm = true;
        }
        out.println(
            report.add(earlier.isPresent() ? earlier.get() : runner.measure(query, arms, runs)));
      }
    } finally {
      server.close();
    }
    out.println(report.finish());
    return report.allMatch() ? 0 : Main.RESULTS_DIFFER;
  }
}
