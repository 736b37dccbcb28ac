package dev.propolis.cli;

import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Parsed;
import dev.propolis.cli.sql.Plan;
import dev.propolis.cli.sql.Script;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Shows what Propolis would do to a script. */
@Command(
    name = "explain",
    description =
        "Shows Hive's stages beside those of Propolis, the decisions, and the rewritten query. Runs"
            + " nothing.")
final class Explain implements Callable<Integer> {
  private static final int COLUMN = 58;

  @Spec private CommandSpec spec;
  @Mixin private Target target;

  @Parameters(paramLabel = "FILE", arity = "1..*", description = "Scripts, or folders of them.")
  private List<Path> inputs;

  private boolean failed;

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {

    try {
      for (Path file : Script.files(inputs)) {
        Script script = Script.read(file);
        try (HiveSession session = target.open(spec.commandLine().getErr())) {
          if (script.entries().isEmpty()) {
            spec.commandLine().getErr().println(file + " holds no statement");
          }
          script.entries().forEach(entry -> explain(session, file + ":" + entry.line(), entry));
        }
      }
    } finally {
      target.close();
    }
    return failed ? Main.FAILED : 0;
  }

  private void explain(HiveSession session, String place, Script.Entry entry) {
    try {
      Parsed statement = Parsed.of(entry, session);
      if (statement.onlyAffectsSession()) {
        session.run(statement.sql());
      } else if (statement.holdsQuery()) {
        Plan hive = Plan.of(session, statement.sql(), false);
        show(place, hive, Plan.of(session, statement.sql(), true));
      }
    } catch (SQLException e) {
      failed = true;
      spec.commandLine().getErr().println(place + ": " + HiveSession.message(e));
    }
  }

  private void show(String place, Plan hive, Plan ours) {
    PrintWriter out = spec.commandLine().getOut();
    out.println("== " + place);
    List<String> left = column("Hive", hive);
    List<String> right = column("With Propolis", ours);
    for (int i = 0; i < Math.max(left.size(), right.size()); i++) {
      out.println(
          (StringUtils.rightPad(i < left.size() ? left.get(i) : "", COLUMN)
                  + " | "
                  + (i < right.size() ? right.get(i) : ""))
              .stripTrailing());
    }
    out.println();
    out.println(ours.profile().isEmpty() ? "Propolis finds nothing to decide." : ours.profile());
    if (ours.decisions().rewritten()) {
      out.println();
      out.println(Objects.toString(ours.sql(), "Hive cannot print this plan as a query."));
    }
    out.println();
  }

  private static List<String> column(String title, Plan plan) {
    List<String> lines = new ArrayList<>(List.of(title, "-".repeat(COLUMN)));
    String stage = "";
    for (Plan.Step step : plan.steps()) {
      if (!step.stage().equals(stage)) {
        stage = step.stage();
        lines.add(stage);
      }
      String text =
          step.label() + (step.inputs().isEmpty() ? "" : " <- " + String.join(", ", step.inputs()));
      ("  " + WordUtils.wrap(text, COLUMN - 6, "\n      ", true)).lines().forEach(lines::add);
    }
    return lines;
  }
}
