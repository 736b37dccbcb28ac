package dev.propolis.rules;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.JoinBlock;
import dev.propolis.plan.Joins;
import dev.propolis.plan.Plans;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * Fuses aggregates that are joined on all of their keys, or that have none.
 *
 * <p>Such a join pairs each group only with the same group of the other aggregate, which is one row
 * of the fused aggregate. The join's conditions are kept, so NULL keys still match nothing.
 */
final class FuseJoinInputs {
  private final FuseAggregates fusion;
  private final JoinBlock block;
  private final Map<Integer, Integer> equalColumns = new HashMap<>();
  private final Map<Slice, Integer> inputOfSlice = new LinkedHashMap<>();

  private FuseJoinInputs(FuseAggregates fusion, RelNode node) {
    this.fusion = fusion;
    this.block = new JoinBlock(node, input -> !leadsToAggregate(input));
  }

  static Optional<RelNode> apply(FuseAggregates fusion, RelNode node) {
    return Optional.of(node)
        .filter(JoinBlock::isTransparent)
        .map(joins -> Branches.narrow(joins, fusion.slicing::isPinned))
        .flatMap(joins -> new FuseJoinInputs(fusion, joins).fuse(joins));
  }

  private boolean leadsToAggregate(RelNode node) {
    if (fusion.slicing.isPinned(node)) {
      return false;
    }
    return node instanceof Aggregate
        || (JoinBlock.isTransparent(node)
            && node.getInputs().stream().anyMatch(this::leadsToAggregate));
  }

  private Optional<RelNode> fuse(RelNode node) {
    if (block.inputs().size() < 2) {
      return Optional.empty();
    }
    for (int i = 0; i < block.inputs().size(); i++) {
      int input = i;
      Optional.of(block.inputs().get(i))
          .filter(this::leadsToAggregate)
          .flatMap(fusion.slicing::slice)
          .ifPresent(slice -> inputOfSlice.put(slice, input));
    }
    block.conjuncts().forEach(this::readEquality);
    List<List<Slice>> groups = fusion.group(inputOfSlice.keySet(), this::joinedKeys);
    return groups.isEmpty() ? Optional.empty() : Optional.of(rebuild(node, groups));
  }

  private void readEquality(RexNode conjunct) {
    List<RexNode> operands = Exprs.parts(conjunct);
    if (!conjunct.isA(SqlKind.EQUALS)
        || !operands.stream().allMatch(operand -> Exprs.hasPlainEquality(operand.getType()))) {
      return;
    }
    int left = Exprs.column(operands.get(0));
    int right = Exprs.column(operands.get(1));
    if (!SqlTypeUtil.inSameFamily(operands.get(0).getType(), operands.get(1).getType())) {
      return;
    }
    if (left >= 0 && right >= 0) {
      if (operands.get(0).getType().getSqlTypeName() == operands.get(1).getType().getSqlTypeName()
          && representative(left) != representative(right)) {
        equalColumns.put(representative(left), representative(right));
      }
    } else if (Math.max(left, right) >= 0
        && Exprs.columns(operands.get(left >= 0 ? 1 : 0)).isEmpty()) {
      int column = Math.max(left, right);
      inputOfSlice.forEach((slice, input) -> {
        int key = column - block.offset(input);
        if (key >= 0 && key < slice.keys.size()) {
          slice.pin(key, conjunct);
        }
      });
    }
  }

  private int representative(int column) {
    return equalColumns.containsKey(column) ? representative(equalColumns.get(column)) : column;
  }

  /** For each free key, the set of equal columns that it belongs to. */
  private Object joinedKeys(Slice slice) {
    Set<List<Object>> classes = new HashSet<>();
    for (int key = 0; key < slice.keys.size(); key++) {
      if (!slice.pinnedKeys.contains(key) && !followsFromJoinedKey(slice, key)) {
        classes.add(
            Arrays.asList(
                slice.keys.get(key), representative(block.offset(inputOfSlice.get(slice)) + key)));
      }
    }
    return classes;
  }

  /**
   * A key that is not joined may be fixed by one that is, as a customer's name is by a unique id.
   */
  private boolean followsFromJoinedKey(Slice slice, int key) {
    return !isJoined(slice, key)
        && IntStream.range(0, slice.keys.size())
            .anyMatch(other ->
                !slice.pinnedKeys.contains(other)
                    && isJoined(slice, other)
                    && slice.determines(other, key));
  }

  private boolean isJoined(Slice slice, int key) {
    int column = block.offset(inputOfSlice.get(slice)) + key;
    return equalColumns.containsKey(column) || equalColumns.containsValue(column);
  }

  private RelNode rebuild(RelNode node, List<List<Slice>> groups) {
    Map<Integer, List<Slice>> groupOfInput = new HashMap<>();
    groups.forEach(
        group -> group.forEach(slice -> groupOfInput.put(inputOfSlice.get(slice), group)));
    List<RelNode> inputs = new ArrayList<>();
    Map<Integer, List<RexNode>> columnsOfInput = new TreeMap<>();
    List<RexNode> conjuncts = new ArrayList<>();
    int width = 0;
    for (int i = 0; i < block.inputs().size(); i++) {
      if (columnsOfInput.containsKey(i)) {
        continue;
      }
      if (groupOfInput.containsKey(i)) {
        FusedSlices fused = fusion.fuse(groupOfInput.get(i));
        inputs.add(fused.node());
        for (Slice slice : groupOfInput.get(i)) {
          columnsOfInput.put(inputOfSlice.get(slice), Exprs.shift(fused.outputs(slice), width));
          conjuncts.addAll(Exprs.shift(fused.presence(slice), width));
        }
      } else {
        inputs.add(block.inputs().get(i));
        columnsOfInput.put(i, Exprs.shift(Plans.columns(Util.last(inputs)), width));
      }
      width += Plans.width(Util.last(inputs));
    }
    List<RexNode> row = columnsOfInput.values().stream().flatMap(List::stream).collect(toList());
    conjuncts.addAll(Exprs.substitute(block.conjuncts(), row::get));
    return Plans.projectLike(
        node,
        Plans.filter(Joins.crossJoin(inputs), conjuncts),
        Exprs.substitute(block.outputs(), row::get));
  }
}
