package dev.propolis.share;

import dev.propolis.cost.Cost;
import dev.propolis.plan.HivePlanner;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;

/**
 * Turns logical plans into stages, once for each shape, so that every alternative is costed as it
 * would run.
 */
public final class Stages {
  private final Planning planning;
  private final Function<RelNode, Stage> optimizer;
  private final Map<Integer, Optional<Stage>> byShape = new HashMap<>();
  private Set<String> hivePartitions;
  private Cost effort = Cost.ZERO;

  /** {@code optimizer} applies Hive's phases and the rules that work on their result. */
  public Stages(Planning planning, Function<RelNode, Stage> optimizer) {
    this.planning = planning;
    this.optimizer = optimizer;
  }

  /** Notes what a logical plan is already known to become. */
  public void put(RelNode logical, Stage stage) {
    byShape.put(planning.shapes().of(logical), Optional.of(stage));
  }

  /** Empty if the plan would read a partition that Hive's own plan does not. */
  public Optional<Stage> of(RelNode logical) {
    return byShape.computeIfAbsent(planning.shapes().of(logical), shape -> optimize(logical));
  }

  /**
   * The cost of a whole statement; empty if one of its stages cannot be had, or a result type would
   * change.
   */
  public Optional<Cost> cost(Program program) {
    Optional<Cost> total =
        of(program.main())
            .filter(main -> planning.types().same(main.plan(), planning.hivePlan()))
            .map(main -> main.cost().plus(planning.costs().stage()));
    for (Producer producer : program.producers()) {
      total = total.flatMap(sum -> cost(producer).map(sum::plus));
    }
    return total;
  }

  Optional<Cost> cost(Producer producer) {
    return of(producer.plan())
        .map(stage -> stage.cost().plus(planning.costs().store(stage.plan())));
  }

  /** The planning done so far. It is estimated, so that a busy server makes the same choices. */
  public Cost effort() {
    return effort;
  }

  private Optional<Stage> optimize(RelNode logical) {
    effort = effort.plus(planning.costs().trial(logical));
    if (hivePartitions == null) {
      hivePartitions = planning.hive().partitions(planning.hivePlan());
    }
    try {
      return Optional.of(optimizer.apply(logical))
          .filter(stage -> hivePartitions.containsAll(planning.hive().partitions(stage.plan())));
    } catch (HivePlanner.UnprunedScanException e) {
      return Optional.empty();
    }
  }
}
