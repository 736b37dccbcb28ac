package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.JoinBlock;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** The branches of a UNION ALL. */
final class Branches {
  private Branches() {}

  /** Hive builds a union two branches at a time, with casts between where the types widen. */
  static List<RelNode> of(RelNode node, Predicate<RelNode> opaque) {
    if (node instanceof Union && ((Union) node).all && !opaque.test(node)) {
      return node.getInputs().stream()
          .flatMap(input -> of(input, opaque).stream())
          .collect(toList());
    }
    if (node instanceof Project && Plans.isMovableStep(node) && !opaque.test(node)) {
      List<RelNode> below = of(node.getInput(0), opaque);
      if (below.size() > 1) {
        return below.stream()
            .map(branch ->
                Plans.projectLike(
                    node,
                    branch,
                    Exprs.substitute(Plans.expressions(node), i -> Plans.column(branch, i))))
            .collect(toList());
      }
    }
    return Collections.singletonList(node);
  }

  /**
   * The joins under a node, in which each union whose tag is tested has given way to the only
   * branch with that tag.
   */
  static RelNode narrow(RelNode node, Predicate<RelNode> opaque) {
    JoinBlock block = new JoinBlock(node, opaque);
    List<RelNode> inputs = new ArrayList<>(block.inputs());
    for (int i = 0; i < inputs.size() && inputs.size() > 1; i++) {
      int offset = block.offset(i);
      RelNode union = inputs.get(i);
      List<RelNode> branches =
          union instanceof Union ? new ArrayList<>(of(union, opaque)) : new ArrayList<>();
      branches.removeIf(
          branch -> block.conjuncts().stream().anyMatch(test -> excludes(test, branch, offset)));
      if (branches.size() == 1) {
        inputs.set(i, Plans.projectLikeIfNeeded(union, branches.get(0)));
      }
    }
    return inputs.equals(block.inputs())
        ? node
        : Plans.projectLike(
            node, Plans.filter(Joins.crossJoin(inputs), block.conjuncts()), block.outputs());
  }

  private static boolean excludes(RexNode test, RelNode branch, int offset) {
    if (!test.isA(SqlKind.EQUALS)) {
      return false;
    }
    int column = Exprs.column(Exprs.parts(test).get(0)) - offset;
    RexNode wanted = Exprs.parts(test).get(1);
    return column >= 0
        && column < Plans.width(branch)
        && Plans.constant(branch, column).filter(tag -> differ(tag, wanted)).isPresent();
  }

  private static boolean differ(RexNode a, RexNode b) {
    if (!Exprs.isValue(a) || !Exprs.isValue(b)) {
      return false;
    }
    if (SqlTypeUtil.isCharacter(a.getType()) && SqlTypeUtil.isCharacter(b.getType())) {
      // CHAR ignores trailing spaces.
      return !RexLiteral.stringValue(a).trim().equals(RexLiteral.stringValue(b).trim());
    }
    return SqlTypeUtil.isIntType(a.getType())
        && SqlTypeUtil.isIntType(b.getType())
        && Exprs.number(a) != Exprs.number(b);
  }
}
