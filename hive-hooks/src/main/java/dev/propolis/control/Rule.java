package dev.propolis.control;

import java.util.Locale;

/** The rewrites, under the names that settings and records use. */
public enum Rule {
  FUSE_AGGREGATES,
  JOIN_TO_WINDOW,
  COMMON_AGGREGATE,
  SHARE_CTE,
  SUMMARIZE_EXISTENCE,
  COARSEN_AGGREGATE,
  FILTER_BY_KEYS,
  PRE_AGGREGATE_ROLLUP,
  SPLIT_ROLLUP,
  PRE_AGGREGATE_DISTINCT,
  PRE_AGGREGATE_CASES,
  AGGREGATE_BELOW_JOIN,
  DEFER_PREDICATE,
  EVALUATE_ONCE;

  /** The statement that applies it wherever it is legal. */
  public String forcing() {
    return "SET propolis.rules.force=" + this;
  }

  /** The statement that keeps it from applying. */
  public String switchingOff() {
    return "SET propolis.rules.off=" + this;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
