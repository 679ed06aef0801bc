package dev.repeatlimit.bench.guards;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * A lower bound under load: blocking callers share round trips. It has no local lock, cache,
 * renewal, timeout or replica check.
 */
abstract class BatchingBaseline implements Consumer<Purchase> {
  record Request(boolean isClaim, String key, String lock, CompletableFuture<Boolean> accepted) {}

  record Batch(List<Request> claims, List<Request> finishes) {}

  private final Queue<Request> pendingRequests = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean isBatchInFlight = new AtomicBoolean();
  private volatile boolean isFailed;

  /**
   * Sends {@code batch}, completes each of its requests, and then calls {@link #onBatchCompleted}.
   */
  abstract void send(Batch batch);

  final void onBatchCompleted() {
    isBatchInFlight.set(false);
    sendIfIdle();
  }

  final void failAllCallers() {
    isFailed = true;
  }

  @Override
  public final void accept(Purchase order) {
    String key = "shared:" + order.getKey();
    String lock = "run" + ThreadLocalRandom.current().nextLong();
    if (!submitAndWait(true, key, lock)) {
      throw new DuplicateRejectedException();
    }
    order.run();
    if (!submitAndWait(false, key, lock)) {
      throw new AssertionError("a lock was lost");
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Sleeping instead halves the rate.
  private boolean submitAndWait(boolean isClaim, String key, String lock) {
    Request request = new Request(isClaim, key, lock, new CompletableFuture<>());
    pendingRequests.add(request);
    sendIfIdle();
    while (!request.accepted().isDone() && !isFailed) {
      Thread.yield();
    }
    return request.accepted().getNow(false);
  }

  private void sendIfIdle() {
    while (!pendingRequests.isEmpty() && isBatchInFlight.compareAndSet(false, true)) {
      Batch batch = new Batch(new ArrayList<>(), new ArrayList<>());
      for (Request request = pendingRequests.poll();
          request != null;
          request = pendingRequests.poll()) {
        (request.isClaim() ? batch.claims() : batch.finishes()).add(request);
      }
      if (batch.claims().isEmpty() && batch.finishes().isEmpty()) {
        isBatchInFlight.set(false);
      } else {
        send(batch);
      }
    }
  }
}
