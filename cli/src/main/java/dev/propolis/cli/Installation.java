package dev.propolis.cli;

import java.nio.file.Path;

/** Where Propolis's own files are. The launcher says, since a checkout and a release differ. */
final class Installation {
  private Installation() {}

  static Path jar() {
    return Path.of(System.getProperty("propolis.jar")).toAbsolutePath().normalize();
  }

  static Path workload() {
    return Path.of(System.getProperty("propolis.workload"));
  }
}
