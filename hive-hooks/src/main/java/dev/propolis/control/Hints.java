package dev.propolis.control;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hints in a statement's comments, such as {@code MATERIALIZE(sales)} or {@code LATE(url)}. */
public final class Hints {
  private static final Pattern HINT =
      Pattern.compile("\\G[\\s,]*(materialize|inline|late|early)\\s*\\(([^()]*)\\)");

  private final Map<String, Policy> ctes = new LinkedHashMap<>();
  private final Map<String, Policy> columns = new LinkedHashMap<>();

  /** Reads the hints that open each comment's text, so that prose is never taken for one. */
  public Hints(List<String> comments) {
    for (String comment : comments) {
      Matcher hint = HINT.matcher(comment.toLowerCase(Locale.ROOT));
      while (hint.find()) {
        String word = hint.group(1);
        Map<String, Policy> target = word.equals("late") || word.equals("early") ? columns : ctes;
        Policy policy =
            word.equals("late") || word.equals("materialize") ? Policy.ALWAYS : Policy.NEVER;
        for (String name : hint.group(2).split(",", -1)) {
          // Where hints disagree, Hive's own behaviour wins.
          target.merge(name.replace("`", "").trim(), policy, (a, b) -> a == b ? a : Policy.NEVER);
        }
      }
    }
  }

  public boolean forceAnything() {
    return ctes.containsValue(Policy.ALWAYS) || columns.containsValue(Policy.ALWAYS);
  }

  public Set<String> cteNames() {
    return ctes.keySet();
  }

  public Set<String> columnNames() {
    return columns.keySet();
  }

  /** Whether a sub-plan that goes by these lower-case names is to be stored. */
  public Optional<Policy> forCte(Collection<String> names) {
    return find(ctes, names);
  }

  /** Whether a predicate on these columns is to be deferred. */
  public Optional<Policy> forPredicate(Collection<String> columnNames) {
    return find(columns, columnNames);
  }

  private static Optional<Policy> find(Map<String, Policy> hints, Collection<String> names) {
    return names.stream().map(hints::get).filter(Objects::nonNull).sorted().findFirst();
  }
}
