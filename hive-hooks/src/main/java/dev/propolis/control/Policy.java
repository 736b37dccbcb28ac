package dev.propolis.control;

/** Whether a legal rewrite is applied. */
public enum Policy {
  NEVER,
  BY_COST,
  ALWAYS
}
