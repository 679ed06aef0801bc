package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.lease.ClaimResult;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Claims the key of one call, and repeats the claim while the call may wait for a running one. */
public final class ClaimRetryLoop {
  private final OperationConfig config;
  private final ClaimRequest request;
  private final CallerSnapshot caller;
  private final ClaimDeadline deadline;

  /** Starts the wait time of {@code config}. */
  public ClaimRetryLoop(OperationConfig config, ClaimRequest request, CallerSnapshot caller) {
    this.config = config;
    this.request = request;
    this.caller = caller;
    this.deadline = new ClaimDeadline(config);
  }

  /**
   * Blocks until there is a final result. An interrupt ends a wait for another call, but not a wait
   * for the store, which may have granted the claim. The interrupt remains set.
   *
   * @param isBlocking whether the whole call runs on this thread
   */
  public ClaimResult acquireLease(boolean isBlocking) {
    DeliveryWait deliveryWait = new DeliveryWait(config, caller);
    while (true) {
      ClaimResult result = tryClaim(isBlocking).join();
      if (isBlocking) {
        HeldKeys.add(config.runtime(), request.key(), result);
      }
      CompletableFuture<?> retrySignal = deadline.getRetrySignal(result, request);
      if ((retrySignal == null || !ClaimDeadline.awaitInterruptibly(retrySignal))
          && !deliveryWait.awaitRetry(result, request)) {
        return result;
      }
    }
  }

  /**
   * Completes {@code finalResult} without blocking. Stops waiting once {@code cancellation} is
   * done.
   */
  void acquireLeaseAsync(CompletableFuture<ClaimResult> finalResult, Future<?> cancellation) {
    tryClaim(false)
        .thenAccept(result -> {
          CompletableFuture<?> retrySignal =
              cancellation.isDone() && result instanceof ClaimResult.Duplicate
                  ? null
                  : deadline.getRetrySignal(result, request);
          if (retrySignal == null) {
            finalResult.complete(result);
          } else {
            retrySignal.thenRun(() -> acquireLeaseAsync(finalResult, cancellation));
          }
        })
        .exceptionally(failure -> {
          finalResult.complete(new ClaimResult.Unavailable(Futures.unwrap(failure)));
          return null;
        });
  }

  private CompletableFuture<ClaimResult> tryClaim(boolean isBlocking) {
    return config
        .runtime()
        .leases()
        .tryClaim(config.policy(), request, caller.transaction(), isBlocking, caller.isNested());
  }
}
