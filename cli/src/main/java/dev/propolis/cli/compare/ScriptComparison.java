package dev.propolis.cli.compare;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Parsed;
import dev.propolis.cli.sql.Plan;
import dev.propolis.cli.sql.Rows;
import dev.propolis.cli.sql.Script;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/** Runs one script twice over, statement by statement, each side in a sandbox of its own. */
public final class ScriptComparison implements AutoCloseable {
  private static final Pattern CHANGING_FUNCTION =
      Pattern.compile(
          "(?i)\\b(?:(?:rand|uuid)\\s*\\(|current_timestamp\\b|unix_timestamp\\s*\\(\\s*\\))");

  private final HiveSession session;
  private final int maxRows;
  private final Sandbox hive;
  private final Sandbox ours;
  private String database;
  private int spills;

  /** Set once a table that later statements may read differs by chance. */
  private boolean diverged;

  private record Run(Rows rows, double seconds, Decisions decisions) {}

  /** Results of more than {@code maxRows} rows are compared inside the server. */
  public ScriptComparison(HiveSession session, int maxRows) throws SQLException {
    this.session =
        session.set("hive.query.results.cache.enabled", "false").set("propolis.history", "off");
    this.maxRows = maxRows;
    this.hive = new Sandbox(session);
    this.ours = new Sandbox(session);
    this.database = currentDatabase();
  }

  /** Stops at the first error, as Beeline does. */
  public void run(Script script, Consumer<Finding> findings) {
    for (Script.Entry entry : script.entries()) {
      try {
        compare(script.name(), entry).ifPresent(findings);
      } catch (Sandbox.UnsafeException e) {
        findings.accept(
            Finding.without(
                script.name(), entry.line(), entry.sql(), Finding.Status.SKIPPED, e.getMessage()));
      } catch (SQLException e) {
        findings.accept(
            Finding.without(
                script.name(),
                entry.line(),
                entry.sql(),
                Finding.Status.ERROR,
                HiveSession.message(e)));
        return;
      }
    }
  }

  private Optional<Finding> compare(String file, Script.Entry entry)
      throws SQLException, Sandbox.UnsafeException {
    Parsed statement = Parsed.of(entry, session);
    if (statement.onlyAffectsSession()) {
      session.run(statement.sql());
      database = statement.is(HiveParser.TOK_SWITCHDATABASE) ? currentDatabase() : database;
      return Optional.empty();
    }
    Optional<Sandbox.Safe> forHive = hive.redirect(statement, database, Map.of());
    Optional<Sandbox.Safe> forUs = ours.redirect(statement, database, Map.of());
    if (forHive.isEmpty()) {
      return Optional.empty();
    }
    if (!statement.holdsQuery()) {
      session.run(forHive.get().sql());
      session.run(forUs.orElseThrow().sql());
      return Optional.empty();
    }
    Plan hivePlan = Plan.of(session, forHive.get().sql(), false);
    Plan plan = Plan.of(session, forUs.orElseThrow().sql(), true);
    // Propolis goes first, so that cold caches never flatter it.
    Run with = execute(forUs.get(), true);
    Run without = execute(forHive.get(), false);
    Optional<String> difference = difference(forHive.get(), without, forUs.get(), with, true);
    Optional<String> chance =
        difference.isEmpty() ? Optional.empty() : chance(statement, forHive.get(), without, with);
    diverged |= chance.isPresent() && !forHive.get().written().isEmpty();
    Finding.Status status = difference.isEmpty() ? Finding.Status.SAME : Finding.Status.DIFFERENT;
    return Optional.of(
        new Finding(
            file,
            entry.line(),
            entry.sql(),
            chance.isPresent() ? Finding.Status.NOT_DETERMINISTIC : status,
            chance.or(() -> difference).orElse(""),
            without.seconds(),
            with.seconds(),
            hivePlan,
            plan,
            with.decisions()));
  }

  private Run execute(Sandbox.Safe statement, boolean withPropolis) throws SQLException {
    session.set("propolis.mode", withPropolis ? "on" : "off");
    HiveSession.Timed timed = session.time(statement.sql(), maxRows + 1);
    Decisions decisions = withPropolis ? session.decisions() : null;
    return new Run(
        statement.written().isEmpty() ? timed.rows() : checksums(statement.written()),
        timed.seconds(),
        decisions);
  }

  private Optional<String> difference(
      Sandbox.Safe forHive, Run without, Sandbox.Safe other, Run otherRun, boolean withPropolis)
      throws SQLException {
    if (forHive.written().isEmpty() && without.rows().values().size() > maxRows) {
      return spilled(forHive, false).difference(spilled(other, withPropolis));
    }
    return without.rows().difference(otherRun.rows());
  }

  /** The checksum of a query's rows, by way of a temporary table. */
  private Rows spilled(Sandbox.Safe query, boolean withPropolis) throws SQLException {
    String table = "propolis_result_" + spills++;
    Sandbox.Safe store =
        new Sandbox.Safe(
            "CREATE TEMPORARY TABLE " + table + " STORED AS ORC AS " + query.sql(), List.of(table));
    Rows checksum = execute(store, withPropolis).rows();
    session.run("DROP TABLE " + table);
    return checksum;
  }

  private Rows checksums(List<String> tables) throws SQLException {
    session.set("propolis.mode", "off");
    List<List<String>> values = new ArrayList<>();
    for (String table : tables) {
      values.addAll(session.run("SELECT propolis_checksum(struct(*)) FROM " + table).values());
    }
    return new Rows(List.of("rows:checksum"), List.of("string"), values);
  }

  /** Why a difference need not be a fault, if there is a reason. */
  private Optional<String> chance(Parsed statement, Sandbox.Safe forHive, Run without, Run with)
      throws SQLException, Sandbox.UnsafeException {
    if (diverged) {
      return Optional.of("an earlier statement wrote rows that are not deterministic");
    }
    if (CHANGING_FUNCTION.matcher(statement.sql()).find()) {
      return Optional.of("it calls a function whose value changes");
    }
    if (!with.decisions().rewritten()) {
      return Optional.of("Hive's own plan ran both times");
    }
    if (!forHive.written().isEmpty()) {
      return Optional.empty();
    }
    if (difference(forHive, without, forHive, execute(forHive, false), false).isPresent()) {
      return Optional.of("two runs without Propolis differ too");
    }
    return agreesWithoutLimit(statement)
        ? Optional.of("its LIMIT may choose other rows; without it, the rows are the same")
        : Optional.empty();
  }

  private boolean agreesWithoutLimit(Parsed statement)
      throws SQLException, Sandbox.UnsafeException {
    Map<ASTNode, String> noLimit = new HashMap<>();
    statement.find(HiveParser.TOK_LIMIT).forEach(limit -> noLimit.put(limit, ""));
    if (noLimit.isEmpty()) {
      return false;
    }
    Sandbox.Safe forHive = hive.redirect(statement, database, noLimit).orElseThrow();
    Sandbox.Safe forUs = ours.redirect(statement, database, noLimit).orElseThrow();
    return difference(forHive, execute(forHive, false), forUs, execute(forUs, true), true)
        .isEmpty();
  }

  private String currentDatabase() throws SQLException {
    return session.run("SELECT current_database()").text();
  }

  @Override
  public void close() throws SQLException {
    try (hive;
        ours) {
      session.set("propolis.mode", "off");
    }
  }
}
