package dev.propolis.rules;

import dev.propolis.control.Rule;
import dev.propolis.plan.RuntimeTypes;

/**
 * A rule that puts a finer aggregate below an aggregate. It may pay only once that has sunk below a
 * join.
 */
abstract class PreAggregation implements LocalRule {
  final RuntimeTypes types;
  private final Rule rule;

  PreAggregation(Rule rule, RuntimeTypes types) {
    this.rule = rule;
    this.types = types;
  }

  @Override
  public Rule rule() {
    return rule;
  }

  @Override
  public String applied() {
    return "pre-aggregate";
  }
}
