package dev.propolis.cli;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Json;
import dev.propolis.cli.sql.Rows;
import dev.propolis.cli.sql.Script;
import dev.propolis.minihs2.CountersHook;
import dev.propolis.minihs2.DataSet;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs queries on one connection for each arm, taking the arms in turn. */
final class Runner implements AutoCloseable {
  private static final double HOPELESS = 3;
  private static final int WARM_UP_PLANS = 5;
  private static final int LEAST_RECHECKS = 2;
  private static final int MOST_RECHECKS = 14;

  private final LocalServer server;
  private final String engine;
  private final int timeout;
  private final PrintWriter progress;
  private final Map<Arm, HiveSession> sessions = new EnumMap<>(Arm.class);
  private final Map<DataSet, String> databases = new EnumMap<>(DataSet.class);

  /** The arm that runs first is a little slower, so each query starts with another. */
  private int measured;

  private final Declarations declarations;
  private boolean skipsSamePlans;
  private boolean timesExplain;
  private double recheckSeconds;

  Runner(
      LocalServer server,
      String engine,
      int timeout,
      Declarations declarations,
      PrintWriter progress) {
    this.declarations = declarations;
    this.server = server;
    this.engine = engine;
    this.timeout = timeout;
    this.progress = progress;
  }

  /** Where inline or reuse has the plan of auto or of stock Hive, it is given that arm's runs. */
  void skipSamePlans() {
    skipsSamePlans = true;
  }

  /** Where the default trails other arms, it and they run again for about this long. */
  void recheck(double seconds) {
    recheckSeconds = seconds;
  }

  void timeExplain() {
    timesExplain = true;
  }

  /**
   * Lets the JVM compile Hive's planner and operators, and each connection's copy of the plug-in.
   */
  void warmUp(Query query, List<Arm> arms) throws IOException, InterruptedException, SQLException {
    database(query);
    progress.println("Warming up");
    measure(query, arms, 2);
    for (Arm arm : arms.stream().filter(Arm::usesPropolis).toList()) {
      for (int i = 0; i < WARM_UP_PLANS; i++) {
        run(query, arm, new Runs(), true);
      }
    }
  }

  /** False only if EXPLAIN shows Hive's own plan, and no sample could change that. */
  boolean mayRewrite(Query query) throws IOException, InterruptedException, SQLException {
    Runs planned = new Runs();
    run(query, Arm.AUTO, planned, true);
    return planned.decisions == null || planned.decisions.mayRewrite();
  }

  Measurement measure(Query query, List<Arm> arms, int rounds)
      throws IOException, InterruptedException, SQLException {
    Map<Arm, Runs> runs = new LinkedHashMap<>();
    for (Arm arm : arms) {
      runs.put(arm, new Runs());
      // EXPLAIN also fills the metastore's caches, which would otherwise slow the first arm alone.
      run(query, arm, runs.get(arm), true);
    }
    List<Arm> timed = new ArrayList<>(arms);
    for (Arm forced : List.of(Arm.INLINE, Arm.REUSE)) {
      Optional<Runs> twin = skipsSamePlans ? samePlan(runs.get(forced), runs) : Optional.empty();
      if (twin.isPresent()) {
        runs.put(forced, twin.get());
        timed.remove(forced);
      }
    }
    time(query, timed, runs, rounds);
    if (recheckSeconds > 0) {
      recheck(query, timed, runs);
    }
    measured++;
    if (sessions.containsKey(Arm.IDEAL)) {
      // Its script may have changed settings.
      sessions.remove(Arm.IDEAL).close();
    }
    return new Measurement(query.name(), outcomes(runs));
  }

  /** The runs of auto or of stock Hive, if a forced arm would run the same plan. */
  private static Optional<Runs> samePlan(Runs forced, Map<Arm, Runs> runs) {
    if (forced == null || forced.decisions == null) {
      return Optional.empty();
    }
    Decisions own = forced.decisions;
    return Optional.ofNullable(runs.get(Arm.AUTO))
        .filter(auto -> auto.decisions != null && own.leadsToThePlanOf(auto.decisions))
        .or(() -> Optional.ofNullable(runs.get(Arm.STOCK)).filter(_ -> !own.mayRewrite()));
  }

  /** The number of rounds is fixed beforehand, so that a lucky one cannot end them. */
  private void recheck(Query query, List<Arm> timed, Map<Arm, Runs> runs)
      throws IOException, InterruptedException, SQLException {
    Measurement first = new Measurement(query.name(), outcomes(runs));
    List<Arm> disputed = new ArrayList<>(first.ahead());
    disputed.retainAll(timed);
    if (!disputed.isEmpty()) {
      disputed.add(Arm.defaultAmong(timed));
      double roundSeconds = disputed.stream().mapToDouble(first::seconds).sum();
      long rounds = Math.round(recheckSeconds / roundSeconds);
      time(query, disputed, runs, Math.clamp(rounds, LEAST_RECHECKS, MOST_RECHECKS));
    }
  }

  private void time(Query query, List<Arm> arms, Map<Arm, Runs> runs, int rounds)
      throws IOException, InterruptedException, SQLException {
    for (int round = 0; round < rounds; round++) {
      double best =
          runs.values().stream().flatMap(r -> r.seconds.stream()).min(Double::compare).orElse(0.0);
      for (int turn = 0; turn < arms.size(); turn++) {
        Arm arm = arms.get((turn + round + measured) % arms.size());
        Runs own = runs.get(arm);
        boolean hopeless =
            round > 0
                && arm != Arm.STOCK
                && arm != Arm.defaultAmong(runs.keySet())
                && own.seconds.stream().allMatch(s -> s > HOPELESS * best);
        if (own.error == null && !hopeless) {
          if (arm == Arm.SECOND) {
            runForTheFirstTime(query);
          }
          run(query, arm, own, false);
        }
      }
    }
  }

  private void runForTheFirstTime(Query query)
      throws IOException, InterruptedException, SQLException {
    session(Arm.SECOND).run("dfs -rm -r -f ${hiveconf:hive.exec.scratchdir}/*/_propolis_history");
    run(query, Arm.SECOND, new Runs(), false);
  }

  private static Map<Arm, Measurement.Outcome> outcomes(Map<Arm, Runs> runs) {
    // A reference rewrite names its columns as it likes.
    List<Rows> reference =
        runs.keySet().stream()
            .filter(arm -> arm != Arm.IDEAL)
            .findFirst()
            .map(arm -> runs.get(arm).results)
            .orElse(List.of());
    Map<Arm, Measurement.Outcome> outcomes = new LinkedHashMap<>();
    runs.forEach((arm, own) -> {
      String difference =
          reference.isEmpty() || arm == Arm.IDEAL
              ? null
              : own.results.stream()
                  .flatMap(rows -> reference.getFirst().difference(rows).stream())
                  .findFirst()
                  .orElse(null);
      outcomes.put(
          arm,
          new Measurement.Outcome(
              own.seconds, own.error, difference, own.decisions, own.counters, own.plan));
    });
    return outcomes;
  }

  private void run(Query original, Arm arm, Runs runs, boolean onlyExplain)
      throws IOException, InterruptedException, SQLException {
    Query query = arm == Arm.IDEAL ? original.ideal() : original;
    String database = database(query);
    HiveSession session = session(arm);
    session.run("USE " + database);
    try {
      Rows rows = Rows.NONE;
      for (Script.Entry entry : query.script().entries()) {
        if (!entry.equals(query.timed())) {
          rows = session.run(entry.sql());
        } else if (onlyExplain || timesExplain) {
          HiveSession.Timed timed = session.time("EXPLAIN " + entry.sql(), Integer.MAX_VALUE);
          runs.plan = timed.rows().text();
          if (!onlyExplain) {
            runs.seconds.add(timed.seconds());
          }
          runs.decisions = arm.usesPropolis() ? session.decisions() : null;
          return;
        } else {
          HiveSession.Timed timed = session.time(entry.sql(), Integer.MAX_VALUE);
          rows = timed.rows();
          runs.seconds.add(timed.seconds());
          runs.counters =
              Json.read(
                  session.setting(CountersHook.SETTING).orElseThrow(), Measurement.Counters.class);
          runs.decisions = arm.usesPropolis() ? session.decisions() : null;
        }
      }
      runs.results.add(rows);
    } catch (SQLTimeoutException _) {
      runs.error = "no result within " + timeout + " s";
      // A local task cannot be interrupted, and would slow all that follows.
      close();
      server.close();
    } catch (SQLException e) {
      runs.error = HiveSession.message(e);
    }
  }

  private String database(Query query) throws IOException, InterruptedException, SQLException {
    if (!databases.containsKey(query.data())) {
      databases.put(query.data(), server.load(query.data(), progress));
      if (query.data() == DataSet.TPCDS) {
        declarations.apply(session(Arm.STOCK), databases.get(query.data()));
      }
    }
    return databases.get(query.data());
  }

  private HiveSession session(Arm arm) throws IOException, InterruptedException, SQLException {
    if (!sessions.containsKey(arm)) {
      HiveSession session = new HiveSession(server.url(progress), "hive", "");
      sessions.put(arm, session);
      session
          .set("hive.execution.engine", engine)
          .set("hive.query.results.cache.enabled", "false")
          .set("hive.exec.pre.hooks", CountersHook.class.getName())
          .set("hive.exec.post.hooks", CountersHook.class.getName())
          .limitTime(timeout);
      arm.configure(session);
    }
    return sessions.get(arm);
  }

  @Override
  public void close() throws SQLException {
    for (HiveSession session : sessions.values()) {
      session.close();
    }
    sessions.clear();
  }

  private static final class Runs {
    final List<Double> seconds = new ArrayList<>();
    final List<Rows> results = new ArrayList<>();
    String error;
    String plan;
    Decisions decisions;
    Measurement.Counters counters;
  }
}
