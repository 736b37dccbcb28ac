package dev.propolis.cli.sql;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/**
 * What EXPLAIN FORMATTED says of a statement.
 *
 * @param profile the decisions as EXPLAIN prints them
 * @param sql the optimized query, or null
 */
public record Plan(List<Plan.Step> steps, String profile, String sql, Decisions decisions) {

  /** A Tez vertex or a MapReduce job, the tables that it scans, and the steps that it waits for. */
  public record Step(String stage, String name, List<String> tables, List<String> inputs) {
    public String label() {
      return tables.isEmpty() ? name : name + " (" + String.join(", ", tables) + ")";
    }
  }

  public static Plan of(HiveSession session, String sql, boolean withPropolis) throws SQLException {
    session.set("propolis.mode", withPropolis ? "on" : "off");
    JsonNode plan = Json.read(session.run("EXPLAIN FORMATTED " + sql).text(), JsonNode.class);
    String notes = plan.path("cboInfo").asText();
    int profile = notes.indexOf("Propolis (");
    return new Plan(
        steps(plan),
        profile < 0 ? "" : notes.substring(profile),
        plan.path("optimizedSQL").textValue(),
        withPropolis ? session.decisions() : null);
  }

  private static List<Step> steps(JsonNode plan) {
    List<Step> steps = new ArrayList<>();
    // For each stage, the steps whose end is its end. A stage that runs no job passes on those
    // before it.
    Map<String, List<String>> ends = new HashMap<>();
    for (Map.Entry<String, JsonNode> stage : plan.path("STAGE DEPENDENCIES").properties()) {
      List<String> before = new ArrayList<>(ends.getOrDefault(stage.getKey(), List.of()));
      names(stage.getValue().path("DEPENDENT STAGES"))
          .forEach(parent -> before.addAll(ends.getOrDefault(parent, List.of())));
      List<Step> own =
          jobs(
              stage.getKey(),
              plan.path("STAGE PLANS").path(stage.getKey()),
              before.stream().distinct().toList());
      steps.addAll(own);
      Set<String> read = own.stream().flatMap(step -> step.inputs().stream()).collect(toSet());
      ends.put(
          stage.getKey(),
          own.isEmpty()
              ? before
              : own.stream().map(Step::name).filter(name -> !read.contains(name)).toList());
      names(stage.getValue().path("CONDITIONAL CHILD TASKS"))
          .forEach(child -> ends.put(child, before));
    }
    return steps;
  }

  private static List<Step> jobs(String stage, JsonNode plan, List<String> before) {
    if (plan.has("Map Reduce")) {
      return List.of(new Step(stage, "Job " + stage.replace("Stage-", ""), tables(plan), before));
    }
    Map<String, List<String>> inputs = new LinkedHashMap<>();
    plan.path("Tez")
        .path("Vertices:")
        .fieldNames()
        .forEachRemaining(vertex -> inputs.put(vertex, new ArrayList<>()));
    for (Map.Entry<String, JsonNode> edges : plan.path("Tez").path("Edges:").properties()) {
      for (JsonNode edge :
          edges.getValue().isArray() ? edges.getValue() : List.of(edges.getValue())) {
        // Hive lists a union as the parent of the vertices that write into it.
        boolean intoUnion = edge.path("type").asText().equals("CONTAINS");
        String other = edge.path("parent").asText();
        inputs.get(intoUnion ? other : edges.getKey()).add(intoUnion ? edges.getKey() : other);
      }
    }
    List<Step> steps = new ArrayList<>();
    inputs.forEach((vertex, from) -> {
      JsonNode work = plan.path("Tez").path("Vertices:").path(vertex);
      if (work.findValuesAsText("database:").contains("_propolis")) {
        from.addAll(before);
      }
      steps.add(new Step(stage, vertex, tables(work), from));
    });
    return List.copyOf(steps);
  }

  private static List<String> tables(JsonNode work) {
    return work.findValues("TableScan").stream()
        .map(scan -> scan.path("table:").asText())
        .filter(name -> !name.isEmpty())
        .distinct()
        .toList();
  }

  private static List<String> names(JsonNode list) {
    return List.of(StringUtils.split(list.asText(), ", "));
  }
}
