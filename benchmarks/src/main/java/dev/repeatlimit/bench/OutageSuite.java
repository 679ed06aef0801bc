package dev.repeatlimit.bench;

import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.redis.RedissonStore;
import dev.repeatlimit.testing.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.redisson.api.RedissonClient;

/** Measures how long callers wait for their rejection while Redis is suspended. */
final class OutageSuite {
  static final String SCENARIO = "100,000 asynchronous calls on a suspended Redis";
  static final String LONGEST_WAIT = "longest wait in ms";

  private static final int CALL_COUNT = 100_000;

  private OutageSuite() {}

  static void measure(Measurements measurements) throws InterruptedException {
    try (RedisServer redis = RedisServer.start()) {
      RedissonClient client = redis.createClient();
      try {
        measureLongestWait(measurements, redis, client);
      } finally {
        client.shutdown();
      }
    }
  }

  private static void measureLongestWait(
      Measurements measurements, RedisServer redis, RedissonClient client)
      throws InterruptedException {
    try (Idempotency idempotency = Idempotency.create(RedissonStore.create(client))) {
      Operation<Object> operation =
          idempotency.operation("outage").duration(Duration.ofMinutes(1)).build();
      operation.run(Key.of("first"), () -> {});
      redis.process().suspend();
      AtomicLong maxWaitNanos = new AtomicLong();
      CountDownLatch pending = new CountDownLatch(CALL_COUNT);
      for (int i = 0; i < CALL_COUNT; i++) {
        long startedAt = System.nanoTime();
        operation
            .callAsync(Key.of(i), () -> CompletableFuture.completedFuture("result"))
            .whenComplete((_, _) -> {
              maxWaitNanos.accumulateAndGet(System.nanoTime() - startedAt, Math::max);
              pending.countDown();
            });
      }
      if (!pending.await(1, TimeUnit.MINUTES)) {
        throw new IllegalStateException(pending.getCount() + " calls were not answered");
      }
      redis.process().resume();
      measurements.add(SCENARIO, LONGEST_WAIT, maxWaitNanos.get() / 1e6);
    }
  }
}
