package dev.repeatlimit.bench.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.bench.guards.GuardImplementation;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ChaosTest {
  private static final long SEED = 7;

  @Test
  void repeatLimit_randomFaults_hasNoViolations() throws IOException {
    ChaosMain.Report report = ChaosMain.run(GuardImplementation.REPEATLIMIT, SEED, 50_000, 30);

    assertThat(report.listViolations()).isEmpty();
    assertThat(report.executionCount()).isGreaterThan(5000);
  }

  @Test
  void classicAspect_randomFaults_hasViolations() throws IOException {
    assertThat(ChaosMain.run(GuardImplementation.CLASSIC, SEED, 10_000, 30).listViolations())
        .isNotEmpty();
  }
}
