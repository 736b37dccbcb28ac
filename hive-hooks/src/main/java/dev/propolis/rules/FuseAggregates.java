package dev.propolis.rules;

import static java.util.stream.Collectors.joining;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.plan.Label;
import dev.propolis.plan.Plans;
import dev.propolis.plan.SqlText;
import dev.propolis.report.Decision;
import dev.propolis.share.Planning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;

/**
 * Computes aggregates of one core that differ in their filters in a single pass.
 *
 * <pre>
 * Before                  After
 * Join or Union           Aggregate(k, SUM(IF(p, a)), COUNT(IF(p, 1)),
 *   Aggregate(k, SUM(a))               MAX(IF(q, b)), COUNT(IF(q, 1)))
 *     Filter(p)             Filter(p OR q)
 *       C                     C
 *   Aggregate(k, MAX(b))
 *     Filter(q)
 *       C
 * </pre>
 *
 * <p>Rows meant only for another aggregate arrive as NULL, which the calls ignore, and the counts
 * remove the groups that an aggregate would not have made. {@link FuseJoinInputs} and {@link
 * FuseUnionBranches} say which aggregates belong together and recover their rows.
 */
public final class FuseAggregates {
  private final Planning planning;
  private final Predicate<RelNode> repeated;
  private final boolean withDistinct;
  private final boolean forced;
  private final List<Decision> decisions = new ArrayList<>();
  private final Map<Integer, Optional<RelNode>> byShape = new HashMap<>();
  private boolean metDistinct;

  private FuseAggregates(Planning planning, RelNode root, boolean withDistinct) {
    this.planning = planning;
    this.repeated = planning.labels().repeatedIn(root);
    this.forced = planning.settings().policy(Rule.FUSE_AGGREGATES) == Policy.ALWAYS;
    this.withDistinct = withDistinct || forced;
  }

  /** DISTINCT calls make the shuffle wider, so the plan is offered with and without them. */
  public static List<Rewrite> of(Planning planning, RelNode root) {
    List<Rewrite> rewrites = new ArrayList<>();
    FuseAggregates plain = new FuseAggregates(planning, root, false);
    rewrites.add(new Rewrite(plain.visit(root), plain.decisions));
    if (plain.metDistinct && !plain.withDistinct) {
      FuseAggregates all = new FuseAggregates(planning, root, true);
      rewrites.add(new Rewrite(all.visit(root), all.decisions));
    }
    rewrites.removeIf(rewrite -> rewrite.decisions().isEmpty());
    return rewrites;
  }

  private RelNode visit(RelNode node) {
    int shape = planning.shapes().of(node);
    if (!byShape.containsKey(shape)) {
      planning.checkBudget();
      Optional<RelNode> fused =
          node instanceof Union
              ? FuseUnionBranches.apply(this, node)
              : FuseJoinInputs.apply(this, node);
      RelNode rewritten = Plans.mapInputs(fused.orElse(node), this::visit);
      byShape.put(
          shape,
          rewritten.equals(node)
              ? Optional.empty()
              : Optional.of(planning.labels().inherit(node, rewritten)));
    }
    return byShape.get(shape).orElse(node);
  }

  /** A repeated CTE stays whole in a core, so that it can still be shared with other readers. */
  Optional<Slice> slice(RelNode node) {
    return Slice.of(node, repeated)
        .filter(
            slice ->
                slice.core.stream()
                    .flatMap(input -> Plans.nodes(input).stream())
                    .noneMatch(this::isPinned));
  }

  boolean isRepeated(RelNode node) {
    return repeated.test(node);
  }

  /** Whether the user has said how this CTE is to be computed. */
  boolean isPinned(RelNode node) {
    return repeated.test(node) && planning.isPinned(node);
  }

  /** The groups of at least two slices that can be fused and agree on {@code context}. */
  List<List<Slice>> group(Collection<Slice> slices, Function<Slice, Object> context) {
    Map<Object, List<Slice>> groups = new LinkedHashMap<>();
    for (Slice slice : slices) {
      groups
          .computeIfAbsent(
              Arrays.asList(slice.signature(planning.shapes()), context.apply(slice)),
              k -> new ArrayList<>())
          .add(slice);
    }
    List<List<Slice>> fusable = new ArrayList<>();
    for (List<Slice> group : groups.values()) {
      metDistinct |= group.size() > 1 && group.stream().anyMatch(Slice::hasDistinctCall);
      group.removeIf(slice -> !withDistinct && slice.hasDistinctCall());
      if (group.size() > 1 && hasStatistics(group)) {
        fusable.add(group);
      }
    }
    return fusable;
  }

  private boolean hasStatistics(List<Slice> group) {
    return forced
        || group.get(0).core.stream()
            .noneMatch(input -> planning.missingStatistics(input).isPresent());
  }

  FusedSlices fuse(List<Slice> group) {

    String subject =
        group.get(0).core.stream()
            .map(
                input ->
                    planning
                        .labels()
                        .of(input)
                        .map(Label::subject)
                        .orElseGet(() -> SqlText.tables(input)))
            .collect(joining(", "));
    decisions.add(
        new Decision(Rule.FUSE_AGGREGATES, subject)
            .choose("fused", group.size() + " aggregates are computed in one pass."));
    return new FusedSlices(group);
  }
}
