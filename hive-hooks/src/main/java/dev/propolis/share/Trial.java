package dev.propolis.share;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.propolis.cost.Cost;
import dev.propolis.report.Decision;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * Costs inline, reuse and hybrid for a batch of candidates, each as a whole statement, and picks
 * one.
 */
final class Trial {
  static final String READS_MORE_PARTITIONS = "Sharing would read partitions that Hive prunes.";

  private static final String CHANGES_A_TYPE =
      "Hive folds a constant into it, which changes the type of a result column.";

  /** A group's own table must be this much cheaper than the common one to be worth planning for. */
  private static final double NARROWER = 0.85;

  /** A hybrid repeats work that reuse would not, for a gain that rests on each group's estimate. */
  private static final double HYBRID_SHARE = 0.9;

  private final Planning planning;
  private final Stages stages;
  private final Needs needs;
  private final Cost inline;
  private final Optional<String> mandate;
  private final BiFunction<Candidate, Set<String>, String> tableNames;
  private final Map<Candidate, String> obstacles = new HashMap<>();
  private final Map<String, Option> options = new LinkedHashMap<>();
  private Option chosen;

  /** With a {@code mandate}, which is the reason to record, reuse is chosen whatever it costs. */
  Trial(
      Planning planning,
      Stages stages,
      Needs needs,
      Cost inline,
      Optional<String> mandate,
      BiFunction<Candidate, Set<String>, String> tableNames) {
    this.planning = planning;
    this.stages = stages;
    this.needs = needs;
    this.inline = inline;
    this.mandate = mandate;
    this.tableNames = tableNames;
  }

  void run(List<Candidate> batch) {
    List<Cover> covers = new ArrayList<>();
    for (Candidate candidate : batch) {
      List<Consumer> consumers = needs.of(candidate);
      if (consumers.size() < 2) {
        obstacles.put(candidate, "Hive removes all but one of its references.");
        continue;
      }
      Cover cover = cover(candidate, consumers, covers);
      cover.obstacle().ifPresent(obstacle -> obstacles.put(candidate, obstacle));
      if (!cover.obstacle().isPresent()) {
        covers.add(cover);
      }
    }
    consider("reuse", covers);
    if (batch.size() == 1 && !mandate.isPresent()) {
      considerHybrids(
          batch.get(0),
          covers.stream().mapToDouble(this::seconds).findAny().orElse(Double.POSITIVE_INFINITY));
    }
    for (Option option : options.values()) {
      if (mandate.isPresent()
          || (chosen == null
              ? beatsInline(option)
              : Planning.wins(option.cost, chosen.cost, HYBRID_SHARE))) {
        chosen = option;
      }
    }
  }

  /**
   * The margin is for the risk of leaving Hive's plan. Where other rules leave it anyway, the first
   * tables need only be cheaper than those alone.
   */
  private boolean beatsInline(Option option) {
    boolean first = option.program.producers().size() == option.covers.size();
    return Planning.wins(option.cost, inline)
        || (first
            && option.cost.seconds() < inline.seconds()
            && Planning.wins(option.cost, Cost.ofSeconds(planning.hiveSeconds())));
  }

  private void considerHybrids(Candidate candidate, double reuseSeconds) {
    for (List<List<Consumer>> groups : Groupings.of(needs.of(candidate))) {
      List<Cover> covers = new ArrayList<>();
      for (List<Consumer> group : groups) {
        Cover cover = cover(candidate, group, covers);
        if (!cover.obstacle().isPresent() && seconds(cover) < NARROWER * reuseSeconds) {
          covers.add(cover);
        }
      }
      consider("hybrid", covers);
    }
  }

  private void consider(String name, List<Cover> covers) {
    if (covers.isEmpty()) {
      return;
    }
    Program program = needs.share(covers);
    Optional<Cost> cost = stages.cost(program);
    if (cost.isPresent()) {
      options.merge(
          name,
          new Option(name, covers, program, cost.get()),
          (a, b) -> a.cost.seconds() <= b.cost.seconds() ? a : b);
    } else {
      String obstacle =
          stages
                  .of(program.main())
                  .filter(main -> !planning.types().same(main.plan(), planning.hivePlan()))
                  .isPresent()
              ? CHANGES_A_TYPE
              : READS_MORE_PARTITIONS;
      covers.forEach(cover -> obstacles.put(cover.candidate(), obstacle));
    }
  }

  private Cover cover(Candidate candidate, List<Consumer> consumers, List<Cover> siblings) {
    Set<String> taken =
        siblings.stream().map(cover -> cover.producer().table().name()).collect(toSet());
    return new Cover(planning, stages, candidate, consumers, tableNames.apply(candidate, taken));
  }

  private double seconds(Cover cover) {
    return stages.cost(cover.producer()).map(Cost::seconds).orElse(Double.POSITIVE_INFINITY);
  }

  Optional<Program> chosenProgram() {
    return Optional.ofNullable(chosen).map(option -> option.program);
  }

  List<Cover> chosenCovers(Candidate candidate) {
    return chosen == null ? Collections.emptyList() : chosen.coversOf(candidate);
  }

  /** Whether some legal alternative to inlining was found. */
  boolean hadChoice(Candidate candidate) {
    return options.values().stream().anyMatch(option -> !option.coversOf(candidate).isEmpty());
  }

  void explain(Candidate candidate, Decision decision) {
    if (!hadChoice(candidate)) {
      decision.choose("inline", obstacles.get(candidate));
      return;
    }
    decision.alternative(inline.named("inline"));
    options.values().forEach(option -> decision.alternative(option.cost.named(option.name)));
    int references = needs.of(candidate).size();
    List<Cover> covers = chosenCovers(candidate);
    if (covers.isEmpty()) {
      decision.choose(
          "inline", "Storing it for its " + references + " consumers would not save 5%.");
    } else if (mandate.isPresent()) {
      decision.choose(chosen.name, mandate.get());
    } else {
      int sharing = covers.stream().mapToInt(cover -> cover.consumers().size()).sum();
      long percent = Math.round(100 * (1 - chosen.cost.seconds() / inline.seconds()));
      decision.choose(
          chosen.name,
          "Storing it for "
              + sharing
              + " of its "
              + references
              + " consumers saves about "
              + percent
              + "%.");
    }
    covers.forEach(cover -> decision.detail(cover.describe(planning.costs().estimator())));
  }

  private static final class Option {
    final String name;
    final List<Cover> covers;
    final Program program;
    final Cost cost;

    Option(String name, List<Cover> covers, Program program, Cost cost) {
      this.name = name;
      this.covers = covers;
      this.program = program;
      this.cost = cost;
    }

    List<Cover> coversOf(Candidate candidate) {
      return covers.stream().filter(cover -> cover.candidate().equals(candidate)).collect(toList());
    }
  }
}
