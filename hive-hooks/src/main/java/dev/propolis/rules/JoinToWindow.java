package dev.propolis.rules;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.plan.Plans;
import dev.propolis.report.Decision;
import dev.propolis.share.Planning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Replaces a join of a result to itself by window functions, where each row has one partner at
 * most.
 *
 * <pre>
 * Before                    After
 * Join(c.k = a.k)           Filter(k = k)
 *   C                         Project(*, SUM(x) OVER (PARTITION BY k))
 *   Aggregate(k, SUM(x))        C
 *     C
 * </pre>
 *
 * <p>The windows fetch the columns of the only row that could be the partner, and the join's
 * conditions are then tested on them as they were, so NULL keys still match nothing. {@link
 * OwnGroup} and {@link Neighbour} are the kinds of partner.
 */
public final class JoinToWindow {
  private final Planning planning;
  private final Predicate<RelNode> repeated;
  private final Map<String, Set<String>> effects = new LinkedHashMap<>();
  private final OncePerShape visit;

  /** For each projection that adds windows, the result whose columns come first in it. */
  private final IdentityHashMap<RelNode, RelNode> cores = new IdentityHashMap<>();

  private JoinToWindow(Planning planning, RelNode root) {
    this.planning = planning;
    this.visit = new OncePerShape(planning, this::rewrite);
    this.repeated = planning.labels().repeatedIn(root);
  }

  public static List<Rewrite> of(Planning planning, RelNode root) {
    JoinToWindow rule = new JoinToWindow(planning, root);
    RelNode plan = rule.visit.apply(root);
    List<Decision> decisions = new ArrayList<>();
    rule.effects.forEach((subject, effects) ->
        decisions.add(
            new Decision(Rule.JOIN_TO_WINDOW, subject)
                .choose("window", String.join(" ", effects))));
    return decisions.isEmpty()
        ? Collections.emptyList()
        : Collections.singletonList(new Rewrite(plan, decisions));
  }

  private RelNode rewrite(RelNode node) {
    RelNode rewritten = Plans.mapInputs(node, visit);
    for (Optional<RelNode> next = replaceJoin(rewritten);
        next.isPresent();
        next = replaceJoin(rewritten)) {
      rewritten = next.get();
    }
    return rewritten;
  }

  private Optional<RelNode> replaceJoin(RelNode node) {
    Optional<SelfJoin> read =
        SelfJoin.read(node, input -> repeated.test(input) || cores.containsKey(input));
    if (!read.isPresent()) {
      return Optional.empty();
    }
    SelfJoin join = read.get();
    List<RelNode> inputs = join.inputs();
    for (int partner = inputs.size() - 1; partner >= join.firstPartner(); partner--) {
      for (int own = 0; own < inputs.size(); own++) {
        RelNode core = cores.getOrDefault(inputs.get(own), inputs.get(own));
        Optional<Partner> found =
            own == partner ? Optional.empty() : partner(join, own, partner, core);
        if (found.isPresent()) {
          RelNode windows = found.get().windows();
          cores.put(windows, core);
          effects
              .computeIfAbsent(planning.labels().subject(core), key -> new LinkedHashSet<>())
              .add(found.get().effect);
          return Optional.of(join.without(own, partner, windows, found.get()));
        }
      }
    }
    return Optional.empty();
  }

  private Optional<Partner> partner(SelfJoin join, int own, int partner, RelNode core) {
    Predicate<RelNode> isCore = node -> planning.shapes().of(node) == planning.shapes().of(core);
    RelNode other = join.inputs().get(partner);
    RelNode input = join.inputs().get(own);
    List<RexNode> projected = input.equals(core) ? Plans.columns(core) : Plans.expressions(input);
    Optional<Partner> found = Optional.empty();
    if (isCore.test(other)) {
      found = Neighbour.of(core, projected, join.equalities(own, partner));
    } else if (other instanceof Aggregate) {
      found =
          OwnGroup.of(
              planning.hive(),
              core,
              projected,
              isCore,
              (Aggregate) other,
              join.equalities(own, partner));
    }
    return found.filter(unused -> mayReadOnce(core));
  }

  /**
   * A window sees all of the core's rows, where each copy saw only those that its own filter left.
   */
  private boolean mayReadOnce(RelNode core) {
    boolean forced = planning.settings().policy(Rule.JOIN_TO_WINDOW) == Policy.ALWAYS;
    return Plans.isHarmless(core)
        && Plans.columns(core).stream()
            .allMatch(column -> column.getType().getSqlTypeName() != SqlTypeName.NULL)
        && Plans.nodes(core).stream().noneMatch(planning::isPinned)
        && (forced || !planning.missingStatistics(core).isPresent());
  }
}
