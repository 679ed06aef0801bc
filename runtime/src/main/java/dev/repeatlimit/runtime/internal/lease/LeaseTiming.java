package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.TimeoutException;

/** The time settings of one instance. */
public record LeaseTiming(long leaseNanos, long storeTimeoutNanos, long shutdownTimeoutNanos) {
  private static final long MAX_SWEEP_PERIOD_NANOS = MILLISECONDS.toNanos(20);

  /** The longest delay before a failed store request is sent again. */
  static final long MAX_RETRY_DELAY_NANOS = MILLISECONDS.toNanos(250);

  long getSweepPeriodNanos() {
    return Math.min(MAX_SWEEP_PERIOD_NANOS, Math.min(leaseNanos, storeTimeoutNanos) / 10);
  }

  /** Returns the cause for a request that the store has not answered. */
  public TimeoutException createTimeoutException() {
    return new TimeoutException(
        "no reply within " + NANOSECONDS.toMillis(storeTimeoutNanos) + " ms");
  }
}
