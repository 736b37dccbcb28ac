package dev.propolis.cli;

import dev.propolis.cli.sql.Decisions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What the benchmark keeps of one query. */
record Measurement(String query, Map<Arm, Measurement.Outcome> arms) {

  /** The default may take this many times as long as another arm. */
  private static final double TOLERANCE = 1.1;

  /**
   * One arm's runs.
   *
   * @param error why it did not finish, or null
   * @param difference how its rows differ from those of the first arm, or null
   */
  record Outcome(
      List<Double> seconds,
      String error,
      String difference,
      Decisions decisions,
      Counters counters,
      String plan) {}

  /**
   * What the last run did. Only Tez counts its tasks. The bytes read and written are those of all
   * files, shuffles included.
   */
  record Counters(
      long stages,
      long tasks,
      long partitions,
      long bytesRead,
      long bytesShuffled,
      long bytesWritten) {}

  /** The median, or NaN for an arm that failed or did not run. */
  double seconds(Arm arm) {
    Outcome outcome = arms.get(arm);
    if (outcome == null || outcome.error() != null) {
      return Double.NaN;
    }
    List<Double> sorted = outcome.seconds().stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  /** How many times as fast as another arm Propolis is by default. */
  double speedUp(Arm other) {
    return seconds(other) / seconds(Arm.defaultAmong(arms.keySet()));
  }

  /** Those of stock Hive and the forced settings that the default trails by over 10%. */
  List<Arm> ahead() {
    return Stream.of(Arm.STOCK, Arm.INLINE, Arm.REUSE)
        .filter(arm -> speedUp(arm) * TOLERANCE < 1)
        .toList();
  }

  /** What went wrong with Propolis. Hive's own failures are only shown in the table. */
  List<String> problems() {
    List<String> problems = new ArrayList<>();
    arms.forEach((arm, outcome) -> {
      if (arm.usesPropolis() && (outcome.error() != null || outcome.difference() != null)) {
        problems.add(arm.label() + ": " + Objects.toString(outcome.error(), outcome.difference()));
      }
    });
    Optional<Counters> hives = Optional.ofNullable(arms.get(Arm.STOCK)).map(Outcome::counters);
    Optional.ofNullable(arms.get(Arm.AUTO))
        .map(Outcome::counters)
        .filter(ours -> hives.isPresent() && ours.partitions() > hives.get().partitions())
        .ifPresent(_ -> problems.add("auto: reads more partitions than Hive"));
    return problems;
  }
}
