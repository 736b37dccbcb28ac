package dev.propolis.share;

import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;

/** A statement as logical plans: its producers, in an order in which they can run, and the rest. */
public final class Program {
  private final List<Producer> producers;
  private final RelNode main;

  public Program(RelNode main) {
    this(Collections.emptyList(), main);
  }

  private Program(List<Producer> producers, RelNode main) {
    this.producers = producers;
    this.main = main;
  }

  public List<Producer> producers() {
    return producers;
  }

  public RelNode main() {
    return main;
  }

  List<RelNode> plans() {
    List<RelNode> plans =
        producers.stream().map(Producer::plan).collect(Collectors.toCollection(ArrayList::new));
    plans.add(main);
    return plans;
  }

  /** Applies {@link Plans#replace} to every plan. */
  Program replace(UnaryOperator<RelNode> replacement) {
    List<Producer> changed = new ArrayList<>();
    for (Producer producer : producers) {
      RelNode rows = Plans.replace(producer.rows(), replacement);
      changed.add(rows.equals(producer.rows()) ? producer : new Producer(producer.table(), rows));
    }
    return new Program(changed, Plans.replace(main, replacement));
  }

  /** Adds producers that read none of the present ones. */
  Program after(List<Producer> first) {
    List<Producer> all = new ArrayList<>(first);
    all.addAll(producers);
    return new Program(all, main);
  }

  /** Computes a table's rows in each of its readers after all. */
  Program dissolve(Producer producer) {
    List<Producer> rest = new ArrayList<>(producers);
    rest.remove(producer);
    Optional<TemporaryTable> table = Optional.of(producer.table());
    return new Program(rest, main)
        .replace(node -> TemporaryTable.scannedBy(node).equals(table) ? producer.rows() : null);
  }
}
