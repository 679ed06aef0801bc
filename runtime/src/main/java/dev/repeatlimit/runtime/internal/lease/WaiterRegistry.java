package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.record.KeyState;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The duplicates that wait for a running call. The waiters of one key share one poll of the store.
 */
final class WaiterRegistry {
  private static final long MAX_POLL_INTERVAL_NANOS = MILLISECONDS.toNanos(100);

  private record Waiter(CompletableFuture<Void> signal, long deadline) {}

  private final Store store;
  private final long timeoutNanos;
  private final Predicate<String> isLockedLocally;
  private final Map<String, WaitQueue> queues = new ConcurrentHashMap<>();
  private volatile boolean closed;

  WaiterRegistry(Store store, long timeoutNanos, Predicate<String> isLockedLocally) {
    this.store = store;
    this.timeoutNanos = timeoutNanos;
    this.isLockedLocally = isLockedLocally;
  }

  /** Returns a future that completes when {@code key} may have changed, or at {@code deadline}. */
  CompletableFuture<Void> register(String key, long deadline) {
    Waiter waiter = new Waiter(new CompletableFuture<>(), deadline);
    queues.compute(
        key,
        (_, existing) -> {
          WaitQueue queue = existing == null ? new WaitQueue() : existing;
          queue.waiters.add(waiter);
          return queue;
        });
    return waiter.signal();
  }

  void signalAll(String key) {
    WaitQueue queue = queues.isEmpty() ? null : queues.remove(key);
    if (queue != null) {
      queue.waiters.forEach(waiter -> waiter.signal().complete(null));
    }
  }

  /**
   * Signals one waiter of a released key. If it does not claim the key, a poll signals the next.
   */
  void signalNext(String key) {
    WaitQueue queue = queues.isEmpty() ? null : queues.get(key);
    if (closed) {
      signalAll(key); // No waiter will claim the key, so none would signal its successor.
    } else if (queue != null) {
      queue.signalNextWaiter();
    }
  }

  void close() {
    closed = true;
  }

  boolean isEmpty() {
    return queues.isEmpty();
  }

  void sweep(long now) {
    queues.forEach((key, queue) -> {
      queue.waiters.removeIf(waiter ->
          waiter.signal().isDone()
              || (now - waiter.deadline() >= 0 && waiter.signal().complete(null)));
      if (queue.waiters.isEmpty()) {
        signalAll(key);
      } else if (!isLockedLocally.test(key)) { // A local call signals its waiters itself.
        pollIfDue(key, queue, now);
      }
    });
  }

  private void pollIfDue(String key, WaitQueue queue, long now) {
    if (now - queue.polledAt > timeoutNanos) {
      Futures.cancel(queue.poll);
    }
    long intervalNanos = Math.min(MAX_POLL_INTERVAL_NANOS, (now - queue.startedAt) / 10);
    if (queue.poll.isDone() && now - queue.polledAt >= intervalNanos) {
      CompletableFuture<Store.@Nullable Entry> poll = Futures.send(() -> store.read(key));
      queue.poll = poll;
      queue.polledAt = now;
      poll.whenComplete((entry, failure) -> {
        if (entry == null && failure == null) {
          signalNext(key);
        } else if (entry == null || KeyState.fromEntry(entry).status() != Status.IN_PROGRESS) {
          signalAll(key);
        }
      });
    }
  }

  private static final class WaitQueue {
    final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    volatile long startedAt = System.nanoTime();
    long polledAt = startedAt;
    CompletableFuture<?> poll = completedFuture(null);
    private final AtomicInteger pendingSignalCount = new AtomicInteger();

    /** A loop and not recursion, because a signalled waiter may release the key on this stack. */
    void signalNextWaiter() {
      startedAt = System.nanoTime();
      if (pendingSignalCount.getAndIncrement() > 0) {
        return;
      }
      do {
        Waiter next = waiters.poll();
        while (next != null && !next.signal().complete(null)) {
          next = waiters.poll();
        }
      } while (pendingSignalCount.decrementAndGet() > 0);
    }
  }
}
