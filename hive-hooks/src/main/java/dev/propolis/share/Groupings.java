package dev.propolis.share;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Proposes a few ways to split consumers into groups that need much the same. */
final class Groupings {
  private static final int MAX_CONSUMERS = 16;
  private static final int MAX_GROUPS = 3;

  /** Groups that are more alike than this would store nearly the same thing twice. */
  private static final double ALIKE = 0.7;

  private Groupings() {}

  /**
   * Merges the most similar groups again and again, and returns the last few states before the end.
   */
  static List<List<List<Consumer>>> of(List<Consumer> consumers) {
    List<List<List<Consumer>>> groupings = new ArrayList<>();
    List<List<Consumer>> groups = new ArrayList<>();
    consumers.forEach(consumer -> groups.add(Collections.singletonList(consumer)));
    while (groups.size() > 1 && consumers.size() <= MAX_CONSUMERS) {
      int first = 0;
      int second = 1;
      for (int i = 0; i < groups.size(); i++) {
        for (int j = i + 1; j < groups.size(); j++) {
          if (similarity(groups.get(i), groups.get(j))
              > similarity(groups.get(first), groups.get(second))) {
            first = i;
            second = j;
          }
        }
      }
      if (groups.size() <= MAX_GROUPS
          && groups.size() < consumers.size()
          && similarity(groups.get(first), groups.get(second)) < ALIKE) {
        groupings.add(groups.stream().filter(group -> group.size() > 1).collect(toList()));
      }
      List<Consumer> merged = new ArrayList<>(groups.get(first));
      merged.addAll(groups.remove(second));
      merged.sort(Comparator.comparingInt(Consumer::number));
      groups.set(first, merged);
    }
    return groupings;
  }

  private static double similarity(List<Consumer> a, List<Consumer> b) {
    return a.stream()
        .flatMapToDouble(one -> b.stream().mapToDouble(one::similarity))
        .average()
        .orElse(0);
  }
}
