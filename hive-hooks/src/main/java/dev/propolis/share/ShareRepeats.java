package dev.propolis.share;

import static java.util.Collections.emptySet;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.propolis.control.Policy;
import dev.propolis.control.Rule;
import dev.propolis.cost.Cost;
import dev.propolis.plan.HivePlanner;
import dev.propolis.plan.Plans;
import dev.propolis.plan.TemporaryTable;
import dev.propolis.report.Decision;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.commons.lang3.StringUtils;

/**
 * Computes a repeated sub-plan once, into a temporary table.
 *
 * <pre>
 * Before                After
 * Join                  t := Project(a, b, c)       Join
 *   Filter(p)                  Filter(p OR q)         Filter(p)
 *     C                          C                      Scan(t)
 *   Filter(q)                                         Filter(q)
 *     C                                                 Scan(t)
 * </pre>
 *
 * <p>The rows stay the same because C is deterministic, the table holds every row and column that a
 * consumer could see, and each consumer keeps its own filter. Outer candidates are decided first,
 * since storing one leaves a single copy of what it contains.
 */
public final class ShareRepeats {
  /**
   * Each trial plans the whole statement again, so many candidates are tried in this many batches.
   */
  private static final int TRIALS = 8;

  /** A large statement gets fewer trials, so that all together plan about this many nodes. */
  private static final int NODES_TO_PLAN = 4000;

  private final Planning planning;
  private final Stages stages;
  private final Screening screening;
  private final Map<Candidate, Decision> decisions = new LinkedHashMap<>();
  private final Map<TemporaryTable, Candidate> stored = new HashMap<>();

  /** Those that stay inline for their cost alone. */
  private final Set<Candidate> unprofitable = new HashSet<>();

  /** Those that are stored without a gain so far, for what the inner ones may add. */
  private final Set<Candidate> onCredit;

  private final double earlierEffort;
  private Program program;
  private Cost cost;
  private Map<Integer, Long> counts;

  /** Decides every candidate of a plan that {@code stages} can finish. */
  public static ShareRepeats decide(Planning planning, Stages stages, RelNode plan) {
    List<Candidate> candidates = Candidate.find(planning, plan);
    ShareRepeats best = new ShareRepeats(planning, stages, plan, candidates, emptySet());
    // A repeat around a CTE is tried first and may hide it, though the CTE alone might serve
    // better.
    if (best.stored.values().stream().anyMatch(best::hidesCte)) {
      List<Candidate> ctes = new ArrayList<>(candidates);
      ctes.removeIf(best::hidesCte);
      ShareRepeats named = new ShareRepeats(planning, stages, plan, ctes, emptySet());
      if (!Planning.wins(best.cost, named.cost)) {
        best = named;
        candidates = ctes;
      }
    }
    // What an outer candidate saves may have been lost beside the repeats of an inner one.
    Set<Candidate> outer = best.unprofitable.stream().filter(best::containsTable).collect(toSet());
    if (outer.isEmpty() || !best.mightPayToDecideAgain()) {
      return best;
    }
    ShareRepeats nested = new ShareRepeats(planning, stages, plan, candidates, outer);
    return Planning.wins(nested.cost, best.cost) ? nested : best;
  }

  public static boolean hasCandidates(Planning planning, RelNode plan) {
    return !Candidate.find(planning, plan).isEmpty();
  }

  private boolean hidesCte(Candidate candidate) {
    return candidate.names().isEmpty()
        && screening.policy(candidate) == Policy.BY_COST
        && Plans.nodes(candidate.node()).stream()
            .anyMatch(node -> !planning.labels().names(node).isEmpty());
  }

  /** A further table may halve the work that is not stored yet. The planning may be in vain. */
  private boolean mightPayToDecideAgain() {
    Cost rest = stages.of(program.main()).orElseThrow(IllegalStateException::new).cost();
    return Planning.wins(
        Planning.withOneCopy(cost, rest, 2).plus(Cost.ofSeconds(2 * effort())), cost);
  }

  private boolean containsTable(Candidate candidate) {
    Set<Integer> parts = Plans.nodes(candidate.node()).stream().map(this::shape).collect(toSet());
    return stored.values().stream().anyMatch(inner -> parts.contains(shape(inner.node())));
  }

  private ShareRepeats(
      Planning planning,
      Stages stages,
      RelNode plan,
      List<Candidate> candidates,
      Set<Candidate> onCredit) {
    this.onCredit = onCredit;
    this.planning = planning;
    this.stages = stages;
    this.screening =
        new Screening(planning, stages, stages.of(plan).orElseThrow(IllegalArgumentException::new));
    this.earlierEffort = stages.effort().seconds();
    adopt(new Program(plan));
    int trials = Math.max(1, Math.min(TRIALS, NODES_TO_PLAN / Plans.nodes(plan).size()));
    int batchSize = (candidates.size() + trials - 1) / trials;
    List<Candidate> batch = new ArrayList<>();
    Set<Integer> inBatch = new HashSet<>();
    for (Candidate candidate : candidates) {
      boolean forced = screening.policy(candidate) == Policy.ALWAYS;
      boolean mixed = !batch.isEmpty() && forced != isForced(batch);
      if (mixed
          || (!forced && batch.size() >= batchSize)
          || inBatch.contains(shape(candidate.node()))) {
        decide(batch);
        batch.clear();
        inBatch.clear();
      }
      if (passesScreening(candidate, batchSize)) {
        batch.add(candidate);
        Plans.nodes(candidate.node()).forEach(node -> inBatch.add(shape(node)));
      }
    }
    decide(batch);
    dissolveNeedlessTables();
  }

  public Program program() {
    return program;
  }

  public Cost cost() {
    return cost;
  }

  public List<Decision> decisions() {
    return new ArrayList<>(decisions.values());
  }

  private boolean passesScreening(Candidate candidate, int batchSize) {
    long references = counts.getOrDefault(shape(candidate.node()), 0L);
    if (references < 2) {
      return false;
    }
    Optional<String> obstacle = screening.obstacle(candidate, references);
    if (obstacle.isPresent()) {
      record(candidate).choose("inline", obstacle.get());
      return false;
    }
    if (screening.policy(candidate) == Policy.BY_COST && batchSize == 1 && hasTriedEnough()) {
      record(candidate)
          .choose("inline", Planning.SLOW_TO_PLAN)
          .overruledBy(overrule(candidate, false));
      return false;
    }
    Cost bestCase = screening.bestCase(candidate, references, cost, batchSize);
    boolean mightPay =
        batchSize == 1 ? Planning.wins(bestCase, cost) : bestCase.seconds() < cost.seconds();
    if (mightPay || screening.policy(candidate) == Policy.ALWAYS) {
      return true;
    }
    record(candidate)
        .choose("inline", "Too little work repeats to pay for a stage, even if storing were free.")
        .alternative(cost.named("inline"))
        .alternative(bestCase.named("reuse"))
        .overruledBy(overrule(candidate, false));
    return false;
  }

  /** Whether the trials so far were in vain, and one more would make the statement slow. */
  private boolean hasTriedEnough() {
    return stored.isEmpty()
        && effort() > 0
        && Planning.isSlow(effort() + planning.costs().trial(program.main()).seconds(), cost);
  }

  private double effort() {
    return stages.effort().seconds() - earlierEffort;
  }

  private void decide(List<Candidate> batch) {
    if (batch.isEmpty()) {
      return;
    }
    Needs needs;
    try {
      needs = new Needs(planning, program, batch);
    } catch (HivePlanner.UnprunedScanException e) {
      batch.forEach(candidate -> record(candidate).choose("inline", Trial.READS_MORE_PARTITIONS));
      return;
    }
    Trial trial = new Trial(planning, stages, needs, cost, mandate(batch), this::tableName);
    trial.run(batch);
    if (batch.size() == 1 && !trial.chosenProgram().isPresent() && trial.hadChoice(batch.get(0))) {
      unprofitable.addAll(batch);
    }
    for (Candidate candidate : batch) {
      List<Cover> covers = trial.chosenCovers(candidate);
      covers.forEach(cover -> stored.put(cover.producer().table(), candidate));
      Decision decision = covers.isEmpty() ? record(candidate) : recordAlways(candidate);
      trial.explain(candidate, decision);
      if (!isForced(batch) && trial.hadChoice(candidate)) {
        decision.overruledBy(overrule(candidate, !covers.isEmpty()));
      }
    }
    trial.chosenProgram().ifPresent(this::adopt);
  }

  /**
   * A table that was worth its stage may no longer be, once what it is computed from is stored too.
   */
  private void dissolveNeedlessTables() {
    List<TemporaryTable> tables =
        program.producers().stream().map(Producer::table).limit(TRIALS).collect(toList());
    for (TemporaryTable table : tables) {
      Producer producer =
          program.producers().stream()
              .filter(p -> p.table().equals(table))
              .findAny()
              .orElseThrow(IllegalStateException::new);
      Candidate candidate = stored.get(table);
      boolean readsTables = !TemporaryTable.readBy(producer.plan()).isEmpty();
      if (readsTables
          && screening.policy(candidate) != Policy.ALWAYS
          && Collections.frequency(stored.values(), candidate) == 1) {
        Program without = program.dissolve(producer);
        if (stages.cost(without).filter(other -> Planning.wins(other, cost)).isPresent()) {
          adopt(without);
          decisions
              .get(candidate)
              .withdraw(
                  "inline", "What it is computed from is stored, and the rest is cheap to repeat.");
        }
      }
    }
  }

  private void adopt(Program chosen) {
    program = chosen;
    cost = stages.cost(chosen).orElseThrow(IllegalStateException::new);
    counts = planning.shapes().count(chosen.plans());
  }

  /** A repeat that the user did not write as a unit is mentioned only if it is shared. */
  private Decision record(Candidate candidate) {
    return candidate.isWhole()
        ? recordAlways(candidate)
        : new Decision(Rule.SHARE_CTE, candidate.subject());
  }

  private Decision recordAlways(Candidate candidate) {
    return decisions.computeIfAbsent(candidate, c -> new Decision(Rule.SHARE_CTE, c.subject()));
  }

  private static String overrule(Candidate candidate, boolean shared) {
    if (candidate.names().isEmpty()) {
      return "SET propolis.cte=" + (shared ? "inline" : "reuse");
    }
    return "/* " + (shared ? "INLINE(" : "MATERIALIZE(") + candidate.subject() + ") */";
  }

  private String tableName(Candidate candidate, Set<String> alsoTaken) {
    Set<String> taken = new HashSet<>(alsoTaken);
    stored.keySet().forEach(table -> taken.add(table.name()));
    String base =
        candidate.names().isEmpty() ? "shared" : candidate.subject().replaceAll("[^a-z0-9_]", "_");
    return SqlValidatorUtil.uniquify(
        StringUtils.left(base, 60), taken, (name, attempt, size) -> name + "_" + (attempt + 2));
  }

  /** Why a batch is stored whatever it costs, if it is. */
  private Optional<String> mandate(List<Candidate> batch) {
    if (isForced(batch)) {
      return Optional.of("A hint or a setting says so.");
    }
    return onCredit.containsAll(batch)
        ? Optional.of("Storing it pays once what it is computed from is stored too.")
        : Optional.empty();
  }

  private boolean isForced(List<Candidate> batch) {
    return screening.policy(batch.get(0)) == Policy.ALWAYS;
  }

  private int shape(RelNode node) {
    return planning.shapes().of(node);
  }
}
