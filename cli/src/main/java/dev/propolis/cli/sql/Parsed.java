package dev.propolis.cli.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.runtime.CommonToken;
import org.antlr.runtime.TokenRewriteStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.apache.hadoop.hive.ql.parse.ParseResult;

/** A statement as Hive's own parser reads it, with its variables filled in. */
public final class Parsed {
  /** Commands that HiveServer2 handles without its parser. */
  private static final Set<String> SESSION_COMMANDS = Set.of("set", "reset", "add");

  private static final Set<String> OTHER_COMMANDS = Set.of("dfs", "list", "reload", "compile");
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}$\\s]+)}");

  private final String sql;
  private final boolean sessionCommand;
  private final ASTNode root;
  private final TokenRewriteStream tokens;

  private Parsed(String sql, boolean sessionCommand, ParseResult result) {
    this.sql = sql;
    this.sessionCommand = sessionCommand;
    this.root = result == null ? null : (ASTNode) result.getTree().getChild(0);
    this.tokens = result == null ? null : result.getTokenRewriteStream();
  }

  public static Parsed of(Script.Entry entry, HiveSession session) throws SQLException {
    boolean sessionCommand = SESSION_COMMANDS.contains(entry.keyword());
    if (sessionCommand || OTHER_COMMANDS.contains(entry.keyword()) || entry.sql().startsWith("!")) {
      return new Parsed(entry.sql(), sessionCommand, null);
    }
    String sql = substitute(entry.sql(), session);
    try {
      return new Parsed(sql, false, new ParseDriver().parse(sql, new Configuration(false)));
    } catch (ParseException e) {
      throw new SQLException(e.getMessage(), e);
    }
  }

  /** Loads the parser's classes ahead of their first use. */
  public static void loadParser() {
    try {
      new ParseDriver().parse("select a from b where c = 1", new Configuration(false));
    } catch (ParseException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The server would do this too, but only then could the names of tables be seen. */
  private static String substitute(String sql, HiveSession session) throws SQLException {
    Matcher variable = VARIABLE.matcher(sql);
    StringBuilder result = new StringBuilder();
    while (variable.find()) {
      String name =
          variable.group(1).contains(":") ? variable.group(1) : "hivevar:" + variable.group(1);
      variable.appendReplacement(
          result, Matcher.quoteReplacement(session.variable(name).orElse(variable.group())));
    }
    return variable.appendTail(result).toString();
  }

  public String sql() {
    return sql;
  }

  /** Whether the root is one of these tokens of {@link HiveParser}. */
  public boolean is(int... types) {
    return root != null && IntStream.of(types).anyMatch(type -> type == root.getType());
  }

  public boolean onlyAffectsSession() {
    return sessionCommand
        || is(HiveParser.TOK_SWITCHDATABASE, HiveParser.TOK_CREATEMACRO, HiveParser.TOK_SET_ROLE)
        || (is(HiveParser.TOK_CREATEFUNCTION) && !find(HiveParser.TOK_TEMPORARY).isEmpty());
  }

  public boolean holdsQuery() {
    return is(HiveParser.TOK_QUERY, HiveParser.TOK_CREATETABLE)
        && !find(HiveParser.TOK_QUERY).isEmpty();
  }

  /** All nodes of a type, in the order of the tree. */
  public List<ASTNode> find(int type) {
    List<ASTNode> found = new ArrayList<>();
    collect(root, type, found);
    return found;
  }

  private static void collect(ASTNode node, int type, List<ASTNode> found) {
    if (node.getType() == type) {
      found.add(node);
    }
    for (int i = 0; i < node.getChildCount(); i++) {
      collect((ASTNode) node.getChild(i), type, found);
    }
  }

  /** The statement with the text of some nodes replaced. */
  public String with(Map<ASTNode, String> replacements) {
    // By position in the text, since the lexer takes the quotes off identifiers. The parser copies
    // some nodes, so two of them may stand for the same text.
    SortedMap<Integer, ASTNode> lastFirst = new TreeMap<>(Comparator.reverseOrder());
    replacements
        .keySet()
        .forEach(node -> lastFirst.put(token(node.getTokenStartIndex()).getStartIndex(), node));
    StringBuilder text = new StringBuilder(sql);
    lastFirst.forEach((start, node) ->
        text.replace(
            start, token(node.getTokenStopIndex()).getStopIndex() + 1, replacements.get(node)));
    return text.toString();
  }

  private CommonToken token(int index) {
    return (CommonToken) tokens.get(index);
  }
}
