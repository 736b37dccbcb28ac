package dev.propolis.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.WordUtils;

/** The record as EXPLAIN shows it. */
public final class ExplainText {
  private static final int WIDTH = 116;

  private final List<String> lines = new ArrayList<>();

  private ExplainText() {}

  /** Empty if nothing was decided. */
  public static String of(DecisionRecord record) {
    if (record.decisions.isEmpty() && record.fallback == null) {
      return "";
    }
    ExplainText text = new ExplainText();
    text.wrap("", headline(record));
    record.decisions.forEach(text::describe);
    return String.join("\n", text.lines);
  }

  private static String headline(DecisionRecord record) {
    String outcome = record.rewritten ? "plan rewritten" : "Hive's own plan runs";
    if (record.fallback != null) {
      outcome += " after an internal error: " + record.fallback;
    } else if (record.hiveSeconds != null && record.chosenSeconds != null) {
      outcome += "; estimated running time " + record.chosenSeconds + " s";
      outcome += " against Hive's " + record.hiveSeconds + " s";
    }
    return "Propolis ("
        + record.mode
        + "): "
        + outcome
        + "; planning "
        + record.planningMillis
        + " ms.";
  }

  private void describe(Decision decision) {
    wrap(
        "  ",
        decision.rule + " " + decision.subject + ": " + decision.chosen + ". " + decision.reason);
    if (!decision.alternatives.isEmpty()) {
      row("", "seconds", "rows read", "bytes read", "shuffled", "written", "stages");
    }
    for (Alternative way : decision.alternatives) {
      row(
          (way.name.equals(decision.chosen) ? "* " : "  ") + way.name,
          String.format(Locale.ROOT, "%.2f", way.cost),
          abbreviate(way.rowsRead),
          abbreviate(way.bytesRead),
          abbreviate(way.bytesShuffled),
          abbreviate(way.bytesWritten),
          way.stages);
    }
    decision.details.forEach(detail -> wrap("    ", detail));
    if (decision.overrule != null) {
      wrap("    ", "To overrule: " + decision.overrule);
    }
  }

  private void row(Object... cells) {
    lines.add(String.format(Locale.ROOT, "    %-15s %9s %10s %11s %10s %10s %7s", cells));
  }

  private void wrap(String indent, String text) {
    // Hive ends a row of EXPLAIN at a newline and a column at a tab.
    String flat = text.replaceAll("\\p{Cntrl}", " ");
    lines.add(indent + WordUtils.wrap(flat, WIDTH - indent.length() - 2, "\n  " + indent, true));
  }

  /** A count in three digits and a metric prefix. */
  public static String abbreviate(Number amount) {
    double count = amount.doubleValue();
    int power = count < 1000 ? 0 : Math.min(6, (int) Math.log10(count) / 3);
    return power == 0
        ? Long.toString(Math.round(count))
        : String.format(
            Locale.ROOT, "%.1f%c", count / Math.pow(1000, power), "kMGTPE".charAt(power - 1));
  }
}
