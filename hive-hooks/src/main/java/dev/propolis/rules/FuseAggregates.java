package dev.propolis.rules;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.plan.Plans;
import dev.propolis.report.Decision;
import dev.propolis.share.Planning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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
  final Slicing slicing;

  private final Planning planning;
  private final boolean withDistinct;

  private final List<Decision> decisions = new ArrayList<>();
  private final OncePerShape visit;
  private boolean metDistinct;

  private FuseAggregates(Planning planning, RelNode root, boolean withDistinct) {
    this.planning = planning;
    this.slicing = new Slicing(planning, root, Rule.FUSE_AGGREGATES);
    this.visit = new OncePerShape(planning, this::rewrite);
    this.withDistinct =
        withDistinct || planning.settings().policy(Rule.FUSE_AGGREGATES) == Policy.ALWAYS;
  }

  /** DISTINCT calls make the shuffle wider, so the plan is offered with and without them. */
  public static List<Rewrite> of(Planning planning, RelNode root) {
    List<Rewrite> rewrites = new ArrayList<>();
    FuseAggregates plain = new FuseAggregates(planning, root, false);
    rewrites.add(new Rewrite(plain.visit.apply(root), plain.decisions));
    if (plain.metDistinct && !plain.withDistinct) {
      FuseAggregates all = new FuseAggregates(planning, root, true);
      rewrites.add(new Rewrite(all.visit.apply(root), all.decisions));
    }
    rewrites.removeIf(rewrite -> rewrite.decisions().isEmpty());
    return rewrites;
  }

  private RelNode rewrite(RelNode node) {
    Optional<RelNode> fused =
        node instanceof Union
            ? FuseUnionBranches.apply(this, node)
            : FuseJoinInputs.apply(this, node);
    return Plans.mapInputs(fused.orElse(node), visit);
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
      if (group.size() > 1 && slicing.mightPay(group.get(0), group.size())) {
        fusable.add(group);
      }
    }
    return fusable;
  }

  FusedSlices fuse(List<Slice> group) {
    decisions.add(
        new Decision(Rule.FUSE_AGGREGATES, Slicing.subject(planning, group.get(0)))
            .choose("fused", group.size() + " aggregates are computed in one pass."));
    return new FusedSlices(group);
  }
}
