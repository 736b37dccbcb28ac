package dev.propolis.hive;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.DependencyCollectionTask;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.TaskFactory;
import org.apache.hadoop.hive.ql.plan.DependencyCollectionWork;

/** A task that runs in the server. Hive knows how to display and schedule its superclass. */
final class Step extends DependencyCollectionTask {
  private static final long serialVersionUID = 1L;

  private final transient Action action;

  /** What a step does. An error fails the statement. */
  interface Action {
    void run() throws IOException;
  }

  Step(Action action) {
    this.action = action;
    setId("Stage-" + TaskFactory.getAndIncrementId());
    setWork(new DependencyCollectionWork());
  }

  /** Puts the tasks between two steps, and returns the new roots. */
  static List<Task<?>> around(List<Task<?>> roots, Action before, Action after) {
    Step first = new Step(before);
    Step last = new Step(after);
    Task.findLeafs(roots).forEach(leaf -> leaf.addDependentTask(last));
    roots.forEach(first::addDependentTask);
    return new ArrayList<>(Collections.singleton(first));
  }

  @Override
  public int execute() {
    try {
      action.run();
      return 0;
    } catch (IOException e) {
      setException(e);
      return 1;
    }
  }
}
