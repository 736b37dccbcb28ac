package dev.propolis.rules;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.JoinBlock;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Pair;

/** Some inner joins, or a left join on top of them, from which one input can be taken out. */
final class SelfJoin {
  private final RelNode node;
  private final JoinBlock block;

  /**
   * The left side of a left join, whose rows stay whether or not they have a partner; otherwise
   * null.
   */
  private final JoinBlock preserved;

  private SelfJoin(RelNode node, JoinBlock block, JoinBlock preserved) {
    this.node = node;
    this.block = block;
    this.preserved = preserved;
  }

  /** The node itself is read even if it is opaque. */
  static Optional<SelfJoin> read(RelNode node, Predicate<RelNode> opaque) {
    if (JoinBlock.isTransparent(node)) {
      return Optional.of(
          new SelfJoin(
              node, new JoinBlock(node, input -> !input.equals(node) && opaque.test(input)), null));
    }
    if (!(node instanceof Join)
        || ((Join) node).getJoinType() != JoinRelType.LEFT
        || !Exprs.allMovable(Plans.expressions(node))) {
      return Optional.empty();
    }
    Join join = (Join) node;
    JoinBlock left = new JoinBlock(join.getLeft(), opaque);
    JoinBlock both =
        new JoinBlock(
            join.copy(
                join.getTraitSet(),
                join.getCondition(),
                join.getLeft(),
                join.getRight(),
                JoinRelType.INNER,
                false),
            opaque);
    boolean paddable =
        Plans.columns(join.getRight()).stream()
            .allMatch(column -> Exprs.isScalar(column.getType()));
    return Optional.of(new SelfJoin(node, both, left))
        .filter(unused -> paddable && both.inputs().size() == left.inputs().size() + 1);
  }

  List<RelNode> inputs() {
    return block.inputs();
  }

  /** The inputs from this one on can be taken out. */
  int firstPartner() {
    return preserved == null ? 0 : preserved.inputs().size();
  }

  /**
   * The pairs of expressions that must be equal, each over the columns of one of the two inputs.
   */
  List<Pair<RexNode, RexNode>> equalities(int own, int partner) {
    List<Pair<RexNode, RexNode>> pairs = new ArrayList<>();
    for (RexNode conjunct : block.conjuncts()) {
      for (int side = 0; side < 2 && conjunct.isA(SqlKind.EQUALS); side++) {
        RexNode first = Exprs.parts(conjunct).get(side);
        RexNode second = Exprs.parts(conjunct).get(1 - side);
        if (readsOnly(first, own)
            && readsOnly(second, partner)
            && Exprs.hasPlainEquality(first.getType())) {
          pairs.add(
              Pair.of(
                  RexUtil.shift(first, -block.offset(own)),
                  RexUtil.shift(second, -block.offset(partner))));
        }
      }
    }
    return pairs;
  }

  private boolean readsOnly(RexNode expression, int input) {
    ImmutableBitSet columns = Exprs.columns(expression);
    return !columns.isEmpty()
        && columns.asList().stream().allMatch(column -> block.inputOf(column) == input);
  }

  /** The same rows without one input, whose columns come from the windows that replace another. */
  RelNode without(int own, int partner, RelNode windows, Partner fetched) {
    List<RelNode> remaining = new ArrayList<>(inputs());
    remaining.set(own, windows);
    remaining.remove(partner);
    List<RexNode> row = new ArrayList<>();
    for (int input = 0; input < inputs().size(); input++) {
      List<RexNode> columns =
          input == partner ? fetched.columns : Plans.columns(inputs().get(input));
      row.addAll(Exprs.shift(columns, offset(remaining, input == partner ? own : input, partner)));
    }
    List<RexNode> conjuncts = new ArrayList<>(Exprs.substitute(block.conjuncts(), row::get));
    conjuncts.addAll(Exprs.shift(fetched.presence, offset(remaining, own, partner)));
    List<RexNode> outputs = new ArrayList<>(Exprs.substitute(block.outputs(), row::get));
    if (preserved != null) {
      List<RexNode> matches = conjuncts.subList(preserved.conjuncts().size(), conjuncts.size());
      RexNode matched = RexUtil.composeConjunction(Plans.rex(node), matches);
      outputs
          .subList(preserved.outputs().size(), outputs.size())
          .replaceAll(value -> Plans.onlyIf(node, matched, value));
      matches.clear();
    }
    return Plans.projectLike(node, Plans.filter(Joins.crossJoin(remaining), conjuncts), outputs);
  }

  private static int offset(List<RelNode> remaining, int input, int removed) {
    return remaining.stream()
        .limit(input > removed ? input - 1 : input)
        .mapToInt(Plans::width)
        .sum();
  }
}
