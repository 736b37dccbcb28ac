package dev.propolis.rules;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.JoinBlock;
import dev.propolis.plan.Joins;
import dev.propolis.plan.KeyFilter;
import dev.propolis.plan.Plans;
import dev.propolis.plan.SqlText;
import dev.propolis.share.Planning;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.sql.SqlKind;

/**
 * Where one input of a join has few keys, removes the other input's rows without such a key before
 * they are aggregated, joined, hashed or shuffled.
 *
 * <pre>
 * Before                   After
 * Join(d.k = f.k)          Join(d.k = f.k)
 *   Filter(p)                Filter(p)
 *     d                        d
 *   Aggregate(k, SUM(x))     Aggregate(k, SUM(x))
 *     f                        SemiJoin(f.k = d.k)
 *                                f
 *                                Filter(p)
 *                                  d
 * </pre>
 *
 * <p>The join would drop whatever comes of those rows. The keys are computed a second time, so they
 * must come from a part of the plan that gives the same rows each time. {@link KeyColumn} says how
 * far down either column can be followed.
 */
final class FilterByKeys implements LocalRule {
  /**
   * Keys that take more tables than this are seldom cheap, and copying them would swell the plan.
   */
  private static final int MAX_SOURCE_TABLES = 4;

  private static final int MAX_SOURCES = 3;
  private static final int MAX_SINGLE_PLACES = 4;

  /** A filter that keeps more than this share of the keys does not pay for its look-ups. */
  private static final double MOST_KEPT = 0.5;

  private final Planning planning;
  private final boolean forced;

  FilterByKeys(Planning planning) {
    this.planning = planning;
    this.forced = planning.settings().policy(rule()) == Policy.ALWAYS;
  }

  @Override
  public Rule rule() {
    return Rule.FILTER_BY_KEYS;
  }

  @Override
  public String applied() {
    return "filtered";
  }

  @Override
  public boolean reportsRejections() {
    return false;
  }

  /** An input that it has thinned may now have few keys for a join below. */
  @Override
  public int passes() {
    return forced ? 1 : 2;
  }

  @Override
  public double leastSaving() {
    return 0.1;
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    List<Proposal> proposals = new ArrayList<>();
    if (!(node instanceof Join) || !Exprs.allMovable(Plans.expressions(node))) {
      return proposals;
    }
    for (List<Integer> pair : Joins.equalColumns((Join) node)) {
      for (int side = 1; side >= 0; side--) {
        KeyColumn target = new KeyColumn(node.getInput(side), pair.get(side), planning.types());
        KeyColumn partner =
            new KeyColumn(node.getInput(1 - side), pair.get(1 - side), planning.types());
        if (Joins.dropsUnmatched((Join) node, side) && target.isComparableTo(partner)) {
          List<KeyColumn> lowest = places(target);
          for (KeyColumn source : sources(partner, target, lowest)) {
            for (Set<RelNode> places : placements(target, lowest, source)) {
              proposals.add(proposal(node, side, filtered(target, source, places), source, places));
            }
          }
        }
      }
    }
    return proposals;
  }

  private static Proposal proposal(
      RelNode join, int side, RelNode filtered, KeyColumn source, Set<RelNode> places) {
    String thinned = places.stream().map(SqlText::tables).distinct().collect(joining(", "));
    return new Proposal(
        Plans.withInput(join, side, filtered),
        "keys of " + SqlText.tables(source.node) + " for " + thinned,
        "Rows whose key the join would not find are removed first.");
  }

  /** Parts of the partner that hold all of its keys, each with fewer keys than any smaller part. */
  private List<KeyColumn> sources(KeyColumn partner, KeyColumn target, List<KeyColumn> places) {
    List<KeyColumn> parts = new ArrayList<>(Collections.singleton(partner));
    for (int next = 0; next < parts.size(); next++) {
      parts.addAll(parts.get(next).supersets());
    }
    Collections.reverse(parts);
    List<KeyColumn> sources = new ArrayList<>();
    double fewest =
        forced
            ? 0
            : Math.max(
                distinct(target), places.stream().mapToDouble(this::distinct).max().orElse(0));
    for (KeyColumn part : parts) {
      if ((forced
              || (distinct(part) < MOST_KEPT * fewest
                  && planning.costs().surelyBroadcasts(part.node, part.index)))
          && isSource(part)) {
        sources.add(0, part);
        fewest = forced ? 0 : distinct(part);
      }
    }
    return sources.subList(0, Math.min(sources.size(), MAX_SOURCES));
  }

  private boolean isSource(KeyColumn keys) {
    RelNode node = keys.node;
    Map<Integer, Long> counts = planning.shapes().count(Collections.singleton(node));
    return Plans.scans(node).stream()
                .map(planning.shapes()::of)
                .distinct()
                .mapToLong(counts::get)
                .sum()
            <= MAX_SOURCE_TABLES
        && !mayBePrunedAtRunTime(keys)
        && Plans.isRepeatable(node)
        && Plans.nodes(node).stream()
            .filter(Filter.class::isInstance)
            .flatMap(filter -> RelOptUtil.conjunctions(((Filter) filter).getCondition()).stream())
            .anyMatch(test -> !test.isA(SqlKind.IS_NOT_NULL));
  }

  /**
   * Tez can lose track of dynamic partition pruning when it merges the two copies of such a source.
   */
  private static boolean mayBePrunedAtRunTime(KeyColumn keys) {
    if (Plans.scans(keys.node).stream().allMatch(scan -> Plans.partitionKeys(scan).isEmpty())) {
      return false;
    }
    JoinBlock select = new JoinBlock(keys.node, Join.class::isInstance);
    RelNode table = select.inputs().get(0);
    return !(table instanceof TableScan)
        || Exprs.columns(select.outputs().get(keys.index)).intersects(Plans.partitionKeys(table));
  }

  /** All of the lowest places at once, each of them alone, and just below the join. */
  private Set<Set<RelNode>> placements(KeyColumn target, List<KeyColumn> places, KeyColumn source) {
    Set<RelNode> lowest = new LinkedHashSet<>();
    places.stream()
        .filter(place -> isWorthFiltering(place, source))
        .forEach(place -> lowest.add(place.node));
    Set<Set<RelNode>> placements = new LinkedHashSet<>();
    placements.add(lowest);
    lowest.stream().limit(MAX_SINGLE_PLACES).map(Collections::singleton).forEach(placements::add);
    if (isWorthFiltering(target, source)) {
      placements.add(Collections.singleton(target.node));
    }
    placements.removeIf(Set::isEmpty);
    return placements;
  }

  private boolean isWorthFiltering(KeyColumn place, KeyColumn source) {
    return forced || distinct(source) < MOST_KEPT * distinct(place);
  }

  /** The lowest nodes that can be filtered. A scan keeps its own filter and projection below. */
  private static List<KeyColumn> places(KeyColumn column) {
    RelNode below = column.node;
    while (Plans.isMovableStep(below)) {
      below = below.getInput(0);
    }
    Collection<KeyColumn> origins =
        below instanceof TableScan ? Collections.emptyList() : column.origins().values();
    return origins.isEmpty()
        ? Collections.singletonList(column)
        : origins.stream().flatMap(origin -> places(origin).stream()).collect(toList());
  }

  private static RelNode filtered(KeyColumn column, KeyColumn source, Set<RelNode> places) {
    if (places.contains(column.node)) {
      return KeyFilter.of(column.node, column.index, source.node, source.index);
    }
    RelNode node = column.node;
    for (Map.Entry<Integer, KeyColumn> origin : column.origins().entrySet()) {
      node = Plans.withInput(node, origin.getKey(), filtered(origin.getValue(), source, places));
    }
    return node;
  }

  private double distinct(KeyColumn column) {
    return planning.costs().estimator().of(column.node).column(column.index).distinct();
  }
}
