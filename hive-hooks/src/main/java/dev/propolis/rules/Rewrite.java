package dev.propolis.rules;

import dev.propolis.report.Decision;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/**
 * A statement as one rule has rewritten it, before Hive optimizes it. The caller decides whether it
 * pays.
 */
public final class Rewrite {
  private final RelNode plan;
  private final List<Decision> decisions;

  Rewrite(RelNode plan, List<Decision> decisions) {
    this.plan = plan;
    this.decisions = decisions;
  }

  public RelNode plan() {
    return plan;
  }

  /** One for each change, with its subject and effect but no costs. */
  public List<Decision> decisions() {
    return decisions;
  }
}
