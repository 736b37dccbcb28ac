package dev.propolis.cli.sql;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;

/** One JDBC connection to a HiveServer2. */
public final class HiveSession implements AutoCloseable {
  public static final String HOOK = "dev.propolis.PropolisHook";

  private static final String HOOKS = "hive.semantic.analyzer.hook";

  private final Connection connection;
  private int timeoutSeconds;

  /** A statement's rows, and the time from sending it to having read them. */
  public record Timed(Rows rows, double seconds) {}

  public HiveSession(String url, String user, String password) throws SQLException {
    connection = DriverManager.getConnection(url, user, password);
  }

  /** Installs the plug-in for this connection, as the README says. */
  public HiveSession addPropolis(String jar) throws SQLException {
    for (String sql : installation(jar)) {
      run(sql);
    }
    return this;
  }

  /** The statements that install it; none if the server has it already. */
  public List<String> installation(String jar) throws SQLException {
    String others = setting(HOOKS).orElse("");
    return others.contains(HOOK)
        ? List.of()
        : List.of(
            "ADD JAR " + jar, "SET " + HOOKS + "=" + (others.isBlank() ? "" : others + ",") + HOOK);
  }

  public boolean hasPropolis() throws SQLException {
    return setting(HOOKS).orElse("").contains(HOOK);
  }

  /** The value of a name such as {@code hivevar:day}. Hive reports an unknown one as an error. */
  public Optional<String> variable(String name) {
    try {
      return Optional.of(run("SET " + name).text().split("=", 2))
          .filter(answer -> answer.length == 2)
          .map(answer -> answer[1]);
    } catch (SQLException _) {
      return Optional.empty();
    }
  }

  public static String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  public HiveSession set(String name, String value) throws SQLException {
    run("SET " + name + "=" + value);
    return this;
  }

  public Optional<String> setting(String name) throws SQLException {
    String answer = run("SET " + name).text();
    return answer.startsWith(name + "=")
        ? Optional.of(answer.substring(name.length() + 1))
        : Optional.empty();
  }

  public void limitTime(int seconds) {
    timeoutSeconds = seconds;
  }

  public Rows run(String sql) throws SQLException {
    return time(sql, Integer.MAX_VALUE).rows();
  }

  public Timed time(String sql, int maxRows) throws SQLException {
    long start = System.nanoTime();
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(timeoutSeconds);
      Rows rows = statement.execute(sql) ? Rows.read(statement.getResultSet(), maxRows) : Rows.NONE;
      return new Timed(rows, (System.nanoTime() - start) / 1e9);
    }
  }

  /** The record of the last statement. */
  public Decisions decisions() throws SQLException {
    return Decisions.parse(
        setting("propolis.last")
            .orElseThrow(() -> new SQLException("Propolis is not installed for this connection")));
  }

  /** Hive's message, without the stack trace that it appends or a password from the URL. */
  public static String message(Exception error) {
    String first = String.valueOf(error.getMessage()).lines().findFirst().orElse("");
    return first
        .replaceFirst("^Error while (compiling|processing) statement: (FAILED: )?", "")
        .replaceAll("(?i)(password=)[^;\\s]*", "$1...");
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
