package dev.propolis.cli.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;

class CurvesTest {
  private static Curves curves(Curves.Point... points) {
    return new Curves(Sweep.SELECTIVITY, List.of(points));
  }

  @Test
  void findsTheCrossingAndTheFlipOnALogarithmicAxis() {
    Curves curves =
        curves(
            new Curves.Point(1, 1, 2, false),
            new Curves.Point(4, 2, 1, false),
            new Curves.Point(16, 8, 1, true));
    assertThat(curves.crossing()).isCloseTo(2, within(1e-9));
    assertThat(curves.flip()).isCloseTo(8, within(1e-9));
  }

  @Test
  void aNearTieDoesNotMoveTheCrossing() {
    Curves curves =
        curves(
            new Curves.Point(1, 1.01, 1, false),
            new Curves.Point(4, 1, 2, false),
            new Curves.Point(16, 2, 1, true));
    assertThat(curves.crossing()).isCloseTo(8, within(1e-9));
  }

  @Test
  void reportsNoneWhereOneWayAlwaysWins() {
    Curves curves = curves(new Curves.Point(1, 1, 2, false), new Curves.Point(2, 1, 3, false));
    assertThat(curves.crossing()).isNaN();
    assertThat(SweepReport.table(List.of(curves))).contains("| no point | no point |");
  }
}
