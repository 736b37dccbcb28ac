package dev.propolis.cli;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Parsed;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code scripts/propolis}. */
@Command(
    name = "propolis",
    description =
        "Tries, checks and measures Propolis, the compute-once optimizer for Apache Hive.",
    subcommands = {
      Demo.class,
      Shell.class,
      Explain.class,
      Compare.class,
      Rank.class,
      Calibrate.class,
      Bench.class,
      SweepCommand.class
    },
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    showDefaultValues = true,
    usageHelpWidth = 100,
    exitCodeListHeading = "Exit codes:%n",
    exitCodeList = {
      "0:success",
      "1:results differ",
      "2:wrong usage",
      "3:a file, a statement or the server failed"
    })
public final class Main {
  static final int RESULTS_DIFFER = 1;
  static final int FAILED = 3;

  private Main() {}

  public static void main(String[] args) {
    if (Stream.of(args).limit(1).anyMatch(Set.of("explain", "compare")::contains)) {
      new Thread(Main::loadClasses).start();
    }
    System.exit(commandLine().execute(args));
  }

  /** They take as long to load as the options take to read and the server to answer. */
  private static void loadClasses() {
    Parsed.loadParser();
    Decisions.parse("{}");
  }

  public static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler((error, command, _) -> {
          command.getErr().println("propolis: " + describe(error));
          return FAILED;
        });
  }

  static String describe(Exception error) {
    if (error instanceof NoSuchFileException) {
      return "no such file: " + error.getMessage();
    }
    return error instanceof RuntimeException || error instanceof FileSystemException
        ? error.toString()
        : HiveSession.message(error);
  }
}
