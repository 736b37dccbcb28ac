package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Keys;
import dev.propolis.plan.Plans;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Pair;

/**
 * A copy of a result, joined on row numbers that differ by one. In their order, no row can lie
 * between a row and its partner. Other whole numbers will not do, since Hive lets the greatest of
 * them wrap round to the least.
 */
final class Neighbour {
  private Neighbour() {}

  static Optional<Partner> of(
      RelNode core, List<RexNode> projected, List<Pair<RexNode, RexNode>> equalities) {
    List<RexNode> partition =
        equalities.stream()
            .filter(pair -> pair.left instanceof RexInputRef && pair.left.equals(pair.right))
            .map(pair -> pair.left)
            .distinct()
            .collect(toList());
    if (!Plans.columns(core).stream().allMatch(column -> Exprs.isScalar(column.getType()))) {
      return Optional.empty();
    }
    for (Pair<RexNode, RexNode> pair : equalities) {
      RexNode number = withoutStep(pair.left);
      double distance = step(pair.left) - step(pair.right);
      if (number instanceof RexInputRef
          && number.equals(withoutStep(pair.right))
          && Math.abs(distance) == 1
          && Keys.numbersRows(core, Exprs.column(number), Exprs.columns(partition))) {
        return Optional.of(
            fetch(core, projected, partition, number, distance < 0 ? "lag" : "lead"));
      }
    }
    return Optional.empty();
  }

  private static Partner fetch(
      RelNode core,
      List<RexNode> projected,
      List<RexNode> partition,
      RexNode number,
      String function) {
    Partner partner =
        new Partner(
            core,
            projected,
            partition,
            Optional.of(number),
            "Its join to the neighbouring row is " + function.toUpperCase(Locale.ROOT) + ".");
    for (RexNode column : Plans.columns(core)) {
      partner.columns.add(
          partition.contains(column)
              ? column
              : partner.over(function, column, Plans.nullable(core, column.getType())));
    }
    return partner;
  }

  private static boolean isStep(RexNode expression) {
    return (expression.isA(SqlKind.PLUS) || expression.isA(SqlKind.MINUS))
        && SqlTypeUtil.isIntType(expression.getType())
        && Exprs.isValue(Exprs.parts(expression).get(1));
  }

  private static RexNode withoutStep(RexNode expression) {
    return isStep(expression) ? Exprs.parts(expression).get(0) : expression;
  }

  private static double step(RexNode expression) {
    return isStep(expression)
        ? Exprs.number(Exprs.parts(expression).get(1)) * (expression.isA(SqlKind.PLUS) ? 1 : -1)
        : 0;
  }
}
