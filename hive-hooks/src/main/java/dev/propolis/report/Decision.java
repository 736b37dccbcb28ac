package dev.propolis.report;

import java.util.ArrayList;
import java.util.List;

/** One choice and its reason. The field names are those of the JSON record. */
public final class Decision {
  static final String STAND_ASIDE = "stand-aside";

  final String rule;
  final String subject;
  String chosen;
  String reason;
  final List<Alternative> alternatives = new ArrayList<>();
  final List<String> details = new ArrayList<>();
  String overrule;

  public Decision(Object rule, String subject) {
    this.rule = rule.toString();
    this.subject = subject;
  }

  /** Propolis leaves the whole statement to Hive, on purpose. */
  public static Decision standAside(String reason) {
    return new Decision(STAND_ASIDE, "statement").choose("hive", reason);
  }

  /** Earlier runs of the statement speak for Hive's plan. */
  public static Decision byHistory(String reason) {
    return new Decision("history", "statement")
        .choose("hive", reason)
        .overruledBy("SET propolis.history=off");
  }

  public Decision choose(String choice, String why) {
    chosen = choice;
    reason = why;
    return this;
  }

  public Decision alternative(Alternative alternative) {
    alternatives.add(alternative);
    return this;
  }

  public Decision detail(String line) {
    details.add(line);
    return this;
  }

  /** Takes the choice back, in favour of something that was decided later. */
  public Decision withdraw(String choice, String why) {
    details.clear();
    overrule = null;
    return choose(choice, why);
  }

  public boolean isBy(Object name) {
    return rule.equals(name.toString());
  }

  public boolean chose(String choice) {
    return choice.equals(chosen);
  }

  public String subject() {
    return subject;
  }

  /** The hint or setting that gives the other outcome. */
  public Decision overruledBy(String how) {
    overrule = how;
    return this;
  }
}
