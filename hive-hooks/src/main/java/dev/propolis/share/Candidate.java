package dev.propolis.share;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Label;
import dev.propolis.plan.Plans;
import dev.propolis.plan.Shapes;
import dev.propolis.plan.SqlText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexNode;

/** A sub-plan that a statement computes more than once. */
final class Candidate {
  private final RelNode node;
  private final Optional<Label> label;

  private Candidate(RelNode node, Optional<Label> label) {
    this.node = node;
    this.label = label;
  }

  /** The candidates of a plan, each before those that it contains. */
  static List<Candidate> find(Planning planning, RelNode root) {
    Shapes shapes = planning.shapes();
    Map<Integer, Long> counts = shapes.count(Collections.singleton(root));
    SortedMap<Integer, RelNode> examples = new TreeMap<>(Comparator.reverseOrder());
    Plans.nodes(root).forEach(node -> examples.putIfAbsent(shapes.of(node), node));
    Map<Integer, List<RelNode>> parents = new HashMap<>();
    for (RelNode parent : examples.values()) {
      parent
          .getInputs()
          .forEach(input ->
              parents.computeIfAbsent(shapes.of(input), k -> new ArrayList<>()).add(parent));
    }
    List<Candidate> candidates = new ArrayList<>();
    examples.forEach((shape, node) -> {
      Candidate candidate = new Candidate(node, planning.labels().of(node));
      if (counts.get(shape) > 1 && candidate.standsAlone(parents.get(shape))) {
        candidates.add(candidate);
      }
    });
    return candidates;
  }

  /** Leaves out the parts of a larger repeat, and what is no more work than reading a table. */
  private boolean standsAlone(List<RelNode> parents) {
    if (!names().isEmpty()) {
      return true;
    }
    if (parents.size() < 2
        || (node instanceof Join && parents.stream().anyMatch(Join.class::isInstance))) {
      return false;
    }
    return Plans.nodes(node).stream()
        .anyMatch(part ->
            part instanceof Join
                || part instanceof Aggregate
                || (part instanceof Filter && label.isPresent())
                || Plans.expressions(part).stream().anyMatch(Exprs::hasWindow));
  }

  RelNode node() {
    return node;
  }

  Set<String> names() {
    return label.map(Label::names).orElse(Collections.emptySet());
  }

  /**
   * Whether the user wrote it as a unit. Only such a candidate is forced, or reported when cheap.
   */
  boolean isWhole() {
    return label.isPresent() || node instanceof Aggregate;
  }

  String subject() {
    return label.map(Label::subject).orElseGet(() -> "repeated work on " + SqlText.tables(node));
  }

  List<String> columnNames() {
    return label
        .map(Label::columns)
        .filter(names -> names.size() == Plans.width(node))
        .orElse(node.getRowType().getFieldNames());
  }

  /** What a consumer reads in its place: the table's columns, and the constants themselves. */
  RelNode readFrom(RelNode scan) {
    List<RexNode> columns = Plans.columns(scan);
    for (int i = 0; i < columns.size(); i++) {
      columns.set(i, Plans.constant(node, i).orElse(columns.get(i)));
    }
    return Plans.projectLike(node, scan, columns);
  }
}
