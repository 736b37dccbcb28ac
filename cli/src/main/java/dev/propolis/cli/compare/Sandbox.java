package dev.propolis.cli.compare;

import dev.propolis.cli.sql.HiveSession;
import dev.propolis.cli.sql.Parsed;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/**
 * Turns a script's writes towards scratch databases. What the script creates is created there, and
 * read from there. An insert into any other table goes to an empty copy, and reads see the
 * original.
 */
final class Sandbox implements AutoCloseable {
  private final HiveSession session;
  private final String prefix =
      "propolis_scratch_" + UUID.randomUUID().toString().substring(0, 8) + "_";
  private final Map<String, String> databases = new HashMap<>();
  private final Set<Name> created = new HashSet<>();
  private final Set<Name> copied = new HashSet<>();

  /**
   * A statement that is safe to run.
   *
   * @param written the tables that hold its result afterwards; none for a SELECT
   */
  record Safe(String sql, List<String> written) {}

  /** A statement that cannot be kept away from the user's data. */
  static final class UnsafeException extends Exception {
    private static final long serialVersionUID = 1L;

    UnsafeException(String reason) {
      super(reason);
    }
  }

  private record Name(String database, String table) {}

  Sandbox(HiveSession session) {
    this.session = session;
  }

  /**
   * Empty for a statement that has nothing to do here, such as the DROP of a table that the script
   * then creates.
   */
  Optional<Safe> redirect(Parsed statement, String database, Map<ASTNode, String> edits)
      throws SQLException, UnsafeException {
    Map<ASTNode, String> replacements = new HashMap<>(edits);
    List<String> written = new ArrayList<>();
    if (statement.is(HiveParser.TOK_DROPTABLE, HiveParser.TOK_DROPVIEW)) {
      Name name = name(statement.find(HiveParser.TOK_TABNAME).getFirst(), database);
      return created.remove(name)
          ? Optional.of(
              new Safe(
                  statement.with(
                      Map.of(statement.find(HiveParser.TOK_TABNAME).getFirst(), scratch(name))),
                  written))
          : Optional.empty();
    }
    if (!statement.is(
        HiveParser.TOK_QUERY, HiveParser.TOK_CREATETABLE, HiveParser.TOK_CREATEVIEW)) {
      throw new UnsafeException(
          "only queries, inserts, and the creation of tables and views are run");
    }
    if (statement.find(HiveParser.TOK_DIR).size()
        > statement.find(HiveParser.TOK_TMP_FILE).size()) {
      throw new UnsafeException("it writes to a directory");
    }
    redirectReads(statement, database, replacements);
    if (!statement.is(HiveParser.TOK_QUERY)) {
      String table = create(statement, database, replacements);
      if (statement.holdsQuery()) {
        written.add(table);
      }
    }
    for (ASTNode target : statement.find(HiveParser.TOK_TAB)) {
      ASTNode node = (ASTNode) target.getChild(0);
      replacements.put(node, writable(name(node, database)));
      written.add(replacements.get(node));
    }
    return Optional.of(new Safe(statement.with(replacements), written));
  }

  private void redirectReads(Parsed statement, String database, Map<ASTNode, String> replacements)
      throws SQLException {
    Set<String> ctes = new HashSet<>();
    for (ASTNode clause : statement.find(HiveParser.TOK_CTE)) {
      clause.getChildren().forEach(cte -> ctes.add(identifier((ASTNode) cte, 1)));
    }
    for (ASTNode node : statement.find(HiveParser.TOK_TABNAME)) {
      int context = node.getParent().getType();
      Name name = name(node, database);
      boolean cte = node.getChildCount() == 1 && ctes.contains(name.table());
      if ((context == HiveParser.TOK_TABREF || context == HiveParser.TOK_LIKETABLE) && !cte) {
        // A view in a scratch database must name the user's tables in full.
        boolean inView = statement.is(HiveParser.TOK_CREATEVIEW);
        if (created.contains(name) || (inView && node.getChildCount() == 1)) {
          replacements.put(node, created.contains(name) ? scratch(name) : original(name));
        }
      }
    }
  }

  private String create(Parsed statement, String database, Map<ASTNode, String> replacements)
      throws SQLException, UnsafeException {
    List<ASTNode> locations = statement.find(HiveParser.TOK_TABLELOCATION);
    if (!statement.find(HiveParser.TOK_STORAGEHANDLER).isEmpty()
        || (!locations.isEmpty() && !statement.holdsQuery())) {
      throw new UnsafeException("the table would point at existing data");
    }
    for (ASTNode like : statement.find(HiveParser.TOK_LIKETABLE)) {
      if (like.getChildCount() > 0
          && !created.contains(name((ASTNode) like.getChild(0), database))) {
        requireOwnStorage(name((ASTNode) like.getChild(0), database));
      }
    }
    locations.forEach(location -> replacements.put(location, ""));
    ASTNode node = statement.find(HiveParser.TOK_TABNAME).getFirst();
    Name name = name(node, database);
    if (copied.remove(name)) {
      session.run("DROP TABLE " + scratch(name));
    }
    created.add(name);
    replacements.put(node, scratch(name));
    return scratch(name);
  }

  private String writable(Name name) throws SQLException, UnsafeException {
    if (!created.contains(name) && !copied.contains(name)) {
      requireOwnStorage(name);
      session.run("CREATE TABLE " + scratch(name) + " LIKE " + original(name));
      copied.add(name);
    }
    return scratch(name);
  }

  private void requireOwnStorage(Name name) throws SQLException, UnsafeException {
    if (session.run("SHOW CREATE TABLE " + original(name)).text().contains("STORED BY")) {
      throw new UnsafeException("a copy of " + name.table() + " could share its storage");
    }
  }

  private String scratch(Name name) throws SQLException {
    if (!databases.containsKey(name.database())) {
      String scratch = prefix + databases.size();
      session.run("CREATE DATABASE " + scratch);
      databases.put(name.database(), scratch);
    }
    return databases.get(name.database()) + "." + HiveSession.quote(name.table());
  }

  private static String original(Name name) {
    return HiveSession.quote(name.database()) + "." + HiveSession.quote(name.table());
  }

  private static Name name(ASTNode node, String database) {
    if (node.getChildCount() > 1) {
      return new Name(identifier(node, 0), identifier(node, 1));
    }
    // Hive also takes `database.table` in one pair of quotes.
    String[] parts = identifier(node, 0).split("\\.", 2);
    return parts.length == 1 ? new Name(database, parts[0]) : new Name(parts[0], parts[1]);
  }

  private static String identifier(ASTNode node, int child) {
    return BaseSemanticAnalyzer.unescapeIdentifier(node.getChild(child).getText())
        .toLowerCase(Locale.ROOT);
  }

  @Override
  public void close() throws SQLException {
    for (String database : databases.values()) {
      session.run("DROP DATABASE " + database + " CASCADE");
    }
  }
}
