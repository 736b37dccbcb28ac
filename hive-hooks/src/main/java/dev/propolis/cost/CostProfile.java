package dev.propolis.cost;

import dev.propolis.control.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Properties;

/** What work costs on one engine of one installation. */
public final class CostProfile {
  private static final Properties LOCAL = load("local");
  private static final Properties CLUSTER = load("cluster");

  private final Map<Constant, Double> values = new EnumMap<>(Constant.class);
  private final boolean sharesWork;
  private final double mapJoinBytes;

  /**
   * Takes a built-in profile, with the constants that the user has set.
   *
   * @param sharesWork whether the engine merges identical work by itself
   * @param mapJoinBytes the largest input that Hive broadcasts
   */
  public CostProfile(
      Settings settings, String engine, boolean local, boolean sharesWork, double mapJoinBytes) {
    for (Constant constant : Constant.values()) {
      String name = constant.setting(engine);
      double builtIn = Double.parseDouble((local ? LOCAL : CLUSTER).getProperty(name));
      values.put(constant, settings.number(name, builtIn));
    }
    this.sharesWork = sharesWork;
    this.mapJoinBytes = mapJoinBytes;
  }

  public double get(Constant constant) {
    return values.get(constant);
  }

  boolean sharesWork() {
    return sharesWork;
  }

  double mapJoinBytes() {
    return mapJoinBytes;
  }

  /** The tasks that work on this many rows. */
  double tasks(double rows) {
    return Math.max(1, rows / Math.max(1, get(Constant.ROWS_PER_TASK)));
  }

  /** The seconds that work on this many rows takes, spread over the tasks that run at once. */
  double seconds(double nanos, double rows) {
    return nanos / 1e9 / Math.max(1, Math.min(get(Constant.SLOTS), tasks(rows)));
  }

  private static Properties load(String name) {
    try (InputStream in = CostProfile.class.getResourceAsStream(name + ".properties")) {
      Properties profile = new Properties();
      profile.load(in);
      return profile;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
