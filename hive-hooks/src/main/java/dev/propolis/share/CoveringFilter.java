package dev.propolis.share;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Origins;
import dev.propolis.plan.Plans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;

/**
 * A filter that passes every row which any of several filters passes.
 *
 * <p>Hive pushes an OR only as far as all of its columns go. So beside the whole OR there is one
 * for each place that columns come from, which can sink to that place.
 */
public final class CoveringFilter {
  /** Beyond this many arms, an OR across places costs more to plan and run than it saves. */
  private static final int MAX_MIXED_ARMS = 16;

  private CoveringFilter() {}

  /** The conjuncts that every filter has. */
  public static List<RexNode> common(List<List<RexNode>> filters) {
    List<RexNode> common = new ArrayList<>(filters.get(0));
    filters.forEach(common::retainAll);
    return common;
  }

  /**
   * The covering conjuncts over {@code core}. Those that cannot be moved are left out, which only
   * widens it.
   */
  public static List<RexNode> of(RelNode core, List<List<RexNode>> filters) {
    List<RexNode> cover = select(common(filters), Exprs::isMovable);
    List<List<RexNode>> rests =
        filters.stream()
            .map(filter -> select(filter, c -> Exprs.isMovable(c) && !cover.contains(c)))
            .collect(toList());
    Map<RexNode, Set<String>> places = new LinkedHashMap<>();
    rests.forEach(rest ->
        rest.forEach(
            c -> places.computeIfAbsent(c, k -> Origins.of(core, Exprs.columns(k)).places())));
    Set<Set<String>> distinctPlaces = new LinkedHashSet<>(places.values());
    Set<RexNode> ors = new LinkedHashSet<>();
    for (Set<String> place : distinctPlaces) {
      either(core, rests, conjunct -> places.get(conjunct).equals(place)).ifPresent(ors::add);
    }
    if (distinctPlaces.size() > 1 && new HashSet<>(rests).size() <= MAX_MIXED_ARMS) {
      either(core, rests, conjunct -> !conjunct.isA(SqlKind.IS_NOT_NULL)).ifPresent(ors::add);
    }
    cover.addAll(ors);
    return cover;
  }

  /** The OR of each filter's chosen conjuncts; empty if some filter has none. */
  private static Optional<RexNode> either(
      RelNode core, List<List<RexNode>> filters, Predicate<RexNode> chosen) {
    List<List<RexNode>> arms =
        filters.stream().map(filter -> select(filter, chosen)).distinct().collect(toList());
    if (arms.stream().anyMatch(List::isEmpty)) {
      return Optional.empty();
    }
    RexBuilder rex = Plans.rex(core);
    List<RexNode> needed = new ArrayList<>();
    for (List<RexNode> arm : arms) {
      // An arm that asks more than another adds no row.
      if (arms.stream().noneMatch(other -> other.size() < arm.size() && arm.containsAll(other))) {
        needed.add(RexUtil.composeConjunction(rex, arm));
      }
    }
    return Optional.of(RexUtil.composeDisjunction(rex, needed));
  }

  private static List<RexNode> select(List<RexNode> conjuncts, Predicate<RexNode> test) {
    return conjuncts.stream().filter(test).collect(Collectors.toCollection(ArrayList::new));
  }
}
