package dev.propolis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.cli.sql.HiveSession;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.output.WriterOutputStream;
import org.apache.hive.beeline.BeeLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Beeline with Propolis loaded. */
@Command(name = "shell", description = "Opens Beeline with Propolis loaded.")
final class Shell implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private Target target;

  @Parameters(
      paramLabel = "BEELINE_OPTION",
      description = "Passed on to Beeline, after two dashes: -- -f job.sql")
  private List<String> options = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    PrintWriter progress = spec.commandLine().getErr();
    Path setUp = Files.createTempFile("propolis", ".hiverc");
    try (BeeLine beeline = new BeeLine()) {
      try (HiveSession session = target.connect(progress)) {
        Files.write(setUp, target.setUp(session, progress).stream().map(sql -> sql + ";").toList());
      }
      List<String> arguments =
          new ArrayList<>(List.of("-u", target.url(progress), "-n", target.user()));
      if (!target.password().isEmpty()) {
        // Beeline runs in this process, so no other user sees these arguments.
        arguments.addAll(List.of("-p", target.password()));
      }
      // In a script, a semicolon in a value would end the statement.
      target
          .variables()
          .forEach((name, value) -> arguments.addAll(List.of("--hivevar", name + "=" + value)));
      arguments.addAll(options);
      // Last, since Beeline takes the options that follow it for further files.
      arguments.addAll(List.of("-i", setUp.toString()));
      beeline.setOutputStream(
          new PrintStream(
              WriterOutputStream.builder()
                  .setWriter(spec.commandLine().getOut())
                  .setCharset(UTF_8)
                  .setWriteImmediately(true)
                  .get(),
              true,
              UTF_8));
      return beeline.begin(arguments.toArray(String[]::new), null) == 0 ? 0 : Main.FAILED;
    } finally {
      Files.delete(setUp);
      target.close();
    }
  }
}
