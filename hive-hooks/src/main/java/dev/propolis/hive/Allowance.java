package dev.propolis.hive;

import java.util.Optional;

/**
 * The time that sampling may take. It ends early as soon as another statement waits to be compiled.
 */
final class Allowance {
  private long leftNanos;
  private long sinceNanos;
  private String end;

  Allowance(double seconds) {
    leftNanos = Math.round(seconds * 1e9);
  }

  /** Only the time from here to the last {@link #lasts} counts. */
  void resume() {
    sinceNanos = System.nanoTime();
  }

  boolean lasts() {
    long now = System.nanoTime();
    leftNanos -= now - sinceNanos;
    sinceNanos = now;
    if (end == null && Internals.compileLock().hasQueuedThreads()) {
      end = "Another statement was waiting to be compiled.";
    } else if (end == null && leftNanos < 0) {
      end = "A sample would take too long.";
    }
    return end == null;
  }

  /** Why it has ended, if it has. */
  Optional<String> end() {
    return Optional.ofNullable(end);
  }
}
