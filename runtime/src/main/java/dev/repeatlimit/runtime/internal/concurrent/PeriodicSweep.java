package dev.repeatlimit.runtime.internal.concurrent;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one task periodically on a daemon platform thread, for as long as it has work. It drives all
 * renewals, timeouts and retries, so that no call needs a timer of its own.
 */
public final class PeriodicSweep {
  private static final Logger log = LoggerFactory.getLogger("dev.repeatlimit.runtime.Idempotency");

  private final ScheduledThreadPoolExecutor executor =
      new ScheduledThreadPoolExecutor(
          1,
          Thread.ofPlatform()
              .name("repeatlimit-scheduler")
              .daemon()
              .inheritInheritableThreadLocals(false)
              .factory());
  private final long periodNanos;
  private final Runnable sweep;
  private final BooleanSupplier hasWork;
  private volatile @Nullable Future<?> schedule;

  /** Creates a sweep that starts with the first {@link #ensureRunning}. */
  public PeriodicSweep(long periodNanos, Runnable sweep, BooleanSupplier hasWork) {
    this.periodNanos = periodNanos;
    this.sweep = sweep;
    this.hasWork = hasWork;
    executor.setKeepAliveTime(2, SECONDS);
    executor.allowCoreThreadTimeOut(true);
  }

  /** Call after adding work. Also replaces a thread that has died or that failed to start. */
  public void ensureRunning() {
    executor.prestartCoreThread();
    if (schedule == null) {
      start();
    }
  }

  private synchronized void start() {
    if (schedule == null) {
      schedule =
          executor.scheduleWithFixedDelay(this::runOnce, periodNanos, periodNanos, NANOSECONDS);
    }
  }

  /** Never throws, because the executor would cancel all later runs. */
  private void runOnce() {
    try {
      try {
        sweep.run();
        stopIfIdle();
      } catch (Throwable failure) {
        log.error("A periodic sweep failed; the next one repeats its work", failure);
      }
    } catch (Throwable _) {
      // Logging needs memory too.
    }
  }

  private synchronized void stopIfIdle() {
    Future<?> current = requireNonNull(schedule);
    boolean isIdle = false;
    schedule = null; // Before hasWork is read, so that work added later calls start().
    try {
      isIdle = !hasWork.getAsBoolean() && current.cancel(false);
    } finally {
      schedule = isIdle ? null : current;
    }
  }
}
