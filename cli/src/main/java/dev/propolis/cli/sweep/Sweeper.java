package dev.propolis.cli.sweep;

import dev.propolis.cli.sql.HiveSession;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Times both ways at each point of a sweep, in turn, and asks which Propolis would choose. */
public final class Sweeper {
  /** They could remove the repeat or the join, and with it the decision. */
  private static final String OTHER_RULES =
      "fuse-aggregates,common-aggregate,filter-by-keys,aggregate-below-join,evaluate-once";

  private final HiveSession session;
  private final int runs;
  private final PrintWriter progress;

  /** The session has Propolis installed. */
  public Sweeper(HiveSession session, int runs, PrintWriter progress) throws SQLException {
    this.session = session;
    this.runs = runs;
    this.progress = progress;
    session
        .set("hive.query.results.cache.enabled", "false")
        .set("propolis.strict", "true")
        .set("propolis.history", "off")
        .set("propolis.rules.off", OTHER_RULES);
    Tables.use(session);
  }

  public Curves measure(Sweep sweep) throws SQLException {
    // A look-up in a map join costs less than any filter that Propolis would move.
    session.set("hive.auto.convert.join", Boolean.toString(sweep.choice != Sweep.Choice.PLACEMENT));
    // The server compiles its code first.
    measure(sweep, sweep.points().getFirst());
    List<Curves.Point> points = new ArrayList<>();
    for (int value : sweep.points()) {
      points.add(measure(sweep, value));
      progress.println(sweep.label() + ": " + points.getLast());
    }
    return new Curves(sweep, points);
  }

  private Curves.Point measure(Sweep sweep, int value) throws SQLException {
    Sweep.Choice choice = sweep.choice;
    String query = sweep.query(value);
    double kept = Double.POSITIVE_INFINITY;
    double applied = Double.POSITIVE_INFINITY;
    for (int run = 0; run < runs; run++) {
      HiveSession.Timed hives =
          session.set(choice.setting, choice.kept).time(query, Integer.MAX_VALUE);
      HiveSession.Timed other =
          session.set(choice.setting, choice.applied).time(query, Integer.MAX_VALUE);
      if (!applies(choice) || hives.rows().difference(other.rows()).isPresent()) {
        throw new SQLException(choice.applied + " did not apply, or changed the rows, in " + query);
      }
      kept = Math.min(kept, hives.seconds());
      applied = Math.min(applied, other.seconds());
    }
    session.set(choice.setting, "auto").run("explain " + query);
    return new Curves.Point(value, kept, applied, applies(choice));
  }

  private boolean applies(Sweep.Choice choice) throws SQLException {
    return session.decisions().applied().stream()
        .anyMatch(decision -> decision.rule().equals(choice.rule));
  }
}
