package dev.propolis.hive;

import dev.propolis.report.Decision;
import dev.propolis.report.DecisionRecord;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Task;

/**
 * Keeps a choice that rests on wrong estimates from being made twice. If a rewritten statement
 * turns out far from its estimates, its next run uses Hive's plan, and later runs use whichever was
 * faster.
 */
final class History {
  /** Estimates are often off by three times; by this many, the choice was a guess. */
  private static final double SURPRISE = 10;

  /**
   * An estimate that has moved by this many times comes from other statistics, and gets a new
   * chance.
   */
  private static final double NEW_ESTIMATE = 2;

  private static final Duration KEPT = Duration.ofDays(30);

  private final HistoryFile file;
  private final DecisionRecord record;
  private final double estimate;
  private final Optional<HistoryFile.Entry> earlier;
  private long startNanos;

  /** {@code estimate} is the seconds expected of the rewritten plan. */
  History(HistoryFile file, DecisionRecord record, double estimate) {
    this.file = file;
    this.record = record;
    this.estimate = estimate;
    this.earlier =
        file.read()
            .filter(
                entry ->
                    ratio(entry.estimatedSeconds, estimate) < NEW_ESTIMATE
                        && System.currentTimeMillis() - entry.writtenMillis < KEPT.toMillis());
  }

  /** Why Hive's plan is to run after all, if it is. */
  Optional<Decision> veto() {
    return earlier
        .filter(entry -> entry.hiveSeconds == null || entry.hiveSeconds < entry.rewrittenSeconds)
        .map(entry -> Decision.byHistory(reason(entry)));
  }

  private static String reason(HistoryFile.Entry entry) {
    String rewritten =
        String.format(Locale.ROOT, "Rewritten, it took %.1f s", entry.rewrittenSeconds);
    return entry.hiveSeconds == null
        ? rewritten
            + ", and its time or rows were far from the estimates. Hive's plan runs once, to be"
            + " timed."
        : rewritten
            + String.format(Locale.ROOT, ", and with Hive's plan %.1f s.", entry.hiveSeconds);
  }

  /** The tasks, timed unless both plans have been. */
  List<Task<?>> timing(List<Task<?>> roots) {
    if (roots.isEmpty() || earlier.filter(entry -> entry.hiveSeconds != null).isPresent()) {
      return roots;
    }
    return Step.around(
        roots,
        () -> startNanos = System.nanoTime(),
        () -> learn((System.nanoTime() - startNanos) / 1e9));
  }

  private void learn(double seconds) {
    if (earlier.isPresent()) {
      earlier.get().hiveSeconds = seconds;
      file.write(earlier.get());
    } else if (ratio(seconds, estimate) > SURPRISE || record.mostRowsBeyondEstimate() > SURPRISE) {
      HistoryFile.Entry entry = new HistoryFile.Entry();
      entry.estimatedSeconds = estimate;
      entry.rewrittenSeconds = seconds;
      file.write(entry);
    }
  }

  private static double ratio(double a, double b) {
    return Math.max(a / b, b / a);
  }
}
