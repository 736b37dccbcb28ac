package dev.propolis.hive;

import static java.util.stream.Collectors.joining;

import dev.propolis.control.Hints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.antlr.runtime.Token;
import org.antlr.runtime.TokenRewriteStream;
import org.antlr.runtime.tree.Tree;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.QB;
import org.apache.hadoop.hive.ql.parse.QBParseInfo;

/** What a statement's text says that its plan does not: hints, and the names of its CTEs. */
final class StatementText {
  private static final List<Integer> LITERALS =
      Arrays.asList(
          HiveParser.StringLiteral,
          HiveParser.Number,
          HiveParser.NumberLiteral,
          HiveParser.IntegralLiteral,
          HiveParser.TOK_DATELITERAL,
          HiveParser.TOK_TIMESTAMPLITERAL,
          HiveParser.TOK_TIMESTAMPLOCALTZLITERAL);

  private StatementText() {}

  /** Takes the comments from Hive's own lexer, so that one inside a string is none. */
  static Hints hints(TokenRewriteStream tokens) {
    List<String> comments = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (token.getChannel() == Token.HIDDEN_CHANNEL && token.getText().startsWith("/*")) {
        comments.add(token.getText().substring(2));
      }
    }
    return new Hints(comments);
  }

  /**
   * The same for every night's run of a job, whatever dates it holds, and with or without EXPLAIN.
   */
  static String withoutLiterals(ASTNode statement) {
    return nodes(statement).stream()
        .map(node ->
            LITERALS.contains(node.getType()) ? "?" : node.getText() + "/" + node.getChildCount())
        .collect(joining(" "))
        .toLowerCase(Locale.ROOT);
  }

  static Set<String> cteNames(ASTNode statement) {
    Set<String> names = new TreeSet<>();
    nodes(statement).forEach(node -> cteName(node).ifPresent(names::add));
    return names;
  }

  static boolean writesDirectory(ASTNode statement) {
    return nodes(statement).stream()
        .anyMatch(node ->
            node.getType() == HiveParser.TOK_DIR
                && node.getChild(0).getType() == HiveParser.StringLiteral);
  }

  private static List<Tree> nodes(ASTNode statement) {
    List<Tree> nodes = new ArrayList<>(Collections.singleton(statement));
    for (int next = 0; next < nodes.size(); next++) {
      for (int i = 0; i < nodes.get(next).getChildCount(); i++) {
        nodes.add(nodes.get(next).getChild(i));
      }
    }
    return nodes;
  }

  /** The name of the CTE or view whose body the query block is, if it is one. */
  static Optional<String> nameOf(QB block) {
    QBParseInfo clauses = block.getParseInfo();
    ASTNode destination = clauses.getDestForClause(clauses.getClauseNames().iterator().next());
    ASTNode query = (ASTNode) destination.getAncestor(HiveParser.TOK_QUERY);
    if (query == null) {
      return Optional.empty();
    }
    Tree parent = query.getParent();
    if (parent == null || parent.isNil()) {
      return Optional.ofNullable(query.getOrigin())
          .map(view -> view.getObjectName().toLowerCase(Locale.ROOT));
    }
    return cteName(parent);
  }

  private static Optional<String> cteName(Tree node) {
    if (node.getParent() == null || node.getParent().getType() != HiveParser.TOK_CTE) {
      return Optional.empty();
    }
    return Optional.of(
        BaseSemanticAnalyzer.unescapeIdentifier(node.getChild(1).getText())
            .toLowerCase(Locale.ROOT));
  }
}
