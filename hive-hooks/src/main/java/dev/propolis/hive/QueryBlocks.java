package dev.propolis.hive;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Label;
import dev.propolis.plan.Labels;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.ql.parse.CalcitePlanner;
import org.apache.hadoop.hive.ql.parse.QB;
import org.apache.hadoop.hive.ql.parse.RowResolver;

/**
 * Finds the plan of each CTE, view and subquery. It stands in for the map in which Hive notes every
 * node that it builds: when the analyzer's current block has changed, the last node was its root.
 */
final class QueryBlocks extends LinkedHashMap<RelNode, RowResolver> {
  private static final long serialVersionUID = 1L;

  private final transient CalcitePlanner analyzer;
  private final transient Map<RelNode, QB> blocks = new LinkedHashMap<>();
  private transient QB current;
  private transient RelNode last;

  QueryBlocks(CalcitePlanner analyzer) {
    this.analyzer = analyzer;
    this.current = analyzer.getQB();
  }

  @Override
  public RowResolver put(RelNode node, RowResolver columns) {
    if (!analyzer.getQB().equals(current)) {
      current = analyzer.getQB();
      blocks.put(last, current);
    }
    last = node;
    return super.put(node, columns);
  }

  /** The names of the CTEs and views among the blocks. */
  Set<String> names() {
    Set<String> names = new TreeSet<>();
    blocks.values().forEach(block -> StatementText.nameOf(block).ifPresent(names::add));
    return names;
  }

  void label(Labels labels) {
    blocks.forEach((node, block) -> {
      RowResolver resolver = get(node);
      List<String> columns =
          resolver.getColumnInfos().stream()
              .map(column -> resolver.reverseLookup(column.getInternalName())[1])
              .collect(toList());

      String alias = Objects.toString(block.getParseInfo().getAlias(), "");
      labels.put(
          node,
          new Label(
              StatementText.nameOf(block),
              ("subquery " + StringUtils.substringBefore(alias, "-subquery")).trim(),
              columns));
    });
  }
}
