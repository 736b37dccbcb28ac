package dev.propolis.hive;

import dev.propolis.control.Hints;
import dev.propolis.control.Rule;
import dev.propolis.plan.Exprs;
import dev.propolis.plan.Plans;
import dev.propolis.report.Decision;
import dev.propolis.report.DecisionRecord;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Reports hints that can have no effect. They are comments, so the statement still runs. */
final class HintCheck {
  private HintCheck() {}

  /** {@code names} are those of the statement's CTEs and views. */
  static void report(Hints hints, Set<String> names, RelNode hivePlan, DecisionRecord record) {
    Set<String> decided = record.subjects();
    for (String name : hints.cteNames()) {
      if (!names.contains(name)) {
        warn(
            record,
            name,
            "The hint names no CTE or view. Valid: "
                + (names.isEmpty() ? "none" : String.join(", ", names))
                + ".");
      } else if (!decided.contains(name)) {
        record.add(
            new Decision(Rule.SHARE_CTE, name)
                .choose("inline", "It is not computed more than once."));
      }
    }
    if (!hints.columnNames().isEmpty()) {
      Set<String> tested = new TreeSet<>();
      for (RelNode node : Plans.nodes(hivePlan)) {
        if (node instanceof Filter) {
          Exprs.columns(Plans.expressions(node))
              .forEach(column -> tested.add(node.getRowType().getFieldNames().get(column)));
        }
      }
      hints.columnNames().stream()
          .filter(name -> !tested.contains(name))
          .forEach(name ->
              warn(
                  record,
                  name,
                  "The hint names no column of a predicate. Valid: "
                      + String.join(", ", tested)
                      + "."));
    }
  }

  private static void warn(DecisionRecord record, String name, String message) {
    record.add(new Decision("hint", name).choose("ignored", message));
    SessionState.getConsole()
        .printError("Propolis ignores the hint for '" + name + "'. " + message);
  }
}
