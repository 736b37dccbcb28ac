package dev.propolis.rules;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.JoinBlock;
import dev.propolis.plan.Plans;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.apache.hadoop.hive.ql.optimizer.calcite.CalciteSemanticException;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableFunctionScan;
import org.apache.hadoop.hive.ql.optimizer.calcite.translator.SqlFunctionConverter;

/**
 * Fuses the branches of a UNION ALL that aggregate one core by the same keys.
 *
 * <p>{@code stack} copies each fused row once for each branch. A copy is kept if its branch has
 * that group and its HAVING passes, and then takes that branch's select list.
 */
final class FuseUnionBranches {
  /** The call of {@code stack} names every fused column once for each branch. */
  private static final int MAX_BRANCHES = 24;

  private final FuseAggregates fusion;
  private final List<RelNode> branches = new ArrayList<>();
  private final Map<Slice, JoinBlock> selects = new LinkedHashMap<>();
  private final Map<Slice, Integer> branchOfSlice = new HashMap<>();

  private FuseUnionBranches(FuseAggregates fusion) {
    this.fusion = fusion;
  }

  static Optional<RelNode> apply(FuseAggregates fusion, RelNode union) {
    boolean scalarColumns =
        union.getRowType().getFieldList().stream()
            .allMatch(field -> Exprs.isScalar(field.getType()));
    return scalarColumns ? new FuseUnionBranches(fusion).fuse(union) : Optional.empty();
  }

  private Optional<RelNode> fuse(RelNode union) {
    union
        .getInputs()
        .forEach(input -> branches.addAll(Branches.of(input, fusion.slicing::isRepeated)));
    for (int i = 0; i < branches.size(); i++) {
      JoinBlock select =
          new JoinBlock(
              branches.get(i), node -> node instanceof Join || fusion.slicing.isPinned(node));
      Optional<Slice> slice =
          fusion.slicing.isPinned(select.inputs().get(0))
              ? Optional.empty()
              : fusion.slicing.slice(select.inputs().get(0));
      if (slice.isPresent()) {
        selects.put(slice.get(), select);
        branchOfSlice.put(slice.get(), i);
      }
    }
    List<List<Slice>> groups =
        fusion.group(selects.keySet(), slice -> branchOfSlice.get(slice) / MAX_BRANCHES);
    if (groups.isEmpty()) {
      return Optional.empty();
    }
    for (List<Slice> group : groups) {
      group.forEach(slice -> branches.set(branchOfSlice.get(slice), null));
      branches.set(branchOfSlice.get(group.get(0)), unpivot(union, group));
    }
    branches.removeIf(Objects::isNull);
    return Optional.of(
        branches.size() == 1 ? branches.get(0) : union.copy(union.getTraitSet(), branches));
  }

  private RelNode unpivot(RelNode union, List<Slice> group) {
    FusedSlices fused = fusion.fuse(group);
    RelNode copies = copies(fused.node(), group.size());
    RexBuilder rex = Plans.rex(union);
    List<RexNode> isBranch = new ArrayList<>();
    List<RexNode> kept = new ArrayList<>();
    List<List<RexNode>> values = new ArrayList<>();
    IntFunction<RexNode> copied = column -> Plans.column(copies, column);
    for (Slice slice : group) {
      RexNode number = rex.makeExactLiteral(BigDecimal.valueOf(isBranch.size()));
      isBranch.add(
          rex.makeCall(
              SqlStdOperatorTable.EQUALS, copied.apply(Plans.width(fused.node())), number));
      List<RexNode> own = Exprs.substitute(fused.outputs(slice), copied);
      List<RexNode> tests = new ArrayList<>(Util.last(isBranch, 1));
      tests.addAll(Exprs.substitute(fused.presence(slice), copied));
      tests.addAll(Exprs.substitute(selects.get(slice).conjuncts(), own::get));
      kept.add(RexUtil.composeConjunction(rex, tests));
      values.add(Exprs.substitute(selects.get(slice).outputs(), own::get));
    }
    List<RexNode> outputs = new ArrayList<>();
    for (RelDataTypeField field : union.getRowType().getFieldList()) {
      List<RexNode> operands = new ArrayList<>();
      for (int branch = 0; branch < group.size(); branch++) {
        if (branch < group.size() - 1) {
          operands.add(isBranch.get(branch));
        }
        operands.add(values.get(branch).get(field.getIndex()));
      }
      outputs.add(rex.makeCall(field.getType(), SqlStdOperatorTable.CASE, operands));
    }
    return Plans.projectLike(
        union,
        Plans.filter(copies, Collections.singleton(RexUtil.composeDisjunction(rex, kept))),
        outputs);
  }

  /** Each row {@code count} times, with the number of the copy as a last column. */
  private static RelNode copies(RelNode input, int count) {
    RexBuilder rex = Plans.rex(input);
    RelNode named = Plans.project(input, Plans.columns(input));
    List<RexNode> operands = new ArrayList<>();
    operands.add(rex.makeExactLiteral(BigDecimal.valueOf(count)));
    for (int copy = 0; copy < count; copy++) {
      operands.addAll(Plans.columns(named));
      operands.add(rex.makeExactLiteral(BigDecimal.valueOf(copy)));
    }
    RelDataTypeFactory.Builder columns = input.getCluster().getTypeFactory().builder();
    for (int i = 0; i <= Plans.width(named); i++) {
      columns.add("col" + i, operands.get(1 + i).getType());
    }
    RelDataType type = columns.build();
    try {
      SqlOperator stack =
          SqlFunctionConverter.getCalciteFn("stack", RexUtil.types(operands), type, false, false);
      return HiveTableFunctionScan.create(
          input.getCluster(),
          input.getTraitSet(),
          Collections.singletonList(named),
          rex.makeCall(type, stack, operands),
          null,
          type,
          null);
    } catch (CalciteSemanticException e) {
      throw new IllegalStateException(e);
    }
  }
}
