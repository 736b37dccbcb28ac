package dev.propolis.minihs2;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A real HiveServer2 on the loopback address, with a Derby metastore, Tez and MapReduce. */
public final class MiniHs2 implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  /** By name, since a reference would have the class compiled with this one, for a newer Java. */
  private static final String MAIN = "dev.propolis.minihs2.ServerMain";

  private static final List<String> OPENED =
      List.of(
          "java.lang",
          "java.lang.reflect",
          "java.net",
          "java.nio",
          "java.io",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "java.util.regex",
          "java.time",
          "sun.nio.ch");

  private final Path home;
  private final FileChannel lock;
  private final Process process;
  private final int port;

  /** Describes a server whose data lives, and is kept, in {@code home}. */
  public static Builder in(Path home) {
    return new Builder(home.toAbsolutePath().normalize());
  }

  private MiniHs2(Builder options) throws IOException {
    home = Files.createDirectories(options.home);
    lock =
        FileChannel.open(home.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      throw new IOException("Another server is using " + home);
    }
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    process =
        jvm(options, port, List.of())
            .redirectErrorStream(true)
            .redirectOutput(log().toFile())
            .start();
  }

  private static ProcessBuilder jvm(Builder options, int port, List<String> arguments)
      throws IOException {
    ServerHome folder = new ServerHome(options.home, options.settings);
    List<String> command = new ArrayList<>();
    command.add(options.javaHome.resolve("bin/java").toString());
    command.addAll(
        List.of(
            "-XX:InitialRAMPercentage=50.0",
            "-XX:MaxRAMPercentage=60.0",
            "-XX:+UseParallelGC",
            "-Dfile.encoding=UTF-8",
            // Derby's own caches are too small for a few thousand partitions.
            "-Dderby.storage.pageCacheSize=100000",
            "-Dderby.language.statementCacheSize=10000"));
    // Java 8 has no modules, and rejects the option.
    if (Files.exists(options.javaHome.resolve("lib/modules"))) {
      OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    }
    command.addAll(options.jvmOptions);
    command.add("-Dmini.home=" + options.home);
    command.add("-Dmini.port=" + port);
    command.add("-Djava.io.tmpdir=" + folder.workingDirectory());
    command.add("-Dlog4j.configurationFile=" + folder.logSettings());
    command.addAll(List.of("-cp", folder.classPath(options.jars), MAIN));
    command.addAll(arguments);
    return new ProcessBuilder(command).directory(folder.workingDirectory().toFile());
  }

  private void awaitPort() throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(START_LIMIT);
    while (true) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return;
      } catch (IOException notYet) {
        if (process.waitFor(200, TimeUnit.MILLISECONDS) || Instant.now().isAfter(deadline)) {
          close();
          throw new IOException("HiveServer2 did not start; see " + log(), notYet);
        }
      }
    }
  }

  public String url() {
    return "jdbc:hive2://127.0.0.1:" + port + "/default";
  }

  public Path home() {
    return home;
  }

  public Path log() {
    return home.resolve("server.log");
  }

  public long pid() {
    return process.pid();
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
    lock.close();
  }

  /** What to start. */
  public static final class Builder {
    private final Path home;
    private final Map<String, String> settings = new HashMap<>();
    private final List<Path> jars = new ArrayList<>();
    private final List<String> jvmOptions = new ArrayList<>();
    private Path javaHome = Path.of(System.getProperty("java.home"));

    private Builder(Path home) {
      this.home = home;
    }

    /** Adds a property to {@code hive-site.xml}. */
    public Builder set(String name, String value) {
      settings.put(name, value);
      return this;
    }

    /** Puts a jar or a folder of classes on the server's own class path. */
    public Builder install(Path jar) {
      jars.add(jar.toAbsolutePath());
      return this;
    }

    public Builder jvmOption(String option) {
      jvmOptions.add(option);
      return this;
    }

    /** Runs the server on another JDK, of Java 8 or later. */
    public Builder javaHome(Path jdk) {
      javaHome = jdk.toAbsolutePath();
      return this;
    }

    /**
     * Describes a JVM in which another of Hive's programs takes the server's place, with the same
     * settings and metastore.
     */
    public ProcessBuilder program(Class<?> main, String... arguments) throws IOException {
      List<String> line = new ArrayList<>(List.of(main.getName()));
      line.addAll(List.of(arguments));
      return jvm(this, 0, line);
    }

    public MiniHs2 start() throws IOException, InterruptedException {
      MiniHs2 server = new MiniHs2(this);
      server.awaitPort();
      return server;
    }
  }
}
