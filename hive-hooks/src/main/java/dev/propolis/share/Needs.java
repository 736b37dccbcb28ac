package dev.propolis.share;

import static java.util.stream.Collectors.toList;

import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.hadoop.hive.ql.optimizer.calcite.HiveCalciteUtil;
import org.apache.hadoop.hive.ql.optimizer.calcite.reloperators.HiveTableScan;

/**
 * Learns what consumers need by putting placeholders where the candidates were and letting Hive
 * push down.
 */
final class Needs {
  private final Planning planning;
  private final Map<Candidate, List<Consumer>> consumers = new HashMap<>();
  private final Map<TemporaryTable, Consumer> byPlaceholder = new HashMap<>();
  private final IdentityHashMap<RelNode, Consumer> byStandIn = new IdentityHashMap<>();
  private final Program outline;

  /** None of the candidates may contain another. */
  Needs(Planning planning, Program program, List<Candidate> candidates) {
    this.planning = planning;
    Map<Integer, Candidate> byShape = new HashMap<>();
    for (Candidate candidate : candidates) {
      byShape.put(planning.shapes().of(candidate.node()), candidate);
      consumers.put(candidate, new ArrayList<>());
    }
    outline = program.replace(node -> standIn(byShape.get(planning.shapes().of(node)), node));
    for (RelNode plan : outline.plans()) {
      if (Plans.nodes(plan).stream().anyMatch(byStandIn::containsKey)) {
        read(planning.hive().pushDown(plan));
      }
    }
  }

  /** The consumers that Hive does not optimize away. */
  List<Consumer> of(Candidate candidate) {
    return consumers.get(candidate).stream()
        .filter(consumer -> !consumer.filters().isEmpty())
        .collect(toList());
  }

  /** The program in which these covers are stored and all other consumers stay inline. */
  Program share(List<Cover> covers) {
    Map<Consumer, Cover> sources = new HashMap<>();
    covers.forEach(cover -> cover.consumers().forEach(consumer -> sources.put(consumer, cover)));
    return outline
        .replace(node -> {
          Consumer consumer = byStandIn.get(node);
          Cover cover = sources.get(consumer);
          if (cover != null) {
            return cover.candidate().readFrom(planning.hive().scan(cover.producer().table()));
          }
          return consumer == null ? null : consumer.original();
        })
        .after(covers.stream().map(Cover::producer).collect(toList()));
  }

  private RelNode standIn(Candidate candidate, RelNode node) {
    if (candidate == null) {
      return null;
    }
    Consumer consumer = new Consumer(consumers.get(candidate).size() + 1, node);
    TemporaryTable placeholder =
        TemporaryTable.placeholder("consumer" + byPlaceholder.size(), node);
    RelNode standIn = candidate.readFrom(planning.hive().scan(placeholder));
    consumers.get(candidate).add(consumer);
    byPlaceholder.put(placeholder, consumer);
    byStandIn.put(standIn, consumer);
    return standIn;
  }

  private void read(RelNode pushed) {
    noteScan(pushed, Collections.emptyList());
    Map<Integer, Long> counts = planning.shapes().count(Collections.singleton(pushed));
    for (RelNode node : Plans.nodes(pushed)) {
      List<RexNode> conjuncts =
          node instanceof Filter
              ? RelOptUtil.conjunctions(((Filter) node).getCondition())
              : Collections.emptyList();
      node.getInputs().forEach(input -> noteScan(input, conjuncts));
      if (HiveCalciteUtil.pureLimitRelNode(node)) {
        noteLimit((Sort) node, counts);
      }
    }
  }

  private void noteScan(RelNode node, List<RexNode> conjuncts) {
    consumerAt(node)
        .ifPresent(consumer ->
            consumer.reads(((HiveTableScan) node).getNeededColIndxsFrmReloptHT(), conjuncts));
  }

  private void noteLimit(Sort limit, Map<Integer, Long> counts) {
    RelNode below = limit.getInput();
    while (below instanceof Project && !RexOver.containsOver(Plans.expressions(below), null)) {
      below = below.getInput(0);
    }
    if (limit.fetch != null && counts.get(planning.shapes().of(below)) == 1) {
      double rows =
          Exprs.number(limit.fetch) + (limit.offset == null ? 0 : Exprs.number(limit.offset));
      consumerAt(below).ifPresent(consumer -> consumer.readsAtMost(rows));
    }
  }

  private Optional<Consumer> consumerAt(RelNode node) {
    return TemporaryTable.scannedBy(node).map(byPlaceholder::get);
  }
}
