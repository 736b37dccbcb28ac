package dev.propolis.acceptance;

import java.util.ArrayList;
import java.util.Arrays;
import java.io.File;
import java.util.List;
import dev.propolis.minihs2.MiniHs2;
import java.nio.file.Path;
/** Lists a server's scratch space, from which Hive deletes in the background. */
final class Scratch {
  private Scratch() {}

  static List<Path> entries(MiniHs2 server) {
    List<Path> entries = new ArrayList<>();
    collect(server.home().resolve("run/local").toFile(), entries);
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
