package dev.repeatlimit.runtime.internal.batch;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Lets concurrent requests share round trips. The thread that finds a free round trip sends the
 * queued requests, so there is no timer, and a single request is sent at once.
 */
public final class RequestBatcher<T extends RequestBatcher.Request> {
  private static final int MAX_ROUND_TRIPS = 2;
  private static final int MAX_BATCH_SIZE = 256;
  private static final int MAX_BATCH_BYTES = 1 << 20;
  private static final long MAX_DELAY_NANOS = 1_000_000;
  private static final int CAPACITY = 100_000;

  /** The batchers whose requests the current {@link #sendTogether} holds back. */
  private static final ScopedValue<Set<RequestBatcher<?>>> DEFERRED = ScopedValue.newInstance();

  /** A queued request. */
  public interface Request {
    /** Returns the reply, which is done before the request is sent if its caller has timed out. */
    CompletableFuture<?> getReply();

    /** Returns the size of the request's payload. */
    int getByteCount();
  }

  private final Function<List<T>, CompletionStage<?>> sender;
  private final LongSupplier nanoClock;
  private final Queue<T> queue = new ConcurrentLinkedQueue<>();
  private final AtomicInteger queuedCount = new AtomicInteger();
  private final AtomicInteger roundTripCount = new AtomicInteger();
  private volatile long lastSentAt;

  /** {@code sender} completes the reply of each request and then its own stage. It never throws. */
  public RequestBatcher(LongSupplier nanoClock, Function<List<T>, CompletionStage<?>> sender) {
    this.nanoClock = nanoClock;
    this.sender = sender;
  }

  /** Runs {@code requests}, and sends what it submits on this thread only when it has returned. */
  public static void sendTogether(Runnable requests) {
    if (DEFERRED.isBound()) {
      requests.run();
      return;
    }
    Set<RequestBatcher<?>> batchers = new HashSet<>();
    try {
      ScopedValue.where(DEFERRED, batchers).run(requests);
    } finally {
      batchers.forEach(batcher -> batcher.drain(batcher.queuedCount.get() > MAX_BATCH_SIZE));
    }
  }

  /** Queues {@code request}, or fails its reply if the queue is full. */
  public void submit(T request) {
    if (queuedCount.incrementAndGet() > CAPACITY) {
      queuedCount.decrementAndGet();
      request
          .getReply()
          .completeExceptionally(
              new RejectedExecutionException(
                  CAPACITY + " requests are already waiting for the store"));
      return;
    }
    queue.add(request);
    if (DEFERRED.isBound()) {
      DEFERRED.get().add(this);
    } else {
      drain(false);
    }
  }

  /**
   * Sends the queued requests now, also inside {@link #sendTogether}, for a thread that will wait
   * for one.
   */
  public void flush() {
    drain(false);
  }

  private void drain(boolean isComplete) {
    while (!queue.isEmpty()) {
      int count = roundTripCount.get();
      if (count >= MAX_ROUND_TRIPS || (count > 0 && !isComplete && shouldDeferBatch())) {
        return; // The next round trip to complete drains the queue.
      }
      if (roundTripCount.compareAndSet(count, count + 1)) {
        sendBatch();
      }
    }
  }

  /**
   * Under load, a second round trip for the first few requests would make batches ever smaller.
   * Only a recent round trip defers it, so that a later request can pass one that is stalled.
   */
  private boolean shouldDeferBatch() {
    return queuedCount.get() < MAX_BATCH_SIZE
        && nanoClock.getAsLong() - lastSentAt < MAX_DELAY_NANOS;
  }

  private void sendBatch() {
    List<T> batch = takeBatch();
    lastSentAt = nanoClock.getAsLong();
    CompletableFuture<Void> roundTrip = new CompletableFuture<>();
    if (batch.isEmpty()) {
      roundTrip.complete(null);
    } else {
      sender.apply(batch).whenComplete((_, _) -> roundTrip.complete(null));
      // The response to a request that has timed out may never arrive.
      batch
          .getFirst()
          .getReply()
          .handle((_, failure) -> failure != null && roundTrip.complete(null));
    }
    if (roundTrip.isDone()) {
      roundTripCount.decrementAndGet(); // The loop in drain continues, so the stack does not grow.
    } else {
      roundTrip.thenRun(() -> {
        roundTripCount.decrementAndGet();
        drain(false);
      });
    }
  }

  private List<T> takeBatch() {
    List<T> batch = new ArrayList<>();
    int takenCount = 0;
    for (int byteCount = 0;
        batch.size() < MAX_BATCH_SIZE && byteCount < MAX_BATCH_BYTES;
        takenCount++) {
      T request = queue.poll();
      if (request == null) {
        break;
      }
      if (!request.getReply().isDone()) {
        batch.add(request);
        byteCount += request.getByteCount();
      }
    }
    queuedCount.addAndGet(-takenCount);
    return batch;
  }
}
