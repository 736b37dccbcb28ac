package dev.propolis.minihs2;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;

/** A server's folder. The metastore and warehouse last; {@code run/} is made anew at each start. */
final class ServerHome {
  private final Path run;

  ServerHome(Path root, Map<String, String> settings) throws IOException {
    for (Path part : root) {
      if (part.toString().startsWith(".") || part.toString().startsWith("_")) {
        throw new IOException(
            "Hive reads transactional tables below a hidden folder as empty; choose a home outside "
                + part
                + ": "
                + root);
      }
    }
    run = root.resolve("run");
    FileUtil.fullyDelete(run.toFile());

    writeSite("conf", "hive-site", settings);
    writeSite("conf", "tez-site", Map.of());
    writeSite("defaults", "core-site", Map.of());
    Files.writeString(logSettings(), Resources.read("log4j2.properties"));
    new JarOutputStream(Files.newOutputStream(run.resolve("conf/empty.jar")), new Manifest())
        .close();
  }

  Path workingDirectory() {
    return run;
  }

  Path logSettings() {
    return run.resolve("conf/hive-log4j2.properties");
  }

  /** The server's class path, with its configuration first. */
  String classPath(List<Path> extraJars) throws IOException {
    List<String> entries = new ArrayList<>();
    entries.add(run.resolve("conf").toString());
    entries.add(
        Path.of(
                URI.create(
                    MiniHs2.class.getProtectionDomain().getCodeSource().getLocation().toString()))
            .toString());
    // The build lists the server's jars in order. They are all on this JVM's class path too.
    Map<Path, Path> present = new HashMap<>();
    paths(System.getProperty("java.class.path"))
        .forEach(jar -> present.put(jar.getFileName(), jar.toAbsolutePath()));
    for (Path listed : paths(Resources.read("/server.classpath"))) {
      Path jar = present.get(listed.getFileName());
      if (jar == null) {
        throw new FileNotFoundException(listed.getFileName() + " is not on the class path");
      }
      // Local Tez copies hive-exec for every task unless its name hides that it is a jar.
      boolean hiveExec = jar.getFileName().toString().startsWith("hive-exec-");
      entries.add(
          hiveExec ? Files.copy(jar, run.resolve("hive-exec.zip")).toString() : jar.toString());
    }
    extraJars.forEach(jar -> entries.add(jar.toString()));
    // Last, so that a cluster's own core-site.xml replaces it.
    entries.add(run.resolve("defaults").toString());
    return String.join(File.pathSeparator, entries);
  }

  private static List<Path> paths(String list) {
    return Arrays.stream(list.trim().split(File.pathSeparator)).map(Path::of).toList();
  }

  private void writeSite(String folder, String name, Map<String, String> overrides)
      throws IOException {
    Properties settings = new Properties();
    settings.load(new StringReader(Resources.read(name + ".properties")));
    settings.putAll(overrides);
    Configuration site = new Configuration(false);
    settings.stringPropertyNames().forEach(key -> site.set(key, settings.getProperty(key)));
    try (Writer out =
        Files.newBufferedWriter(
            Files.createDirectories(run.resolve(folder)).resolve(name + ".xml"))) {
      site.writeXml(out);
    }
  }
}
