package dev.repeatlimit.processor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import javax.tools.Diagnostic;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DurationUnitTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          3000000000 | NANOSECONDS  | Duration.ofNanos(3000000000L)
          2000       | MICROSECONDS | Duration.of(2000, ChronoUnit.MICROS)
          1000       | MILLISECONDS | Duration.ofMillis(1000)
          60         | SECONDS      | Duration.ofSeconds(60)
          60         | MINUTES      | Duration.ofMinutes(60)
          24         | HOURS        | Duration.ofHours(24)
          7          | DAYS         | Duration.ofDays(7)
          """)
  void duration_anyTimeUnit_isWrittenInThatUnit(long amount, String unit, String expected)
      throws IOException {
    String source =
        """
        interface Job {
          @dev.repeatlimit.RepeatExecuteLimit(keys = {}, waitMillis = 2000,
              durationTime = %sL, timeUnit = java.util.concurrent.TimeUnit.%s)
          void run();
        }
        """
            .formatted(amount, unit);

    Compiler.Result result =
        Compiler.JAVAC.compile(new Sources(Map.of("Job.java", source)), directory);

    assertThat(result.formatMessages(Diagnostic.Kind.values())).isEmpty();
    assertThat(result.generated().resolve("JobIdempotent.java"))
        .content()
        .contains(".duration(" + expected + ")", ".waitFor(Duration.ofMillis(2000))");
  }
}
