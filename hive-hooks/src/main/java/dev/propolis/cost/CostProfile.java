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

  /** What both engines keep in the sort buffer beside a row. */
  private static final double SORT_ENTRY_BYTES = 16;

  private final Map<Constant, Double> values = new EnumMap<>(Constant.class);
  private final boolean sharesWork;
  private final double mapJoinBytes;
  private final double sortBufferBytes;
  private final boolean onTez;

  /**
   * Takes a built-in profile, with the constants that the user has set.
   *
   * @param sharesWork whether the engine merges identical work by itself
   * @param mapJoinBytes the largest input that Hive broadcasts
   * @param sortBufferBytes what a task can shuffle before it spills
   */
  public CostProfile(
      Settings settings,
      String engine,
      boolean local,
      boolean sharesWork,
      double mapJoinBytes,
      double sortBufferBytes) {
    for (Constant constant : Constant.values()) {
      String name = constant.setting(engine);
      double builtIn = Double.parseDouble((local ? LOCAL : CLUSTER).getProperty(name));
      values.put(constant, settings.number(name, builtIn));
    }
    this.sharesWork = sharesWork;
    this.mapJoinBytes = mapJoinBytes;
    this.sortBufferBytes = sortBufferBytes;
    this.onTez = engine.equals("tez");
  }

  public double get(Constant constant) {
    return values.get(constant);
  }

  boolean sharesWork() {
    return sharesWork;
  }

  /** A vectorized map join compares each key with the last, and looks up only a new one. */
  boolean looksUpRunsOnce() {
    return onTez;
  }

  double mapJoinBytes() {
    return mapJoinBytes;
  }

  /** The tasks that work on this many rows. */
  double tasks(double rows) {
    return Math.max(1, rows / Math.max(1, get(Constant.ROWS_PER_TASK)));
  }

  /** Work on this many rows, spread over the tasks that run at once. */
  Cost work(double nanos, double rows) {
    return inEveryTask(nanos / 1e9 / busySlots(rows), rows);
  }

  /**
   * Time that each of the tasks for this many rows spends, so that more of them do not shorten it.
   */
  Cost inEveryTask(double seconds, double rows) {
    return Cost.ofSeconds(seconds, busySlots(rows) / Math.max(1, get(Constant.SLOTS)));
  }

  /**
   * Two parts of a stage of which neither needs the other. A temporary table makes them wait
   * instead.
   */
  Cost together(Cost one, Cost other) {
    return onTez ? one.alongside(other) : one.plus(other);
  }

  /** Whether the tasks that shuffle these rows must sort them in several runs, and merge those. */
  boolean spills(double rows, double rowBytes) {
    return rows / tasks(rows) * (rowBytes + SORT_ENTRY_BYTES) > sortBufferBytes;
  }

  private double busySlots(double rows) {
    return Math.max(1, Math.min(get(Constant.SLOTS), tasks(rows)));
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
