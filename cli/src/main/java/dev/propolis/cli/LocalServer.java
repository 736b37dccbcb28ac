package dev.propolis.cli;

import dev.propolis.minihs2.DataLoader;
import dev.propolis.minihs2.DataSet;
import dev.propolis.minihs2.Layout;
import dev.propolis.minihs2.MiniHs2;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import picocli.CommandLine.Option;

/** The options of the embedded server, and the server itself once it is needed. */
final class LocalServer implements AutoCloseable {
  @Option(
      names = "--home",
      paramLabel = "DIR",
      defaultValue = "${env:PROPOLIS_HOME:-${sys:user.home}/propolis-data}",
      description = "Where the embedded server keeps its data between runs (or PROPOLIS_HOME).")
  private Path home;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      defaultValue = "1",
      description = "The scale factor of the generated data.")
  private double scale;

  @Option(
      names = "--layout",
      defaultValue = "orc",
      description = "How it is stored: orc, parquet, partitioned (by day) or weekly.")
  private Layout layout;

  private MiniHs2 server;

  String url(PrintWriter progress) throws IOException, InterruptedException {
    if (server == null) {
      progress.println("Starting HiveServer2 in " + home);
      MiniHs2.Builder options = MiniHs2.in(home);
      if (layout.isPartitioned()) {
        // Derby takes longer to add up the partitions' statistics than a query takes to run.
        options
            .set("hive.metastore.aggregate.stats.cache.enabled", "true")
            .set("hive.metastore.aggregate.stats.cache.ttl", "1d");
      }
      server = options.start();
    }
    return server.url();
  }

  /** Generates the data unless it is there, and returns its database. */
  String load(DataSet data, PrintWriter progress)
      throws IOException, InterruptedException, SQLException {
    if (!(scale > 0)) {
      throw new IOException("--scale must be above 0, not " + scale);
    }
    url(progress);
    return new DataLoader(server, progress::println).load(data, scale, layout);
  }

  /** Says which data it is, for the name of a file. */
  String dataName() {
    return "scale-" + scale + layout.suffix();
  }

  @Override
  public void close() throws IOException {
    if (server != null) {
      server.close();
      server = null;
    }
  }
}
