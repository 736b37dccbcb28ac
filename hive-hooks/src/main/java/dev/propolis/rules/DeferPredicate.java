package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.control.Settings;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Plans;
import dev.propolis.plan.SqlText;
import dev.propolis.share.Planning;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;

/**
 * Tests a costly predicate after a join that removes most of its rows.
 *
 * <pre>
 * Before                  After
 * Join                    Filter(costly)
 *   Filter(cheap, costly)   Join
 *     f                       Filter(cheap)
 *   d                           f
 *                             d
 * </pre>
 *
 * <p>A deterministic test of one input's columns removes the same rows above as below, unless an
 * outer join pads that input. It stays where it prunes partitions or stripes, and where it might be
 * what keeps a bad row from an expression that could fail.
 */
final class DeferPredicate implements LocalRule {
  /** In comparisons. A cheaper test costs less than the look-up in a join that it spares. */
  private static final double COSTLY = 20;

  private final Planning planning;
  private final boolean hinted;

  /**
   * One instance moves the predicates that a LATE hint names, another all those that no hint names.
   */
  DeferPredicate(Planning planning, boolean hinted) {
    this.planning = planning;
    this.hinted = hinted;
  }

  @Override
  public Rule rule() {
    return Rule.DEFER_PREDICATE;
  }

  @Override
  public String kept() {
    return "early";
  }

  @Override
  public String applied() {
    return "late";
  }

  @Override
  public Policy policy(Settings settings) {
    if (hinted) {
      return settings.isOff(rule()) || planning.hints().columnNames().isEmpty()
          ? Policy.NEVER
          : Policy.ALWAYS;
    }
    return settings.policy(rule());
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    List<Proposal> proposals = new ArrayList<>();
    if (node instanceof Join) {
      Lifted all = lift(node, filter -> true);
      if (!all.predicates.isEmpty()) {
        proposals.add(above(node, all));
      }
      if (all.sources.size() > 1) {
        all.sources.forEach(source -> proposals.add(above(node, lift(node, source::equals))));
      }
    }
    return proposals;
  }

  private static Proposal above(RelNode join, Lifted lifted) {
    RelNode filter = Plans.filter(lifted.node, lifted.predicates);
    List<RexNode> outputs = Exprs.substitute(Plans.columns(join), lifted::column);
    String text =
        SqlText.of(
            RexUtil.composeConjunction(Plans.rex(join), lifted.predicates),
            lifted.node.getRowType().getFieldNames());
    return new Proposal(
        Plans.projectLike(join, filter, outputs),
        text,
        "It is tested after the join of " + SqlText.tables(join) + ".");
  }

  /**
   * The node without the deferrable predicates of the chosen filters, and with the columns that
   * they read.
   */
  private Lifted lift(RelNode node, Predicate<RelNode> chosen) {
    if (node instanceof Filter) {
      return liftFilter((Filter) node, chosen);
    }
    if (node instanceof Project && Plans.isMovableStep(node)) {
      Lifted below = lift(node.getInput(0), chosen);
      return below.predicates.isEmpty() ? new Lifted(node) : through((Project) node, below);
    }
    if (node instanceof Join && Exprs.isMovable(((Join) node).getCondition())) {
      Join join = (Join) node;
      Lifted left =
          Joins.passesRowsOf(join, 0) ? lift(join.getLeft(), chosen) : new Lifted(join.getLeft());
      Lifted right =
          Joins.passesRowsOf(join, 1) ? lift(join.getRight(), chosen) : new Lifted(join.getRight());
      return left.predicates.isEmpty() && right.predicates.isEmpty()
          ? new Lifted(node)
          : through(join, left, right);
    }
    return new Lifted(node);
  }

  private Lifted liftFilter(Filter filter, Predicate<RelNode> chosen) {
    List<RexNode> staying = new ArrayList<>();
    List<RexNode> leaving = new ArrayList<>();
    for (RexNode conjunct : RelOptUtil.conjunctions(filter.getCondition())) {
      (chosen.test(filter) && isDeferrable(filter, conjunct) ? leaving : staying).add(conjunct);
    }
    if (!Exprs.allMovable(staying)) {
      return new Lifted(filter);
    }
    Lifted below = lift(filter.getInput(), chosen);
    if (leaving.isEmpty() && below.predicates.isEmpty()) {
      return new Lifted(filter);
    }
    Lifted lifted =
        new Lifted(
            Plans.filter(below.node, Exprs.substitute(staying, below::column)), below.position);
    lifted.take(below, UnaryOperator.identity());
    lifted.predicates.addAll(Exprs.substitute(leaving, below::column));
    if (!leaving.isEmpty()) {
      lifted.sources.add(filter);
    }
    return lifted;
  }

  private static Lifted through(Project project, Lifted below) {
    List<RexNode> columns = new ArrayList<>(Exprs.substitute(project.getProjects(), below::column));
    Plans.columns(below.node, Exprs.columns(below.predicates))
        .forEach(column -> Exprs.intern(columns, column));
    Lifted lifted = new Lifted(Plans.project(below.node, columns));
    lifted.take(
        below,
        p ->
            Exprs.substitute(
                p, i -> Plans.column(lifted.node, columns.indexOf(Plans.column(below.node, i)))));
    return lifted;
  }

  private static Lifted through(Join join, Lifted left, Lifted right) {
    int oldWidth = Plans.width(join.getLeft());
    int newWidth = Plans.width(left.node);
    IntUnaryOperator position =
        i ->
            i < oldWidth
                ? left.position.applyAsInt(i)
                : newWidth + right.position.applyAsInt(i - oldWidth);
    Lifted lifted = new Lifted(Joins.rejoin(join, left.node, right.node, position), position);
    lifted.take(left, UnaryOperator.identity());
    lifted.take(right, predicate -> RexUtil.shift(predicate, newWidth));
    return lifted;
  }

  private boolean isDeferrable(Filter filter, RexNode conjunct) {
    List<String> names = filter.getRowType().getFieldNames();
    Optional<Policy> hint =
        planning
            .hints()
            .forPredicate(
                Exprs.columns(conjunct).asList().stream().map(names::get).collect(toList()));
    if (hinted ? !hint.equals(Optional.of(Policy.ALWAYS)) : hint.isPresent()) {
      return false;
    }
    if (policy(planning.settings()) != Policy.ALWAYS
        && planning.costs().weight(conjunct) < COSTLY) {
      return false;
    }
    return Exprs.isDeterministic(conjunct)
        && !Exprs.isAssertion(conjunct)
        && !prunesScan(filter.getInput(), conjunct);
  }

  private static boolean prunesScan(RelNode input, RexNode conjunct) {
    if (!(input instanceof HiveTableScan)) {
      return false;
    }
    return Exprs.columns(conjunct).intersects(Plans.partitionKeys(input))
        || !Exprs.any(conjunct, e -> e instanceof RexCall && !Exprs.isPlainTest(e));
  }

  /**
   * A rebuilt node, where its columns went, and the predicates that are still to be tested on it.
   */
  private static final class Lifted {
    final RelNode node;
    final IntUnaryOperator position;
    final List<RexNode> predicates = new ArrayList<>();
    final List<RelNode> sources = new ArrayList<>();

    Lifted(RelNode node) {
      this(node, IntUnaryOperator.identity());
    }

    Lifted(RelNode node, IntUnaryOperator position) {
      this.node = node;
      this.position = position;
    }

    RexNode column(int original) {
      return Plans.column(node, position.applyAsInt(original));
    }

    void take(Lifted below, UnaryOperator<RexNode> translate) {
      below.predicates.forEach(predicate -> predicates.add(translate.apply(predicate)));
      sources.addAll(below.sources);
    }
  }
}
