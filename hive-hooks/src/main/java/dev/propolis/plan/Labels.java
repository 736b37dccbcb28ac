package dev.propolis.plan;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;

/** The labels of a statement's sub-plans. Every copy of a sub-plan has the same one. */
public final class Labels {
  private final Shapes shapes;
  private final Map<Integer, Label> byShape = new LinkedHashMap<>();

  public Labels(Shapes shapes) {
    this.shapes = shapes;
  }

  public void put(RelNode node, Label label) {
    byShape.merge(shapes.of(node), label, Label::merge);
  }

  public Optional<Label> of(RelNode node) {
    return Optional.ofNullable(byShape.get(shapes.of(node)));
  }

  /** The names of the CTEs and views that define the sub-plan. */
  public Set<String> names(RelNode node) {
    return of(node).map(Label::names).orElse(Collections.emptySet());
  }

  /** Passes a label on to the rewritten form of its sub-plan, and returns that form. */
  public RelNode inherit(RelNode original, RelNode rewritten) {
    of(original).ifPresent(label -> put(rewritten, label));
    return rewritten;
  }

  /** A test for the labelled sub-plans that {@code root} computes more than once. */
  public Predicate<RelNode> repeatedIn(RelNode root) {
    Map<Integer, Long> counts = shapes.count(Collections.singleton(root));
    return node -> of(node).isPresent() && counts.getOrDefault(shapes.of(node), 0L) > 1;
  }

  /** What the record calls a sub-plan. */
  public String subject(RelNode node) {
    return of(node).map(Label::subject).orElseGet(() -> SqlText.tables(node));
  }
}
