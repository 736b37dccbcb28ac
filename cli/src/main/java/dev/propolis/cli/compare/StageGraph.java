package dev.propolis.cli.compare;

import dev.propolis.cli.sql.Plan;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;

/** Draws a plan's steps from left to right, each after all that it waits for. */
final class StageGraph {
  private static final int WIDTH = 104;
  private static final int HEIGHT = 32;
  private static final int GAP = 22;

  private final Map<String, Plan.Step> steps = new LinkedHashMap<>();
  private final Map<String, Place> places = new HashMap<>();
  private final Map<Integer, Integer> filled = new HashMap<>();

  private record Place(int column, int row) {
    int left() {
      return 1 + column * (WIDTH + GAP);
    }

    int top() {
      return 1 + row * (HEIGHT + GAP / 3);
    }
  }

  private StageGraph(Plan plan) {
    plan.steps().forEach(step -> steps.put(step.name(), step));
    steps.keySet().forEach(this::place);
  }

  static String svg(Plan plan) {
    return new StageGraph(plan).draw();
  }

  private Place place(String name) {
    if (!places.containsKey(name)) {
      int column =
          steps.get(name).inputs().stream()
              .mapToInt(input -> place(input).column() + 1)
              .max()
              .orElse(0);
      places.put(name, new Place(column, filled.merge(column, 1, Integer::sum) - 1));
    }
    return places.get(name);
  }

  private String draw() {
    int width = places.values().stream().mapToInt(Place::left).max().orElse(0) + WIDTH + 1;
    int height = places.values().stream().mapToInt(Place::top).max().orElse(0) + HEIGHT + 1;
    StringBuilder edges = new StringBuilder();
    StringBuilder boxes = new StringBuilder();
    for (Plan.Step step : steps.values()) {
      Place to = places.get(step.name());
      for (String input : step.inputs()) {
        Place from = places.get(input);
        edges.append(
            "<path d='M%s %s L%s %s'/>"
                .formatted(
                    from.left() + WIDTH,
                    from.top() + HEIGHT / 2,
                    to.left(),
                    to.top() + HEIGHT / 2));
      }
      boxes.append(
          "<g transform='translate(%s %s)'><title>%s</title><rect width='%s' height='%s' rx='4' class='%s'/><text x='5' y='13'>%s</text><text x='5' y='26'>%s</text></g>"
              .formatted(
                  to.left(),
                  to.top(),
                  escape(step.stage() + ": " + step.label()),
                  WIDTH,
                  HEIGHT,
                  step.tables().isEmpty() ? "step" : "scan",
                  escape(step.name()),
                  escape(StringUtils.abbreviate(String.join(", ", step.tables()), 17))));
    }
    return "<svg class='graph' width='%s' viewBox='0 0 %s %s'>%s%s</svg>"
        .formatted(width, width, height, edges, boxes);
  }

  private static String escape(String text) {
    return StringEscapeUtils.escapeXml10(text);
  }
}
