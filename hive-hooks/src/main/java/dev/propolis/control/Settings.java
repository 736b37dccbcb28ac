package dev.propolis.control;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The {@code propolis.*} settings of one statement. */
public final class Settings {
  /** Whether plans are changed. */
  public enum Mode {
    ON,
    SHADOW,
    OFF
  }

  /** Which built-in cost profile applies. */
  public enum Profile {
    AUTO,
    LOCAL,
    CLUSTER
  }

  private enum Cte {
    AUTO,
    INLINE,
    REUSE
  }

  private enum Pushdown {
    AUTO,
    EARLY,
    LATE
  }

  private enum Switch {
    ON,
    OFF
  }

  private enum Flag {
    FALSE,
    TRUE
  }

  private final UnaryOperator<String> values;
  private final Map<Rule, Policy> policies = new EnumMap<>(Rule.class);
  private final Set<Rule> off;
  private final Mode mode;
  private final Cte cte;
  private final Profile profile;
  private final boolean strict;
  private final boolean history;
  private final double budgetMillis;
  private final double sampleMillis;
  private final double maxTableBytes;

  /** Reads and checks every setting; {@code values} gives null for one that is not set. */
  public Settings(UnaryOperator<String> values) {
    this.values = values;
    mode = choice("propolis.mode", Mode.values());
    // Switching off must work even when another setting is wrong.
    boolean active = mode != Mode.OFF;
    cte = active ? choice("propolis.cte", Cte.values()) : Cte.AUTO;
    profile = active ? choice("propolis.profile", Profile.values()) : Profile.AUTO;
    strict = active && choice("propolis.strict", Flag.values()) == Flag.TRUE;
    history = active && choice("propolis.history", Switch.values()) == Switch.ON;
    budgetMillis = active ? number("propolis.planning.max.millis", 10_000) : 0;
    sampleMillis = active ? number("propolis.sample.max.millis", 2000) : 0;
    maxTableBytes = active ? number("propolis.cte.max.bytes", 100e9) : 0;
    off = active ? rules("propolis.rules.off") : EnumSet.allOf(Rule.class);
    if (active) {
      readPolicies();
    }
    off.forEach(rule -> policies.put(rule, Policy.NEVER));
  }

  private void readPolicies() {
    rules("propolis.rules.force").forEach(rule -> policies.put(rule, Policy.ALWAYS));
    if (cte != Cte.AUTO) {
      policies.put(Rule.SHARE_CTE, cte == Cte.REUSE ? Policy.ALWAYS : Policy.NEVER);
    }
    Pushdown pushdown = choice("propolis.pushdown", Pushdown.values());
    if (pushdown != Pushdown.AUTO) {
      policies.put(Rule.DEFER_PREDICATE, pushdown == Pushdown.LATE ? Policy.ALWAYS : Policy.NEVER);
    }
  }

  public Mode mode() {
    return mode;
  }

  public Profile profile() {
    return profile;
  }

  public boolean strict() {
    return strict;
  }

  /** Earlier runs never overrule what the user has forced. */
  public boolean usesHistory() {
    return history && mode == Mode.ON && !policies.containsValue(Policy.ALWAYS);
  }

  public double budgetMillis() {
    return budgetMillis;
  }

  public double sampleMillis() {
    return sampleMillis;
  }

  public double maxTableBytes() {
    return maxTableBytes;
  }

  public Policy policy(Rule rule) {
    return policies.getOrDefault(rule, Policy.BY_COST);
  }

  /** True if the settings say how every CTE is to be computed, so that fusion must leave it be. */
  public boolean pinsCtes() {
    return cte != Cte.AUTO
        || (policy(Rule.SHARE_CTE) == Policy.ALWAYS
            && policy(Rule.FUSE_AGGREGATES) != Policy.ALWAYS
            && policy(Rule.JOIN_TO_WINDOW) != Policy.ALWAYS
            && policy(Rule.COMMON_AGGREGATE) != Policy.ALWAYS);
  }

  /** True if the rule is in {@code propolis.rules.off}, which not even a hint overrides. */
  public boolean isOff(Rule rule) {
    return off.contains(rule);
  }

  /** The value of a numeric setting. */
  public double number(String name, double otherwise) {
    String value = text(name);
    if (value.isEmpty()) {
      return otherwise;
    }
    if (!value.matches("\\d+(\\.\\d+)?(e-?\\d{1,2})?")) {
      throw new BadSettingException(name, values.apply(name), "a number that is not negative");
    }
    return Double.parseDouble(value);
  }

  private <T extends Enum<T>> T choice(String name, T[] options) {
    String value = text(name);
    return value.isEmpty() ? options[0] : find(name, value, options, "");
  }

  private Set<Rule> rules(String name) {
    Set<Rule> rules = EnumSet.noneOf(Rule.class);
    for (String word : text(name).split("[,\\s]+", -1)) {
      if (word.equals("all")) {
        rules.addAll(EnumSet.allOf(Rule.class));
      } else if (!word.isEmpty()) {
        rules.add(find(name, word, Rule.values(), ", all"));
      }
    }
    return rules;
  }

  private static <T> T find(String name, String value, T[] options, String moreOptions) {
    for (T option : options) {
      if (option.toString().equalsIgnoreCase(value)) {
        return option;
      }
    }
    String valid = Arrays.stream(options).map(Object::toString).collect(joining(", "));
    throw new BadSettingException(name, value, valid.toLowerCase(Locale.ROOT) + moreOptions);
  }

  private String text(String name) {
    return Objects.toString(values.apply(name), "").trim().toLowerCase(Locale.ROOT);
  }
}
