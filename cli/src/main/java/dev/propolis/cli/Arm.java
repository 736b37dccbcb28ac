package dev.propolis.cli;

import dev.propolis.cli.sql.HiveSession;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/** The set-ups that the benchmark compares. */
enum Arm {
  STOCK(),
  THRESHOLD(
      "hive.optimize.cte.materialize.threshold=2",
      "hive.optimize.cte.materialize.full.aggregate.only=false"),
  /** The reference rewrite in {@code test-data/ideal}, on stock Hive. */
  IDEAL(),
  AUTO("propolis.cte=auto"),
  /** A statement's second run, with history on. */
  SECOND("propolis.history=on"),
  INLINE("propolis.cte=inline"),
  REUSE("propolis.cte=reuse"),
  FORCED("propolis.rules.force=all");

  private final String settings;

  Arm(String... settings) {
    this.settings = String.join(" ", settings);
  }

  /** The arm that stands for Propolis as it is shipped, and that the others are compared with. */
  static Arm defaultAmong(Collection<Arm> arms) {
    return arms.contains(SECOND) && !arms.contains(AUTO) ? SECOND : AUTO;
  }

  boolean usesPropolis() {
    return this != STOCK && this != THRESHOLD && this != IDEAL;
  }

  void configure(HiveSession session) throws SQLException {
    if (usesPropolis()) {
      session
          .addPropolis(Installation.jar().toString())
          .set("propolis.strict", "true")
          .set("propolis.history", "off");
    } else {
      // Local Tez starts a process for each added jar in each task, so every arm bears that cost.
      session.run("ADD JAR " + Installation.jar());
    }
    for (String setting : StringUtils.split(settings)) {
      session.run("SET " + setting);
    }
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
