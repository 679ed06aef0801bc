package dev.repeatlimit.runtime.internal.call;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** Validates the arguments of the builders. */
public final class Preconditions {
  /** Keeps every sum of durations within a long of nanoseconds. */
  private static final Duration MAX_DURATION = Duration.ofDays(36_500);

  private Preconditions() {}

  /** Returns {@code value} in milliseconds, rounded up. */
  public static long requireMillis(String setting, Duration value, long minMillis) {
    if (value.compareTo(Duration.ofMillis(minMillis)) < 0 || value.compareTo(MAX_DURATION) > 0) {
      throw new IllegalArgumentException(
          setting + " must be between " + minMillis + " ms and 100 years, but is " + value);
    }
    return value.plusNanos(999_999).toMillis();
  }

  /** Returns {@code value} without surrounding white space. */
  public static String requireName(String setting, String value) {
    if (requireNonNull(value, setting).isBlank()) {
      throw new IllegalArgumentException(setting + " must not be blank");
    }
    return value.strip();
  }
}
