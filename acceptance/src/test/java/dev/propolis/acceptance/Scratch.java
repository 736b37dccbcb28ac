package dev.propolis.acceptance;

import dev.propolis.minihs2.MiniHs2;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Lists a server's scratch space, from which Hive deletes in the background. */
final class Scratch {
  private Scratch() {}

  /** Where statements keep their temporary files. */
  static List<Path> entries(MiniHs2 server) {
    return entries(server.home().resolve("run/local"));
  }

  static List<Path> entries(Path folder) {
    List<Path> entries = new ArrayList<>();
    collect(folder.toFile(), entries);
    return entries;
  }

  private static void collect(File file, List<Path> entries) {
    entries.add(file.toPath());
    // Null for a plain file, and for a folder that has just gone.
    File[] children = file.listFiles();
    if (children != null) {
      Arrays.stream(children).forEach(child -> collect(child, entries));
    }
  }
}
