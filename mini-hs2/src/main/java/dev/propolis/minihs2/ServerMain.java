package dev.propolis.minihs2;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.server.HiveServer2;

/** The server's JVM. It ends when its standard input closes, so it never outlives its parent. */
final class ServerMain {
  private ServerMain() {}

  public static void main(String[] args) throws IOException, SQLException {
    Path metastore = Path.of(System.getProperty("mini.home"), "metastore");
    if (!Files.exists(metastore)) {
      createMetastore(metastore);
    }
    HiveServer2 server = new HiveServer2();
    server.init(new HiveConf());
    server.start();
    System.in.transferTo(OutputStream.nullOutputStream());
    // An orderly stop would wait for local tasks, which cannot be interrupted. Derby has a log.
    Runtime.getRuntime().halt(0);
  }

  /** Transactions need the real schema; the one that the metastore makes by itself lacks them. */
  private static void createMetastore(Path folder) throws IOException, SQLException {
    String script = Resources.read("/hive-schema-4.0.0.derby.sql").replaceAll("(?m)--.*$", "");
    try (Connection derby = DriverManager.getConnection("jdbc:derby:" + folder + ";create=true");
        Statement statement = derby.createStatement()) {
      derby.setAutoCommit(false);
      for (String sql : script.split(";", -1)) {
        if (!sql.isBlank()) {
          statement.execute(sql);
        }
      }
      derby.commit();
    }
  }
}
