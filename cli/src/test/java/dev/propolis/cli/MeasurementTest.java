package dev.propolis.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MeasurementTest {
  private static Measurement.Outcome took(Double... seconds) {
    return new Measurement.Outcome(List.of(seconds), null, null, null, null, null);
  }

  @Test
  void namesTheArmsWhoseMedianIsOverATenthAhead() {
    Measurement measurement =
        new Measurement(
            "q",
            Map.of(
                Arm.AUTO, took(9.0, 2.0, 1.0),
                Arm.STOCK, took(1.9),
                Arm.REUSE, took(1.8),
                Arm.THRESHOLD, took(0.1)));
    assertThat(measurement.ahead()).containsExactly(Arm.REUSE);
  }

  @Test
  void comparesTheSecondRunWhereAutoDidNotRun() {
    Measurement measurement =
        new Measurement("q", Map.of(Arm.SECOND, took(4.0), Arm.STOCK, took(2.0)));
    assertThat(measurement.speedUp(Arm.STOCK)).isEqualTo(0.5);
    assertThat(measurement.ahead()).containsExactly(Arm.STOCK);
  }
}
