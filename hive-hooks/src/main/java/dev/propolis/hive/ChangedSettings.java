package dev.propolis.hive;

import java.util.EnumMap;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;

/** Changes to a statement's settings, which closing takes back. */
final class ChangedSettings implements AutoCloseable {
  /**
   * Hive's estimates may be this many times ours; it also counts a value at several times its
   * bytes.
   */
  private static final double BELIEVABLE = 100;

  private static final int LEAST_REDUCERS = 8;

  private final HiveConf conf;
  private final Map<ConfVars, String> before = new EnumMap<>(ConfVars.class);

  ChangedSettings(HiveConf conf) {
    this.conf = conf;
  }

  void set(ConfVars setting, Object value) {
    before.putIfAbsent(setting, conf.get(setting.varname, setting.getDefaultValue()));
    conf.set(setting.varname, value.toString());
  }

  /**
   * Hive estimates a rewritten plan anew, and a chain of joins can multiply a small error into
   * hundreds of reducers with nothing to do. {@code bytes} is what we expect a stage to move.
   */
  void limitReducers(double bytes) {
    double believable =
        Math.max(LEAST_REDUCERS, BELIEVABLE * bytes / conf.getLongVar(ConfVars.BYTES_PER_REDUCER));
    set(ConfVars.MAX_REDUCERS, (int) Math.min(believable, conf.getIntVar(ConfVars.MAX_REDUCERS)));
  }

  @Override
  public void close() {
    before.forEach((setting, value) -> conf.set(setting.varname, value));
    before.clear();
  }
}
