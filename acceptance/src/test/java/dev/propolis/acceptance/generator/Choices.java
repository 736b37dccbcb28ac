package dev.propolis.acceptance.generator;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/**
 * The random choices behind one query. Replaying them with some set to zero gives a simpler query.
 */
public final class Choices {
  private final IntUnaryOperator source;
  private final List<Integer> made = new ArrayList<>();

  private Choices(IntUnaryOperator source) {
    this.source = source;
  }

  public static Choices random(long seed) {
    return new Choices(new SplittableRandom(seed)::nextInt);
  }

  public static Choices replay(List<Integer> earlier) {
    Iterator<Integer> next = earlier.iterator();
    return new Choices(bound -> next.hasNext() ? next.next() % bound : 0);
  }

  /** A number below the bound. Generators make zero their simplest option. */
  int below(int bound) {
    made.add(source.applyAsInt(bound));
    return made.getLast();
  }

  String of(String... options) {
    return options[below(options.length)];
  }

  public List<Integer> made() {
    return made;
  }
}
