package dev.repeatlimit.bench.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.repeatlimit.bench.chaos.CallRecord.Outcome;
import dev.repeatlimit.bench.chaos.History.Field;
import dev.repeatlimit.bench.guards.DuplicateRejectedException;
import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.redis.RedissonStore;
import dev.repeatlimit.testing.RedisServer;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A process whose threads contend for the same keys as the other workers. */
final class ChaosWorker {
  private static final int THREAD_COUNT = 16;
  private static final long NANOS_PER_KEY = 1_000_000;

  private final History history;
  private final Consumer<Purchase> method;
  private volatile boolean stopped;

  private ChaosWorker(History history, Consumer<Purchase> method) {
    this.history = history;
    this.method = method;
  }

  /**
   * Takes an implementation, a Redis URL, a history file and a seed; then reads "interrupt" or
   * "stop" lines.
   */
  public static void main(String[] arguments) throws Exception {
    History history = new History(Path.of(arguments[2]));
    Config config =
        RedisServer.createConfig(arguments[1]).setLockWatchdogTimeout(ChaosMain.LEASE.toMillis());
    ChaosWorker worker =
        new ChaosWorker(
            history,
            createGuardedMethod(
                GuardImplementation.valueOf(arguments[0]), Redisson.create(config), history));
    Random seeds = new Random(Long.parseLong(arguments[3]));
    List<Thread> threads =
        seeds
            .longs(THREAD_COUNT)
            .mapToObj(seed -> new Thread(() -> worker.callUntilStopped(new Random(seed))))
            .toList();
    threads.forEach(Thread::start);
    System.out.println("ready");
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    while ("interrupt".equals(commands.readLine())) {
      threads.forEach(Thread::interrupt);
    }
    worker.stopped = true;
    for (Thread thread : threads) {
      thread.join();
    }
    System.out.println("stopped");
    // Stays alive, so that a lock which is renewed for ever can be seen.
    while (commands.readLine() != null) {}
    System.exit(0);
  }

  private static Consumer<Purchase> createGuardedMethod(
      GuardImplementation implementation, RedissonClient client, History history) {
    if (implementation != GuardImplementation.REPEATLIMIT) {
      return implementation.createGuardedMethod(client);
    }
    return GuardImplementation.createWrapper(
            Idempotency.builder(RedissonStore.create(client))
                .lease(ChaosMain.LEASE)
                .storeTimeout(ChaosMain.STORE_TIMEOUT)
                .listener((operation, event) -> {
                  if (event == Event.LEASE_LOST) {
                    history.incrementReportedLossCount();
                  }
                })
                .build())
        ::callWithDuration;
  }

  private void callUntilStopped(Random random) {
    while (!stopped) {
      // Most calls race for the newest keys. The rest are retries of the last ten seconds' keys.
      long age = random.nextInt(random.nextInt(3) == 0 ? 10_000 : 8);
      callAndRecord(System.nanoTime() / NANOS_PER_KEY - age, random);
      Thread.interrupted();
      LockSupport.parkNanos(random.nextInt(6_000_000));
    }
  }

  private void callAndRecord(long key, Random random) {
    RuntimeException failure =
        random.nextInt(5) == 0 ? new IllegalStateException("simulated method failure") : null;
    // A few methods outlast their lease, which then has to be renewed.
    long workNanos =
        random.nextInt(2000) == 0 ? ChaosMain.LEASE.toNanos() * 3 / 2 : random.nextInt(3_000_000);
    int call = history.beginCall(key);
    Purchase order =
        new Purchase(
            key,
            1,
            () -> {
              history.recordTime(call, Field.STARTED);
              LockSupport.parkNanos(workNanos);
              history.setField(call, Field.METHOD_FAILED, failure == null ? 0 : 1);
              history.recordTime(call, Field.ENDED);
              if (failure != null) {
                throw failure;
              }
            });
    history.endCall(call, captureOutcome(order, failure));
  }

  private Outcome captureOutcome(Purchase order, @Nullable RuntimeException methodFailure) {
    try {
      method.accept(order);
      return methodFailure == null ? Outcome.METHOD_OUTCOME : Outcome.ERROR;
    } catch (InProgressException rejection) {
      return Outcome.IN_PROGRESS;
    } catch (AlreadyDoneException rejection) {
      return Outcome.ALREADY_DONE;
    } catch (DuplicateRejectedException rejection) {
      return Outcome.REJECTED;
    } catch (RuntimeException failure) {
      return failure.equals(methodFailure) ? Outcome.METHOD_OUTCOME : Outcome.ERROR;
    }
  }
}
