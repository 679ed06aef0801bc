package dev.repeatlimit.runtime.internal.call;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.lease.ClaimResult;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Claims all keys of a batch, or none. Keys are ordered, and a batch that meets a running call
 * keeps only the keys before that one while it retries. Of two overlapping batches, the one that
 * holds the lowest shared key therefore proceeds.
 */
final class BatchClaim {
  /** The least time for which a batch waits for an overlapping one to release its keys. */
  private static final long MIN_GRACE_NANOS = MILLISECONDS.toNanos(100);

  /** Bounds the queue in the store, so that each claim of a large batch meets the store timeout. */
  private static final int MAX_PENDING_CLAIMS = 2048;

  private final OperationConfig config;
  private final CallerSnapshot caller;
  private final List<ClaimRequest> requests;
  private final List<ClaimResult> results = new ArrayList<>();

  /** {@code requests} must have distinct keys, in ascending order. */
  BatchClaim(OperationConfig config, CallerSnapshot caller, List<ClaimRequest> requests) {
    this.config = config;
    this.caller = caller;
    this.requests = requests;
  }

  /** Returns a lease or a final state for each request, or throws a transient rejection. */
  List<ClaimResult> acquireAll(boolean isTransactional) {
    long startedAt = System.nanoTime();
    ClaimDeadline deadline = new ClaimDeadline(config);
    DeliveryWait deliveryWait = new DeliveryWait(config, caller);
    try {
      ClaimResult conflict = claimRemaining(isTransactional);
      long graceNanos = Math.max(MIN_GRACE_NANOS, 4 * (System.nanoTime() - startedAt));
      long graceEnd = System.nanoTime() + graceNanos;
      while (conflict != null) {
        ClaimRequest request = requests.get(results.size());
        boolean holdsLowerKey =
            !isTransactional
                && results.stream().anyMatch(result -> result instanceof ClaimResult.Acquired);
        CompletableFuture<?> signal =
            conflict instanceof ClaimResult.Duplicate
                    && holdsLowerKey
                    && System.nanoTime() - graceEnd < 0
                ? config.runtime().leases().registerWaiter(request.key(), graceEnd)
                : deadline.getRetrySignal(conflict, request);
        if (signal == null || !ClaimDeadline.awaitInterruptibly(signal)) {
          // No key stays locked during this wait, in which its lease could expire.
          List<ClaimResult> claimed = List.copyOf(results);
          results.clear();
          release(claimed);
          if (!deliveryWait.awaitRetry(conflict, request)) {
            throw DuplicateHandler.reject(config, conflict, request);
          }
          graceEnd = System.nanoTime() + graceNanos;
        }
        conflict = claimRemaining(isTransactional);
      }
      for (int i = 0; i < results.size(); i++) {
        HeldKeys.add(config.runtime(), requests.get(i).key(), results.get(i));
      }
      return results;
    } catch (Throwable failure) {
      release(results);
      throw failure;
    }
  }

  /** Extends {@link #results} up to the first transient result, and returns that result or null. */
  private @Nullable ClaimResult claimRemaining(boolean isTransactional) {
    while (results.size() < requests.size()) {
      // A transaction cannot give up its locks, so it must stop at the first conflict.
      int end =
          Math.min(requests.size(), results.size() + (isTransactional ? 1 : MAX_PENDING_CLAIMS));
      List<ClaimRequest> pending = requests.subList(results.size(), end);
      List<CompletableFuture<ClaimResult>> replies = new ArrayList<>();
      config
          .runtime()
          .store()
          .sendTogether(() ->
              pending.forEach(request ->
                  replies.add(
                      Futures.send(() ->
                              config
                                  .runtime()
                                  .leases()
                                  .tryClaim(
                                      config.policy(),
                                      request,
                                      caller.transaction(),
                                      isTransactional,
                                      caller.isNested()))
                          .exceptionally(ClaimResult.Unavailable::new))));
      List<ClaimResult> received = replies.stream().map(CompletableFuture::join).toList();
      for (int i = 0; i < received.size(); i++) {
        if (DuplicateHandler.isTransient(received.get(i), pending.get(i))) {
          release(received.subList(i + 1, received.size()));
          return received.get(i);
        }
        results.add(received.get(i));
      }
    }
    return null;
  }

  /**
   * In reverse order, because the first lease owns a transaction that was started for the batch.
   */
  static void release(List<ClaimResult> results) {
    results.reversed().stream()
        .filter(result -> result instanceof ClaimResult.Acquired)
        .map(result -> ((ClaimResult.Acquired) result).lease().finish(null, false))
        .toList()
        .forEach(CompletableFuture::join);
  }
}
