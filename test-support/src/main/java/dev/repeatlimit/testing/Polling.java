package dev.repeatlimit.testing;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** The Awaitility settings that all tests share. */
public final class Polling {
  private Polling() {}

  /** Polls {@code condition} for up to 60 s. An exception from it counts as false. */
  public static void waitUntil(String description, Callable<Boolean> condition) {
    Awaitility.await(description)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(60))
        .ignoreExceptions()
        .dontCatchUncaughtExceptions()
        .until(condition);
  }

  /** Sleeps without a checked exception, for tests in which elapsed time is the subject. */
  public static void sleepMillis(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
