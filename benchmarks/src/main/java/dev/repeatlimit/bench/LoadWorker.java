package dev.repeatlimit.bench;

import dev.repeatlimit.bench.guards.DuplicateRejectedException;
import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.guards.PlainApiGuard;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.testing.ConcurrentTasks;
import dev.repeatlimit.testing.RedisServer;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

/**
 * A child JVM that runs the workloads of the release comparison. Its argument is a Redis URL. Each
 * input line is {@code requestId command implementation threadCount durationMillis}.
 */
final class LoadWorker {
  /** Limits concurrent claims and finishes, so that a burst does not exceed the store timeout. */
  private static final int MAX_PENDING_CALLS = 500;

  enum Command {
    /** Calls with new keys. Prints the call count, elapsed nanoseconds and CPU nanoseconds. */
    FIRST_CALLS,
    /** Calls with a completed key. Prints the same values as {@link #FIRST_CALLS}. */
    DUPLICATES,
    /** Prints the heap bytes that the guard adds to {@code threadCount} running calls. */
    HEAP
  }

  private LoadWorker() {}

  public static void main(String[] arguments) {
    try {
      serveRequests(Redisson.create(RedisServer.createConfig(arguments[0])));
      System.exit(0);
    } catch (Throwable failure) {
      // Redisson's threads would keep the JVM alive after an uncaught exception.
      failure.printStackTrace(System.err);
      System.exit(1);
    }
  }

  private static void serveRequests(RedissonClient client)
      throws InterruptedException, ExecutionException {
    Map<String, Consumer<Purchase>> methods = new HashMap<>();
    for (String line; (line = IO.readln()) != null; ) {
      String[] fields = line.split(" ", 0);
      Consumer<Purchase> method =
          methods.computeIfAbsent(fields[2], name -> createGuardedMethod(name, client));
      int threadCount = Integer.parseInt(fields[3]);
      long durationMillis = Long.parseLong(fields[4]);
      String result =
          switch (Command.valueOf(fields[1])) {
            case FIRST_CALLS -> measureCalls(method, threadCount, durationMillis, false);
            case DUPLICATES -> measureCalls(method, threadCount, durationMillis, true);
            case HEAP -> Long.toString(measureHeapOverhead(method, threadCount));
          };
      IO.println(result + " ends " + fields[0] + ".");
    }
  }

  /** The enum links generated classes, which need the current runtime, so PLAIN_API bypasses it. */
  private static Consumer<Purchase> createGuardedMethod(String name, RedissonClient client) {
    return name.equals("PLAIN_API")
        ? new PlainApiGuard(client)
        : GuardImplementation.valueOf(name).createGuardedMethod(client);
  }

  private static String measureCalls(
      Consumer<Purchase> method, int threadCount, long durationMillis, boolean repeatsKey) {
    long startCpuNanos = getProcessCpuNanos();
    long startNanos = System.nanoTime();
    long deadlineNanos = startNanos + TimeUnit.MILLISECONDS.toNanos(durationMillis);
    long callCount = 0;
    for (Object outcome :
        ConcurrentTasks.runConcurrently(
            threadCount, _ -> () -> callUntil(method, deadlineNanos, repeatsKey))) {
      if (outcome instanceof Throwable failure) {
        throw new IllegalStateException("a calling thread failed", failure);
      }
      callCount += (Long) outcome;
    }
    return callCount
        + " "
        + (System.nanoTime() - startNanos)
        + " "
        + (getProcessCpuNanos() - startCpuNanos);
  }

  /** Returns the number of calls. Fails unless each key runs exactly once. */
  private static long callUntil(Consumer<Purchase> method, long deadlineNanos, boolean repeatsKey) {
    long userId = createUserId();
    long callCount = 0;
    do {
      if (repeatsKey && callCount > 0) {
        callDuplicate(method, new Purchase(userId, 0));
      } else {
        callFirst(method, new Purchase(userId, callCount));
      }
      callCount++;
    } while (System.nanoTime() - deadlineNanos < 0);
    return callCount;
  }

  private static void callFirst(Consumer<Purchase> method, Purchase order) {
    method.accept(order);
    order.requireRunCount(1);
  }

  private static void callDuplicate(Consumer<Purchase> method, Purchase order) {
    try {
      method.accept(order);
    } catch (DuplicateRejectedException | AlreadyDoneException rejection) {
      order.requireRunCount(0);
      return;
    }
    throw new AssertionError("a duplicate was not rejected");
  }

  /**
   * Returns the growth of the live heap while {@code callCount} virtual threads block in the body.
   */
  private static long measureHeapBytes(Consumer<Purchase> method, int callCount)
      throws InterruptedException, ExecutionException {
    long userId = createUserId();
    Semaphore claimPermits = new Semaphore(MAX_PENDING_CALLS);
    Semaphore finishPermits = new Semaphore(0);
    Runnable body =
        () -> {
          claimPermits.release();
          finishPermits.acquireUninterruptibly();
        };
    List<Future<?>> calls = new ArrayList<>(callCount);
    long initialBytes = getLiveHeapBytes();
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < callCount; i++) {
        Purchase order = new Purchase(userId, i, body);
        claimPermits.acquire();
        calls.add(
            executor.submit(() -> {
              try {
                callFirst(method, order);
              } finally {
                // A call that fails before its body must also return its claim permit.
                claimPermits.release();
                finishPermits.release();
              }
            }));
      }
      claimPermits.acquire(MAX_PENDING_CALLS);
      long addedBytes = getLiveHeapBytes() - initialBytes;
      finishPermits.release(MAX_PENDING_CALLS);
      for (Future<?> call : calls) {
        call.get();
      }
      return addedBytes;
    }
  }

  /** Returns the heap bytes that {@code method} uses above the same number of unguarded calls. */
  private static long measureHeapOverhead(Consumer<Purchase> method, int callCount)
      throws InterruptedException, ExecutionException {
    // Warm up, because interpreted frames make a thread's stack larger than compiled ones do.
    measureHeapBytes(method, callCount / 4);
    measureHeapBytes(Purchase::run, callCount / 4);
    long unguardedBytes = measureHeapBytes(Purchase::run, callCount);
    return measureHeapBytes(method, callCount) - unguardedBytes;
  }

  private static long createUserId() {
    return ThreadLocalRandom.current().nextLong(1L << 40);
  }

  private static long getLiveHeapBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static long getProcessCpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
