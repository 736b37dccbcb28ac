package dev.propolis.rules;

import dev.propolis.share.Planning;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;

/**
 * Rewrites each shape once, so that the copies of a sub-plan stay alike and can still be shared.
 */
final class OncePerShape implements UnaryOperator<RelNode> {
  private final Planning planning;
  private final UnaryOperator<RelNode> rewrite;
  private final Map<Integer, Optional<RelNode>> byShape = new HashMap<>();

  /** {@code rewrite} returns the node itself to leave it, and calls this object for its inputs. */
  OncePerShape(Planning planning, UnaryOperator<RelNode> rewrite) {
    this.planning = planning;
    this.rewrite = rewrite;
  }

  @Override
  public RelNode apply(RelNode node) {
    int shape = planning.shapes().of(node);
    if (!byShape.containsKey(shape)) {
      planning.checkBudget();
      RelNode rewritten = rewrite.apply(node);
      byShape.put(
          shape,
          rewritten.equals(node)
              ? Optional.empty()
              : Optional.of(planning.labels().inherit(node, rewritten)));
    }
    return byShape.get(shape).orElse(node);
  }
}
