package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.control.Rule;
import dev.propolis.cost.Estimator;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Functions;
import dev.propolis.plan.JoinBlock;
import dev.propolis.plan.Plans;
import dev.propolis.plan.SqlText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Drops the grouping keys that an aggregate above only rolls up again.
 *
 * <pre>
 * Before                            After
 * Aggregate(a, SUM(s))              Aggregate(a, SUM(s))
 *   Aggregate((a, b), s = SUM(x))     Aggregate(a, s = SUM(x))
 *     input                             input
 * </pre>
 *
 * <p>The upper aggregate stays, so its types do. It must not be able to tell how many groups there
 * were, and nothing between the two may look at a partial result.
 */
final class CoarsenAggregate implements LocalRule {
  /**
   * A decimal sum has room for ten times this many of the largest values, and fewer groups hold
   * more rows.
   */
  private static final double MAX_DECIMAL_ROWS = 1e9;

  private final Estimator estimator;

  CoarsenAggregate(Estimator estimator) {
    this.estimator = estimator;
  }

  @Override
  public Rule rule() {
    return Rule.COARSEN_AGGREGATE;
  }

  @Override
  public String applied() {
    return "coarser";
  }

  @Override
  public boolean reportsRejections() {
    return false;
  }

  @Override
  public List<Proposal> propose(RelNode node) {
    if (!(node instanceof Aggregate)) {
      return Collections.emptyList();
    }
    Aggregate upper = (Aggregate) node;
    JoinBlock between = new JoinBlock(upper.getInput(), Join.class::isInstance);
    RelNode below = between.inputs().get(0);
    if (!(below instanceof Aggregate) || !Aggregate.isSimple((Aggregate) below)) {
      return Collections.emptyList();
    }
    Aggregate lower = (Aggregate) below;
    List<RexNode> read = new ArrayList<>(between.conjuncts());
    upper.getGroupSet().forEach(key -> read.add(between.outputs().get(key)));
    for (AggregateCall call : upper.getAggCallList()) {
      List<RexNode> arguments =
          call.getArgList().stream().map(between.outputs()::get).collect(toList());
      if (!TwoLevels.namesTheSet(call) && !rollsUp(call, arguments, lower)) {
        if (!Functions.ignoresDuplicates(call)) {
          return Collections.emptyList();
        }
        read.addAll(arguments);
      }
    }
    ImmutableBitSet kept = Exprs.columns(read);
    // Without a key, the lower aggregate would make a row of an empty input.
    if (kept.isEmpty()
        || kept.length() > lower.getGroupCount()
        || kept.cardinality() == lower.getGroupCount()) {
      return Collections.emptyList();
    }
    return Collections.singletonList(
        new Proposal(
            Plans.withInput(upper, 0, over(upper.getInput(), between, lower, kept)),
            "aggregate of an aggregate over " + SqlText.tables(node),
            "The lower one needs only "
                + kept.cardinality()
                + " of its "
                + lower.getGroupCount()
                + " keys."));
  }

  private boolean rollsUp(AggregateCall call, List<RexNode> arguments, Aggregate lower) {
    int position =
        arguments.size() == 1 ? Exprs.column(arguments.get(0)) - lower.getGroupCount() : -1;
    if (position < 0 || call.isDistinct() || lower.getAggCallList().get(position).isDistinct()) {
      return false;
    }
    SqlKind kind = call.getAggregation().getKind();
    SqlKind partial = lower.getAggCallList().get(position).getAggregation().getKind();
    if (kind == SqlKind.SUM && partial == SqlKind.SUM && SqlTypeUtil.isDecimal(call.getType())) {
      return TwoLevels.hasRoomToSum(lower, lower.getAggCallList().get(position))
          && estimator.of(lower.getInput()).rows() <= MAX_DECIMAL_ROWS;
    }
    return kind == SqlKind.SUM
        ? partial == SqlKind.SUM || partial == SqlKind.COUNT
        : kind == partial && (kind == SqlKind.MIN || kind == SqlKind.MAX);
  }

  /** The upper aggregate's input, over a lower one with fewer keys. */
  private static RelNode over(
      RelNode input, JoinBlock between, Aggregate lower, ImmutableBitSet kept) {
    ImmutableBitSet keys =
        ImmutableBitSet.of(kept.asList().stream().map(lower.getGroupSet()::nth).collect(toList()));
    RelNode coarser =
        lower.copy(lower.getTraitSet(), lower.getInput(), keys, null, lower.getAggCallList());
    Iterator<RexNode> next = Plans.columns(coarser).iterator();
    List<RexNode> row = new ArrayList<>();
    for (RexNode column : Plans.columns(lower)) {
      boolean dropped = row.size() < lower.getGroupCount() && !kept.get(row.size());
      row.add(dropped ? Plans.unread(lower, column.getType()) : next.next());
    }
    return Plans.projectLike(
        input,
        Plans.filter(coarser, Exprs.substitute(between.conjuncts(), row::get)),
        Exprs.substitute(between.outputs(), row::get));
  }
}
