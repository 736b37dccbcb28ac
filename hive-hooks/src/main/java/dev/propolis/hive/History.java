package dev.propolis.hive;

import static dev.propolis.report.DecisionRecord.FEW_ROWS;

import dev.propolis.cost.Cost;
import dev.propolis.report.Decision;
import dev.propolis.report.DecisionRecord;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Task;

/**
 * Keeps a choice that rests on wrong estimates from being made twice. If a rewritten or sampled
 * statement turns out far from its estimates, its next run uses Hive's plan, and later runs use
 * whichever was faster.
 */
final class History {
  /**
   * Few rewrites are expected to gain this many times, so with such an error the choice was a
   * guess.
   */
  private static final double SURPRISING_TIME = 3;

  private static final double SURPRISING_ROWS = 10;

  /**
   * An estimate that has moved by this many times comes from other statistics, and gets a new
   * chance.
   */
  private static final double NEW_ESTIMATE = 2;

  private static final Duration KEPT = Duration.ofDays(30);

  private final HistoryFile file;
  private final DecisionRecord record;
  private final double hiveEstimate;
  private final Optional<HistoryFile.Entry> earlier;
  private Cost estimate;
  private long startNanos;

  /**
   * {@code hiveEstimate} is the seconds expected of Hive's plan, which are known before any other
   * is made.
   */
  History(HistoryFile file, DecisionRecord record, double hiveEstimate) {
    this.file = file;
    this.record = record;
    this.hiveEstimate = hiveEstimate;
    this.earlier =
        file.read()
            .filter(entry ->
                (entry.hiveEstimate == null
                        || ratio(entry.hiveEstimate, hiveEstimate) < NEW_ESTIMATE)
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
        String.format(Locale.ROOT, "With Propolis, it took %.1f s", entry.rewrittenSeconds);
    if (entry.hiveSeconds != null) {
      return rewritten
          + String.format(Locale.ROOT, ", and with Hive's plan %.1f s.", entry.hiveSeconds);
    }
    String surprise =
        entry.rowsRead == null
            ? "its time or rows were far from the estimates"
            : String.format(
                Locale.ROOT,
                "it read %,d rows where %,d were expected",
                entry.rowsRead,
                entry.rowsExpected);
    return rewritten + ", and " + surprise + ". Hive's plan runs once, to be timed.";
  }

  /** Notes that the statement was rewritten or sampled, and what it should then cost. */
  void expect(Cost cost) {
    estimate = cost;
  }

  /** The tasks, timed if there is something left to learn. */
  List<Task<?>> timing(HiveConf conf, List<Task<?>> roots) {
    if (roots.isEmpty()
        || !earlier.map(entry -> entry.hiveSeconds == null).orElse(estimate != null)) {
      return roots;
    }
    return Step.around(
        roots,
        () -> startNanos = System.nanoTime(),
        () -> learn((System.nanoTime() - startNanos) / 1e9, conf, roots));
  }

  private void learn(double seconds, HiveConf conf, List<Task<?>> roots) {
    if (earlier.isPresent()) {
      earlier.get().hiveSeconds = seconds;
      file.write(earlier.get());
      return;
    }
    OptionalLong rowsRead = RowCounters.rowsRead(conf, roots);
    // Time alone can hide a row count that is too high, since Hive then starts needless tasks.
    boolean miscounted =
        rowsRead.isPresent()
            && ratio(
                    Math.max(FEW_ROWS, (double) rowsRead.getAsLong()),
                    Math.max(FEW_ROWS, estimate.rowsRead()))
                > SURPRISING_ROWS;
    if (miscounted
        || ratio(seconds, estimate.seconds()) > SURPRISING_TIME
        || record.mostRowsBeyondEstimate() > SURPRISING_ROWS) {
      HistoryFile.Entry entry = new HistoryFile.Entry();
      entry.hiveEstimate = hiveEstimate;
      entry.rewrittenSeconds = seconds + record.planningSeconds();
      if (miscounted) {
        entry.rowsRead = rowsRead.getAsLong();
        entry.rowsExpected = Math.round(estimate.rowsRead());
      }
      file.write(entry);
    }
  }

  private static double ratio(double a, double b) {
    return Math.max(a / b, b / a);
  }
}
