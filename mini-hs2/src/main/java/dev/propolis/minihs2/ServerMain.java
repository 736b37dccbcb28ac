package dev.propolis.minihs2;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.server.HiveServer2;

/**
 * The server's JVM. It ends when its standard input closes, so it never outlives its parent. This
 * class alone is compiled for Java 8, so it uses no other of this package.
 */
final class ServerMain {
  private ServerMain() {}

  /** Arguments, if any, are a main class to run in place of the server, and its own. */
  public static void main(String[] args)
      throws IOException, SQLException, ReflectiveOperationException {
    Path metastore = Paths.get(System.getProperty("mini.home"), "metastore");
    if (!Files.exists(metastore)) {
      createMetastore(metastore);
    }
    if (args.length > 0) {
      Object rest = Arrays.copyOfRange(args, 1, args.length);
      Class.forName(args[0]).getMethod("main", String[].class).invoke(null, rest);
      return;
    }
    HiveServer2 server = new HiveServer2();
    server.init(new HiveConf());
    server.start();
    IOUtils.consume(System.in);
    // An orderly stop would wait for local tasks, which cannot be interrupted. Derby has a log.
    Runtime.getRuntime().halt(0);
  }

  /** Transactions need the real schema; the one that the metastore makes by itself lacks them. */
  private static void createMetastore(Path folder) throws IOException, SQLException {
    String script =
        IOUtils.resourceToString("/hive-schema-4.0.0.derby.sql", UTF_8).replaceAll("(?m)--.*$", "");
    try (Connection derby = DriverManager.getConnection("jdbc:derby:" + folder + ";create=true");
        Statement statement = derby.createStatement()) {
      derby.setAutoCommit(false);
      for (String sql : script.split(";", -1)) {
        if (!sql.trim().isEmpty()) {
          statement.execute(sql);
        }
      }
      derby.commit();
    }
  }
}
