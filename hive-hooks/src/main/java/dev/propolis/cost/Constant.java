package dev.propolis.cost;

import java.util.Locale;

/** The constants of the cost model. {@code conf/profiles} holds their values, units and sources. */
public enum Constant {
  STAGE_SECONDS,
  SCAN_SECONDS,
  PARTITION_SECONDS,
  SHUFFLE_SECONDS,
  SLOTS,
  ROWS_PER_TASK,
  SCAN_NANOS,
  COMPARE_NANOS,
  UNKNOWN_FUNCTION_NANOS,
  PROBE_NANOS,
  MATCH_NANOS,
  BUILD_NANOS,
  GROUP_NANOS,
  SHUFFLE_NANOS,
  SPILL_NANOS,
  WINDOW_NANOS,
  WRITE_NANOS,
  ROW_FORMAT_NANOS;

  /** The name of the setting that overrides it on an engine. */
  String setting(String engine) {
    return "propolis.cost." + engine + "." + name().toLowerCase(Locale.ROOT).replace('_', '.');
  }
}
