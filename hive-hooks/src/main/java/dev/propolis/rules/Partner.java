package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlKind;
import org.apache.hive.com.google.common.collect.ImmutableList;

/**
 * The row that a join would find for each row of a result, as window functions over that result.
 */
final class Partner {
  final String effect;

  /** The partner's columns, over {@link #windows}. */
  final List<RexNode> columns = new ArrayList<>();

  /** Tests, beyond those of the join, that the partner exists. */
  final List<RexNode> presence = new ArrayList<>();

  private final RelNode input;
  private final List<RexNode> partition;
  private final List<RexNode> order;
  private final List<RexNode> projected;

  /**
   * {@code projected} holds the columns of {@code input}, and any windows that earlier partners
   * need.
   */
  Partner(
      RelNode input,
      List<RexNode> projected,
      List<RexNode> partition,
      Optional<RexNode> order,
      String effect) {
    this.input = input;
    // Hive writes a missing clause in these ways.
    this.partition =
        partition.isEmpty()
            ? Collections.singletonList(Plans.rex(input).makeExactLiteral(BigDecimal.ZERO))
            : partition;
    this.order = order.map(Collections::singletonList).orElse(this.partition);
    this.effect = effect;
    this.projected = new ArrayList<>(projected);
  }

  /** The column of {@link #windows} that holds a function of the whole partition. */
  RexNode over(String function, RexNode argument, RelDataType type) {
    RexNode window =
        Plans.rex(input)
            .makeOver(
                type,
                Plans.function(function, argument.getType(), type),
                Collections.singletonList(argument),
                partition,
                ImmutableList.copyOf(
                    order.stream()
                        .map(key ->
                            new RexFieldCollation(key, Collections.singleton(SqlKind.NULLS_FIRST)))
                        .collect(toList())),
                RexWindowBounds.UNBOUNDED_PRECEDING,
                RexWindowBounds.UNBOUNDED_FOLLOWING,
                true,
                true,
                false,
                false,
                false);
    return new RexInputRef(Exprs.intern(projected, window), type);
  }

  /** The input's columns, followed by the windows. */
  RelNode windows() {
    return Plans.project(input, projected);
  }
}
