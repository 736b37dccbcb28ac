package dev.propolis.cli.sql;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Objects;
import java.util.Set;

/** A statement's decision record, read from its JSON. */
public record Decisions(
    String queryId,
    String statement,
    String mode,
    boolean rewritten,
    String fallback,
    long planningMillis,
    Double hiveSeconds,
    Double chosenSeconds,
    List<Decisions.Decision> decisions,
    List<Decisions.Table> tables) {

  /** A temporary table; the actual figures are null until it is written. */
  public record Table(String name, long estimatedRows, Long actualRows, Long actualFileBytes) {}

  /** One choice. */
  public record Decision(
      String rule,
      String subject,
      String chosen,
      String reason,
      List<Alternative> alternatives,
      List<String> details,
      String overrule) {
    private static final Set<String> HIVES_WAY =
        Set.of(
            "inline",
            "hive",
            "early",
            "unchanged",
            "separate",
            "join",
            "ignored",
            "sampled",
            "guessed");

    public boolean changesPlan() {
      return !HIVES_WAY.contains(chosen);
    }
  }

  /** One way that was costed, in estimated seconds. */
  public record Alternative(String name, double cost) {}

  public static Decisions parse(String json) {
    return Json.read(json, Decisions.class);
  }

  /** The decisions that changed the plan, or would have in shadow mode. */
  public List<Decision> applied() {
    return decisions.stream().filter(Decision::changesPlan).toList();
  }

  /** Whether both make the same changes to one statement, and no sample could alter that. */
  public boolean leadsToThePlanOf(Decisions other) {
    return changes().equals(other.changes())
        && Objects.equals(chosenSeconds, other.chosenSeconds)
        && !hangsOnASample();
  }

  /** Whether the plan is changed, or a sample could change it. */
  public boolean mayRewrite() {
    return rewritten || hangsOnASample();
  }

  private boolean hangsOnASample() {
    return decisions.stream().anyMatch(decision -> decision.rule().equals("sample"));
  }

  private List<List<String>> changes() {
    return applied().stream().map(d -> List.of(d.rule(), d.subject(), d.chosen())).toList();
  }

  /** The estimated seconds that the chosen plan saves. */
  public double saving() {
    return hiveSeconds == null ? 0 : hiveSeconds - chosenSeconds;
  }

  /** A few words for a table's cell. */
  public String summary() {
    if (fallback != null) {
      return "fallback: " + fallback;
    }
    return applied().stream()
        .map(d -> d.rule().equals("share-cte") ? d.chosen() : d.rule())
        .distinct()
        .collect(joining(", "));
  }
}
