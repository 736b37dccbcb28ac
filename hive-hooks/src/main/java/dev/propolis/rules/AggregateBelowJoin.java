package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.control.Rule;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Plans;
import dev.propolis.plan.RuntimeTypes;
import dev.propolis.plan.SqlText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Aggregates one input of a join first, by the columns that are needed above.
 *
 * <pre>
 * Before                      After
 * Aggregate(d.name, SUM(f.x))   Aggregate(d.name, SUM(s))
 *   Join(f.k = d.k)               Join(f.k = d.k)
 *     f                             Aggregate(f.k, s = SUM(f.x))
 *     d                               f
 *                                   d
 * </pre>
 *
 * <p>Rows of f that agree on every column used above meet the same partners, so their partial
 * result stands for them, once for each partner. No key is assumed. The input that is aggregated is
 * never one that an outer join pads with NULLs.
 */
final class AggregateBelowJoin implements LocalRule {
  private final RuntimeTypes types;

  AggregateBelowJoin(RuntimeTypes types) {
    this.types = types;
  }

  @Override
  public Rule rule() {
    return Rule.AGGREGATE_BELOW_JOIN;
  }

  @Override
  public String applied() {
    return "below-join";
  }

  /** It adds a shuffle before the joins, and loses much if they remove more rows than expected. */
  @Override
  public double leastSaving() {
    return 0.2;
  }

  @Override
  public boolean reportsRejections() {
    return false;
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    List<Proposal> proposals = new ArrayList<>();
    Optional<TwoLevels> split =
        node instanceof Aggregate ? TwoLevels.of((Aggregate) node, types) : Optional.empty();
    if (split.isPresent()) {
      BothInputs.of((Aggregate) node, split.get())
          .ifPresent(plan ->
              proposals.add(
                  new Proposal(
                      plan,
                      "aggregate over " + SqlText.tables(node),
                      "Each input of the last join is aggregated by itself.")));
      ImmutableBitSet keys = ((Aggregate) node).getGroupSet();
      for (Pushed pushed : descend(split.get(), node.getInput(0), keys, split.get().arguments())) {
        proposals.add(
            new Proposal(
                split
                    .get()
                    .rollUp(pushed.select(Plans.columns(node.getInput(0), keys), split.get())),
                "aggregate over " + SqlText.tables(node),
                "The rows of "
                    + SqlText.tables(pushed.source)
                    + " are aggregated before the rest is joined."));
      }
    }
    return proposals;
  }

  /**
   * Every way to aggregate somewhere below {@code node}, of which the {@code kept} columns are
   * still needed.
   */
  private static List<Pushed> descend(
      TwoLevels split, RelNode node, ImmutableBitSet kept, List<RexNode> arguments) {
    List<Pushed> ways = new ArrayList<>();
    if (!Exprs.allMovable(Plans.expressions(node))) {
      return ways;
    }
    if (node instanceof Project) {
      List<RexNode> expressions = Plans.expressions(node);
      List<RexNode> needed = kept.asList().stream().map(expressions::get).collect(toList());
      for (Pushed below :
          descend(
              split,
              node.getInput(0),
              Exprs.columns(needed),
              Exprs.substitute(arguments, expressions::get))) {
        ways.add(
            new Pushed(below.source, below.select(needed, split), kept::indexOf, needed.size()));
      }
    } else if (node instanceof Filter) {
      RexNode condition = ((Filter) node).getCondition();
      for (Pushed below :
          descend(split, node.getInput(0), kept.union(Exprs.columns(condition)), arguments)) {
        RelNode filter =
            Plans.filter(below.node, Collections.singleton(below.translate(condition)));
        ways.add(new Pushed(below.source, filter, below.position, below.firstPartial));
      }
    } else if (node instanceof Join) {
      ways.addAll(intoInput(split, (Join) node, 0, kept, arguments));
      ways.addAll(intoInput(split, (Join) node, 1, kept, arguments));
    }
    return ways;
  }

  private static List<Pushed> intoInput(
      TwoLevels split, Join join, int side, ImmutableBitSet kept, List<RexNode> arguments) {
    RelNode input = join.getInput(side);
    int leftWidth = Plans.width(join.getLeft());
    int offset = side * leftWidth;
    ImmutableBitSet own = Joins.columnsOf(join, side);
    List<Pushed> ways = new ArrayList<>();
    if (!Joins.passesRowsOf(join, side) || !own.contains(Exprs.columns(arguments))) {
      return ways;
    }
    ImmutableBitSet keys =
        Joins.inInput(join, side, kept.union(Exprs.columns(join.getCondition())));
    List<RexNode> shifted =
        Exprs.substitute(arguments, column -> Plans.column(input, column - offset));
    List<Pushed> below = new ArrayList<>();
    List<RexNode> keyColumns = Plans.columns(input, keys);
    // Without a key, the partial aggregate would make a row of an empty input.
    if (!keys.isEmpty()
        && keyColumns.stream().allMatch(key -> Exprs.hasPlainEquality(key.getType()))) {
      below.add(
          new Pushed(
              input, split.partial(input, keyColumns, shifted), keys::indexOf, keyColumns.size()));
    }
    below.addAll(descend(split, input, keys, shifted));
    for (Pushed pushed : below) {
      RelNode left = side == 0 ? pushed.node : join.getLeft();
      RelNode right = side == 0 ? join.getRight() : pushed.node;
      int newOffset = side * Plans.width(left);
      IntUnaryOperator position =
          column -> {
            if (own.get(column)) {
              return newOffset + pushed.position.applyAsInt(column - offset);
            }
            return side == 0 ? column - leftWidth + Plans.width(left) : column;
          };
      ways.add(
          new Pushed(
              pushed.source,
              Joins.rejoin(join, left, right, position),
              position,
              newOffset + pushed.firstPartial));
    }
    return ways;
  }

  /** A node rebuilt over a partial aggregate of {@code source}, and where its columns went. */
  private static final class Pushed {
    final RelNode source;
    final RelNode node;
    final IntUnaryOperator position;
    final int firstPartial;

    Pushed(RelNode source, RelNode node, IntUnaryOperator position, int firstPartial) {
      this.source = source;
      this.node = node;
      this.position = position;
      this.firstPartial = firstPartial;
    }

    RexNode translate(RexNode expression) {
      return Exprs.substitute(
          expression, column -> Plans.column(node, position.applyAsInt(column)));
    }

    /** Some expressions over the original node, followed by the partial results. */
    RelNode select(List<RexNode> expressions, TwoLevels split) {
      List<RexNode> columns =
          expressions.stream()
              .map(this::translate)
              .collect(Collectors.toCollection(ArrayList::new));
      columns.addAll(
          Plans.columns(
              node, ImmutableBitSet.range(firstPartial, firstPartial + split.partialCount())));
      return columns.isEmpty() ? node : Plans.project(node, columns);
    }
  }
}
