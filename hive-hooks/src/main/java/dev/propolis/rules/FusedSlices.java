package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Plans;
import dev.propolis.share.CoveringFilter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/**
 * One aggregate that computes several slices of the same core, each from the rows that pass its own
 * filter. It has the keys of them all.
 */
final class FusedSlices {
  private final RelNode core;
  private final List<RexNode> keys;
  private final List<RexNode> columns;
  private final List<AggregateCall> calls = new ArrayList<>();
  private final Map<Slice, List<Integer>> positions = new HashMap<>();
  private final Map<Slice, Integer> rowCounts = new HashMap<>();
  private final Map<Slice, List<RexNode>> keyTests = new HashMap<>();
  private final RelNode node;

  FusedSlices(List<Slice> slices) {
    core = Joins.crossJoin(slices.get(0).core);
    keys = slices.stream().flatMap(slice -> slice.freeKeys().stream()).distinct().collect(toList());
    columns = new ArrayList<>(keys);
    List<List<RexNode>> filters = slices.stream().map(slice -> slice.conjuncts).collect(toList());
    List<RexNode> common = CoveringFilter.common(filters);
    for (Slice slice : slices) {
      List<RexNode> own = new ArrayList<>(slice.conjuncts);
      own.removeAll(common);
      keyTests.put(slice, own.stream().filter(this::readsOnlyKeys).collect(toList()));
      own.removeAll(keyTests.get(slice));
      add(slice, RexUtil.composeConjunction(Plans.rex(core), own));
    }
    RelNode rows = Plans.filter(core, CoveringFilter.of(core, filters));
    node =
        Plans.aggregate(
            columns.isEmpty() ? rows : Plans.project(rows, columns), keys.size(), calls);
  }

  RelNode node() {
    return node;
  }

  /** Whether its groups are the slice's own, and no finer. */
  boolean isGroupedLike(Slice slice) {
    return slice.keys.containsAll(keys);
  }

  /** The columns of the fused aggregate that are the slice's own, in its order. */
  List<RexNode> outputs(Slice slice) {
    return Plans.columns(node, positions.get(slice));
  }

  /** The test for the groups that the slice would have made by itself. */
  List<RexNode> presence(Slice slice) {
    List<RexNode> tests =
        new ArrayList<>(
            Exprs.substitute(
                keyTests.get(slice),
                column -> Plans.column(node, keys.indexOf(Plans.column(core, column)))));
    if (rowCounts.containsKey(slice)) {
      tests.add(Plans.isPositive(node, Plans.column(node, rowCounts.get(slice))));
    }
    return tests;
  }

  /** Such a test keeps or drops whole groups, so it can run once a group. */
  private boolean readsOnlyKeys(RexNode test) {
    List<RexNode> read = Plans.columns(core, Exprs.columns(test));
    return !read.isEmpty()
        && keys.containsAll(read)
        && read.stream().allMatch(column -> Exprs.hasPlainEquality(column.getType()));
  }

  private void add(Slice slice, RexNode mask) {
    List<Integer> own = new ArrayList<>();
    for (int i = 0; i < slice.keys.size(); i++) {
      RexNode key = slice.keys.get(i);
      RelDataType type = Plans.nullable(core, key.getType());
      own.add(
          slice.pinnedKeys.contains(i)
              ? position(Plans.call("max", masked(key, mask), type, type))
              : keys.indexOf(key));
    }
    for (AggregateCall call : slice.calls) {
      List<Integer> arguments =
          slice.arguments(call).stream().map(argument -> masked(argument, mask)).collect(toList());
      boolean countsMaskedRows = arguments.isEmpty() && !mask.isAlwaysTrue();
      own.add(
          countsMaskedRows
              ? countRows(mask)
              : position(call.copy(arguments, -1, RelCollations.EMPTY).rename(null)));
    }
    positions.put(slice, own);
    if (slice.grouped && (!mask.isAlwaysTrue() || keys.isEmpty())) {
      rowCounts.put(slice, countRows(mask));
    }
  }

  private int countRows(RexNode mask) {
    RexNode one = Plans.rex(core).makeExactLiteral(BigDecimal.ONE);
    return position(Plans.call("count", masked(one, mask), one.getType(), Plans.bigint(core)));
  }

  /**
   * Hive drops an aggregate's FILTER clause when it converts a plan, so the filter becomes a CASE.
   */
  private int masked(RexNode value, RexNode mask) {
    return Exprs.intern(columns, Plans.onlyIf(core, mask, value));
  }

  private int position(AggregateCall call) {
    if (!calls.contains(call)) {
      calls.add(call);
    }
    return keys.size() + calls.indexOf(call);
  }
}
