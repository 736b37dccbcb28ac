package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.control.Rule;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Label;
import dev.propolis.plan.Plans;
import dev.propolis.report.Decision;
import dev.propolis.share.Planning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.util.Util;

/**
 * Computes aggregates of one core, wherever they stand in the statement, from one finer aggregate.
 * That is then a repeat, and far smaller to store than the core's rows.
 *
 * <pre>
 * Before                  After
 * Aggregate(a, SUM(x))    F := Aggregate((a, b), s = SUM(x), n = COUNT(IF(p, 1)), m = MAX(IF(p, y)))
 *   C                            C
 * Aggregate(b, MAX(y))    Aggregate(a, SUM(s))      Aggregate(b, MAX(m))
 *   Filter(p)               F                         Filter(n &gt; 0)
 *     C                                                 F
 * </pre>
 *
 * <p>Each group of F lies within one group of each aggregate, so its partial results roll up.
 * {@link FusedSlices} hides from each the rows that its own filter would have.
 */
public final class CommonAggregate {
  /** Each adds its own conditional calls, which every row then passes through. */
  private static final int MAX_MEMBERS = 16;

  private final Planning planning;
  private final List<Decision> decisions = new ArrayList<>();
  private final Map<Integer, Supplier<RelNode>> replacements = new HashMap<>();
  private final OncePerShape visit;

  private CommonAggregate(Planning planning, List<List<Member>> groups) {
    this.planning = planning;
    this.visit = new OncePerShape(planning, this::rewrite);
    groups.forEach(this::share);
  }

  /** Unrelated keys multiply the groups, so it is offered with and without them. */
  public static List<Rewrite> of(Planning planning, RelNode root) {
    List<List<Member>> all = byCore(planning, root);
    List<List<Member>> nested =
        all.stream().flatMap(group -> byKeys(group).stream()).collect(toList());
    return Stream.of(nested, all)
        .distinct()
        .filter(groups -> !groups.isEmpty())
        .map(groups -> new CommonAggregate(planning, groups))
        .map(rule -> new Rewrite(rule.visit.apply(root), rule.decisions))
        .collect(toList());
  }

  private static List<List<Member>> byCore(Planning planning, RelNode root) {
    Slicing slicing = new Slicing(planning, root, Rule.COMMON_AGGREGATE);
    Set<Integer> seen = new HashSet<>();
    Map<Object, Map<RelNode, Slice>> groups = new LinkedHashMap<>();
    for (RelNode node : Plans.nodes(root)) {
      if (node instanceof Aggregate && seen.add(planning.shapes().of(node))) {
        slicing
            .slice(node)
            .filter(slice ->
                !slice.hasDistinctCall()
                    && slice.keys.stream().allMatch(key -> Exprs.hasPlainEquality(key.getType())))
            .ifPresent(slice ->
                groups
                    .computeIfAbsent(
                        slice.coreSignature(planning.shapes()), k -> new LinkedHashMap<>())
                    .put(node, slice));
      }
    }
    return groups.values().stream()
        .filter(group ->
            group.size() > 1
                && group.size() <= MAX_MEMBERS
                && slicing.mightPay(group.values().iterator().next(), group.size()))
        .map(group ->
            group.keySet().stream()
                .map(node -> new Member(planning, slicing, (Aggregate) node))
                .filter(Member::rollsUp)
                .collect(toList()))
        .filter(members -> members.size() > 1)
        .collect(toList());
  }

  /** Groups in which the first member has all the keys of the others. */
  private static List<List<Member>> byKeys(List<Member> members) {
    List<Member> left = new ArrayList<>(members);
    List<List<Member>> groups = new ArrayList<>();
    while (!left.isEmpty()) {
      Member finest =
          Collections.max(left, Comparator.comparingInt(member -> member.slice.freeKeys().size()));
      groups.add(
          left.stream()
              .filter(member -> finest.slice.keys.containsAll(member.slice.keys))
              .collect(toList()));
      left.removeAll(Util.last(groups));
    }
    groups.removeIf(group -> group.size() < 2);
    return groups;
  }

  private void share(List<Member> group) {
    FusedSlices fused =
        new FusedSlices(group.stream().map(member -> member.slice).collect(toList()));
    String subject = Slicing.subject(planning, group.get(0).slice);
    // With a label it counts as a unit, in the record and when it is forced.
    planning
        .labels()
        .put(
            fused.node(),
            new Label(
                Optional.empty(),
                "groups of " + subject,
                fused.node().getRowType().getFieldNames()));
    // The core may hold the members of another group.
    Supplier<RelNode> common =
        () -> planning.labels().inherit(fused.node(), Plans.mapInputs(fused.node(), visit));
    group.forEach(member ->
        replacements.put(
            planning.shapes().of(member.original), () -> member.from(fused, common.get())));
    decisions.add(
        new Decision(Rule.COMMON_AGGREGATE, subject)
            .choose(
                "common",
                group.size() + " aggregates are computed from one that has all of their keys."));
  }

  private RelNode rewrite(RelNode node) {
    return replacements
        .getOrDefault(planning.shapes().of(node), () -> Plans.mapInputs(node, visit))
        .get();
  }

  /** An aggregate, with its averages written as the sums and counts that roll up. */
  private static final class Member {
    final Aggregate original;
    final Slice slice;

    private final RelNode expanded;
    private final Aggregate sums;
    private final Optional<TwoLevels> split;

    Member(Planning planning, Slicing slicing, Aggregate original) {
      this.original = original;
      expanded = planning.hive().expandAggregate(original);
      RelNode below = expanded;
      while (!(below instanceof Aggregate)) {
        below = below.getInput(0);
      }
      sums = (Aggregate) below;
      slice = slicing.slice(sums).orElse(null);
      split = TwoLevels.of(sums, planning.types());
    }

    boolean rollsUp() {
      return slice != null && split.isPresent();
    }

    RelNode from(FusedSlices fused, RelNode common) {
      RelNode partials =
          Plans.project(Plans.filter(common, fused.presence(slice)), fused.outputs(slice));
      RelNode rows =
          fused.isGroupedLike(slice)
              ? Plans.projectLike(sums, partials, Plans.columns(partials))
              : split.get().rollUp(partials);
      return Plans.projectLikeIfNeeded(
          original, Plans.replace(expanded, node -> node.equals(sums) ? rows : null));
    }
  }
}
