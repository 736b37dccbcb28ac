package dev.propolis.share;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.propolis.cost.Estimate;
import dev.propolis.cost.Estimator;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Origins;
import dev.propolis.plan.Plans;
import dev.propolis.plan.SqlText;
import dev.propolis.plan.TemporaryTable;
import dev.propolis.report.ExplainText;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveSortLimit;

/**
 * The least part of a candidate from which some consumers can all be served: the union of their
 * columns, and the OR of their filters or the largest of their limits. Each keeps its own filter.
 */
final class Cover {
  private final Candidate candidate;
  private final List<Consumer> consumers;
  private final ImmutableBitSet columns;
  private final List<RexNode> conjuncts;
  private final double limit;
  private Producer producer;
  private String obstacle;

  Cover(
      Planning planning,
      Stages stages,
      Candidate candidate,
      List<Consumer> consumers,
      String tableName) {
    this.candidate = candidate;
    this.consumers = consumers;
    RelNode core = candidate.node();
    columns = ImmutableBitSet.union(consumers.stream().map(Consumer::columns).collect(toList()));
    conjuncts =
        CoveringFilter.of(
            core, consumers.stream().flatMap(c -> c.filters().stream()).collect(toList()));
    limit = consumers.stream().mapToDouble(Consumer::limit).max().orElse(Double.POSITIVE_INFINITY);
    if (storesUntypedNull()) {
      obstacle = "One of its columns has no type but NULL, which a table cannot hold.";
    } else if (exposesFailure()) {
      obstacle =
          "It calls a function that could fail, and would call it on rows that its consumers filter"
              + " out.";
    } else {
      plan(planning, stages, tableName);
    }
  }

  private void plan(Planning planning, Stages stages, String tableName) {
    RelNode rows = Plans.filter(candidate.node(), conjuncts);
    if (limit <= Integer.MAX_VALUE) {
      rows =
          HiveSortLimit.create(
              rows,
              RelCollations.EMPTY,
              null,
              Plans.rex(rows).makeExactLiteral(BigDecimal.valueOf((int) limit)));
    }
    Optional<Stage> stage = stages.of(Producer.storedColumns(rows, columns));
    if (!stage.isPresent()) {
      obstacle = Trial.READS_MORE_PARTITIONS;
      return;
    }
    double bytes = planning.costs().estimator().of(stage.get().plan()).bytes();
    if (bytes > planning.settings().maxTableBytes()) {
      obstacle =
          "Its estimated "
              + ExplainText.abbreviate(bytes)
              + " bytes exceed propolis.cte.max.bytes.";
      return;
    }
    producer =
        new Producer(
            new TemporaryTable(
                tableName, rows, candidate.columnNames(), columns, stage.get().plan()),
            rows);
  }

  /** Why it cannot be stored, if it cannot. */
  Optional<String> obstacle() {
    return Optional.ofNullable(obstacle);
  }

  Candidate candidate() {
    return candidate;
  }

  List<Consumer> consumers() {
    return consumers;
  }

  Producer producer() {
    return producer;
  }

  String describe(Estimator estimator) {
    List<String> names = candidate.columnNames();
    Estimate contents = estimator.of(producer.table());
    StringBuilder text = new StringBuilder("Consumers ");
    text.append(
        consumers.stream()
            .map(consumer -> Integer.toString(consumer.number()))
            .collect(joining(", ")));
    text.append(" read ").append(producer.table().name());
    text.append(" (")
        .append(columns.asList().stream().map(names::get).collect(joining(", ")))
        .append(')');
    if (!conjuncts.isEmpty()) {
      text.append(" where ")
          .append(
              SqlText.of(
                  RexUtil.composeConjunction(Plans.rex(candidate.node()), conjuncts), names));
    }
    if (limit <= Integer.MAX_VALUE) {
      text.append(" limit ").append((int) limit);
    }
    return text.append(": about ")
        .append(ExplainText.abbreviate(contents.rows()))
        .append(" rows.")
        .toString();
  }

  private boolean storesUntypedNull() {
    return Plans.columns(candidate.node(), columns).stream()
        .anyMatch(column -> hasUntypedPart(column.getType()));
  }

  private static boolean hasUntypedPart(RelDataType type) {
    Stream<RelDataType> parts =
        type.isStruct()
            ? type.getFieldList().stream().map(RelDataTypeField::getType)
            : Stream.of(type.getComponentType(), type.getKeyType(), type.getValueType())
                .filter(Objects::nonNull);
    return type.getSqlTypeName() == SqlTypeName.NULL || parts.anyMatch(Cover::hasUntypedPart);
  }

  /**
   * Inlined, a function runs only on the rows and for the columns that a consumer asks for. The
   * cover is harmless if one consumer already asks for all of it, or if all ask for the same risky
   * columns and their filters sink together.
   */
  private boolean exposesFailure() {
    RelNode core = candidate.node();
    ImmutableBitSet risky =
        ImmutableBitSet.of(
            columns.asList().stream()
                .filter(c -> Origins.of(core, ImmutableBitSet.of(c)).mayFail())
                .collect(toList()));
    if (risky.isEmpty() && !Plans.anyExpression(core, Exprs::mayFail)) {
      return false;
    }
    Predicate<Consumer> readsRisky =
        consumer -> consumer.columns().contains(risky) && consumer.limit() >= limit;
    if (consumers.stream()
        .filter(readsRisky)
        .flatMap(c -> c.filters().stream())
        .anyMatch(conjuncts::containsAll)) {
      return false;
    }
    List<RexNode> tests =
        consumers.stream()
            .flatMap(c -> c.filters().stream())
            .flatMap(List::stream)
            .collect(toList());
    long places =
        tests.stream()
            .filter(t -> !conjuncts.contains(t))
            .map(t -> Origins.of(core, Exprs.columns(t)).places())
            .distinct()
            .count();
    return !(consumers.stream().allMatch(readsRisky) && Exprs.allMovable(tests) && places <= 1);
  }
}
