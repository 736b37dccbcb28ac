package dev.propolis.share;

import dev.propolis.cost.Cost;
import dev.propolis.report.Decision;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/** A plan in the form in which it would run, with its cost and what was decided inside it. */
public final class Stage {
  private final RelNode plan;
  private final Cost cost;
  private final List<Decision> decisions;

  public Stage(RelNode plan, Cost cost, List<Decision> decisions) {
    this.plan = plan;
    this.cost = cost;
    this.decisions = decisions;
  }

  public RelNode plan() {
    return plan;
  }

  public Cost cost() {
    return cost;
  }

  public List<Decision> decisions() {
    return decisions;
  }
}
