package dev.propolis.plan;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What the user calls a sub-plan: the CTEs and views that define it, or a subquery's alias. */
public final class Label {
  private final Set<String> names = new LinkedHashSet<>();
  private final String description;
  private final List<String> columns;

  public Label(Optional<String> name, String description, List<String> columns) {
    name.ifPresent(names::add);
    this.description = description;
    this.columns = columns;
  }

  /** Two definitions with the same body are one sub-plan with both names. */
  Label merge(Label other) {
    Label kept = names.isEmpty() && !other.names.isEmpty() ? other : this;
    kept.names.addAll(other.names);
    return kept;
  }

  /** The names of its CTEs and views, in lower case; none for a plain subquery. */
  public Set<String> names() {
    return names;
  }

  public List<String> columns() {
    return columns;
  }

  public String subject() {
    return names.isEmpty() ? description : names.iterator().next();
  }
}
