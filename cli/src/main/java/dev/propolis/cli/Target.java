package dev.propolis.cli;

import dev.propolis.cli.sql.HiveSession;
import dev.propolis.minihs2.DataSet;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The server that a command works on: the user's, or the embedded one with TPC-DS. */
final class Target implements AutoCloseable {
  @Option(
      names = "--url",
      paramLabel = "JDBC",
      description =
          "A running HiveServer2 (or PROPOLIS_URL). Its password is read from PROPOLIS_PASSWORD."
              + " Without it, an embedded server starts.")
  private String url;

  @Option(
      names = "--user",
      defaultValue = "${sys:user.name}",
      description = "The user to connect as.")
  private String user;

  @Option(
      names = "--jar",
      paramLabel = "PATH",
      description =
          "Where the server finds propolis.jar, if not where it is here. Not needed once it is"
              + " installed.")
  private String jar;

  @Option(
      names = "--database",
      description = "The database to start in. On the embedded server, it replaces TPC-DS.")
  private String database;

  @Option(
      names = "--hivevar",
      paramLabel = "NAME=VALUE",
      description = "A variable for the scripts.")
  private Map<String, String> variables = new LinkedHashMap<>();

  @Mixin private LocalServer local;

  String url(PrintWriter progress) throws IOException, InterruptedException {
    if (url != null && url.toLowerCase(Locale.ROOT).contains("password=")) {
      throw new IOException(
          "Other users can read a command line. Put the password in PROPOLIS_PASSWORD, or the URL"
              + " in PROPOLIS_URL.");
    }
    return remoteUrl() == null ? local.url(progress) : remoteUrl();
  }

  Map<String, String> variables() {
    return variables;
  }

  String user() {
    return user;
  }

  String password() {
    return Objects.toString(System.getenv("PROPOLIS_PASSWORD"), "");
  }

  HiveSession connect(PrintWriter progress) throws IOException, InterruptedException, SQLException {
    return new HiveSession(url(progress), user, password());
  }

  /** A connection in the starting database, with Propolis installed and the variables set. */
  HiveSession open(PrintWriter progress) throws IOException, InterruptedException, SQLException {
    HiveSession session = connect(progress);
    for (String sql : setUp(session, progress)) {
      session.run(sql);
    }
    for (Map.Entry<String, String> variable : variables.entrySet()) {
      session.set("hivevar:" + variable.getKey(), variable.getValue());
    }
    return session;
  }

  /** The statements that prepare a connection like this one, apart from its variables. */
  List<String> setUp(HiveSession session, PrintWriter progress)
      throws IOException, InterruptedException, SQLException {
    List<String> statements =
        new ArrayList<>(session.installation(jar == null ? Installation.jar().toString() : jar));
    if (database != null || remoteUrl() == null) {
      statements.add(
          "USE "
              + HiveSession.quote(
                  database == null ? local.load(DataSet.TPCDS, progress) : database));
    }
    return statements;
  }

  private String remoteUrl() {
    return url == null ? System.getenv("PROPOLIS_URL") : url;
  }

  @Override
  public void close() throws IOException {
    local.close();
  }
}
