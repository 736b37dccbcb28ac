package dev.propolis.cost;

import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;

/** A shuffle in which one key holds so many of the rows that its task decides the time. */
final class Skew {
  static final Skew NONE = new Skew(0, "");

  /** Below this share, a key is no more than a task's usual load on a small cluster. */
  private static final double NOTABLE = 0.25;

  private final double share;
  private final String key;

  private Skew(double share, String key) {
    this.share = share;
    this.key = key;
  }

  /** Rows that agree on several keys are at most those that agree on the most even one. */
  static Skew of(RelNode input, Estimate rows, ImmutableBitSet keys) {
    double share =
        keys.asList().stream()
            .mapToDouble(key -> rows.column(key).commonestShare())
            .min()
            .orElse(0);
    return share > NOTABLE
        ? new Skew(share, input.getRowType().getFieldNames().get(keys.nth(0)))
        : NONE;
  }

  /** The share of the rows that the slowest task receives, or 0. */
  double share() {
    return share;
  }

  Optional<String> describe() {
    return share == 0
        ? Optional.empty()
        : Optional.of(
            "One value of "
                + key
                + " holds "
                + Math.round(100 * share)
                + "% of a shuffle's rows, so its task is costed.");
  }
}
