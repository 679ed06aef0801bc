package dev.repeatlimit.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.testing.ConcurrentTasks;
import dev.repeatlimit.testing.RedisServer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.redisson.api.RedissonClient;

/**
 * The 99th percentile of latency at a fixed rate. Each call is timed from its scheduled start,
 * which avoids coordinated omission.
 */
final class LatencySuite {
  static final String P99 = "p99 in ms at the classic aspect's highest rate";
  private static final int THREAD_COUNT = 64;
  private static final int SECONDS = 3;

  private final Consumer<Purchase> method;
  private final AtomicLong keyCounter = new AtomicLong();

  private LatencySuite(Consumer<Purchase> method) {
    this.method = method;
  }

  static void measure(Measurements measurements) {
    double rate = 0;
    for (GuardImplementation implementation :
        List.of(GuardImplementation.CLASSIC, GuardImplementation.REPEATLIMIT)) {
      // Warm up the JIT compiler.
      var _ =
          ComparisonSuite.measureOnNewRedis(
              ComparisonSuite.createFirstCallRun(implementation, THREAD_COUNT));
      try (RedisServer redis = RedisServer.start()) {
        RedissonClient client = redis.createClient();
        LatencySuite latency = new LatencySuite(implementation.createGuardedMethod(client));
        double maxRate = 0;
        for (int warmUp = 0; warmUp < 2; warmUp++) {
          maxRate = latency.measureMaxRate();
        }
        rate = implementation == GuardImplementation.CLASSIC ? maxRate : rate;
        var _ = latency.measureLatencies(rate);
        long[] latencyNanos = latency.measureLatencies(rate);
        // A rate is sustainable if no queue builds up: the last call is under 50 ms late.
        while (implementation == GuardImplementation.CLASSIC
            && latencyNanos[latencyNanos.length - 1] > 50_000_000) {
          rate *= 0.9;
          latencyNanos = latency.measureLatencies(rate);
        }
        Arrays.sort(latencyNanos);
        measurements.add(
            P99,
            ComparisonSuite.getLabel(implementation),
            latencyNanos[latencyNanos.length * 99 / 100] / 1e6);
        client.shutdown();
      }
    }
    measurements.add("first calls/s that the p99 is measured at", "both", rate);
  }

  private double measureMaxRate() {
    long before = keyCounter.get();
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(SECONDS);
    runOnAllThreads(() -> {
      while (System.nanoTime() - end < 0) {
        callWithNewKey();
      }
    });
    return (keyCounter.get() - before) / (double) SECONDS;
  }

  private long[] measureLatencies(double rate) {
    long[] latencyNanos = new long[(int) (rate * SECONDS)];
    AtomicInteger nextIndex = new AtomicInteger();
    long start = System.nanoTime() + 100_000_000;
    runOnAllThreads(() -> {
      for (int i; (i = nextIndex.getAndIncrement()) < latencyNanos.length; ) {
        long scheduledNanos = start + (long) (i * 1e9 / rate);
        for (long remainingNanos; (remainingNanos = scheduledNanos - System.nanoTime()) > 0; ) {
          LockSupport.parkNanos(remainingNanos);
        }
        callWithNewKey();
        latencyNanos[i] = System.nanoTime() - scheduledNanos;
      }
    });
    return latencyNanos;
  }

  private void callWithNewKey() {
    Purchase order = new Purchase(keyCounter.incrementAndGet(), 4711);
    method.accept(order);
    order.requireRunCount(1);
  }

  private static void runOnAllThreads(Runnable task) {
    for (Object outcome :
        ConcurrentTasks.runConcurrently(THREAD_COUNT, i -> Executors.callable(task))) {
      if (outcome instanceof Throwable failure) {
        throw new IllegalStateException(failure);
      }
    }
  }
}
