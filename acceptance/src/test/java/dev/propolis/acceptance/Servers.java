package dev.propolis.acceptance;

import dev.propolis.cli.sql.HiveSession;
import dev.propolis.minihs2.MiniHs2;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.UnaryOperator;
import org.apache.commons.io.FileUtils;

/** The servers that tests share. Each has a fresh home, and ends with the JVM. */
final class Servers {
  static final Path ROOT = Path.of(System.getProperty("propolis.root")).normalize();
  static final Path JAR = Path.of(System.getProperty("propolis.jar")).normalize();

  private static MiniHs2 plain;

  private Servers() {}

  /** A server that knows nothing of Propolis until a connection adds the jar. */
  static synchronized MiniHs2 plain() {
    if (plain == null) {
      plain = start(options -> options);
    }
    return plain;
  }

  static MiniHs2 start(UnaryOperator<MiniHs2.Builder> options) {
    try {
      MiniHs2 server = options.apply(small(Files.createTempDirectory("propolis-test"))).start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server)));
      return server;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Sized for the tests' few rows. */
  static MiniHs2.Builder small(Path home) {
    return MiniHs2.in(home)
        .jvmOption("-Xmx2g")
        .jvmOption("-XX:TieredStopAtLevel=1")
        .jvmOption("-XX:ReservedCodeCacheSize=400m")
        .jvmOption("-ea:dev.propolis...")
        // Without threads for it, a statement's scratch space is gone when it is closed.
        .set("hive.async.cleanup.service.thread.count", "0")

        // Hive divides it among a vertex's outputs, and each needs a megabyte.
        .set("tez.runtime.io.sort.mb", "32")
        // Tez would scale so small a sort buffer down to nothing, in favour of a vertex's many
        // inputs.
        .set("tez.runtime.shuffle.fetch.buffer.percent", "0.05")
        .set("mapreduce.task.io.sort.mb", "8")
        .set("hive.tez.container.size", "1024");
  }

  /** The jar that holds a class. */
  static Path jarOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  private static void stop(MiniHs2 server) {
    try {
      server.close();
      if (!Boolean.getBoolean("propolis.keep")) {
        FileUtils.deleteDirectory(server.home().toFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static HiveSession connect(MiniHs2 server, String user) throws SQLException {
    return new HiveSession(server.url(), user, "");
  }

  /** A connection with the packaged jar added, in which an internal error fails the statement. */
  static HiveSession withPropolis() throws SQLException {
    return connect(plain(), "hive").addPropolis(JAR.toString()).set("propolis.strict", "true");
  }
}
