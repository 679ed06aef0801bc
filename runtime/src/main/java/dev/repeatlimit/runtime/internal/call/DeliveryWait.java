package dev.repeatlimit.runtime.internal.call;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.lease.ClaimResult;
import dev.repeatlimit.runtime.internal.record.KeyState;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Makes one blocking call of a message consumer wait for a locked key or an unavailable store,
 * because a broker counts redeliveries and then drops the message.
 */
final class DeliveryWait {
  /** Also the least time before a redelivery, so that an abandoned message cannot spin. */
  private static final long RETRY_INTERVAL_MILLIS = 1000;

  /** Long enough for the lock of a crashed process to expire. */
  private static final int TIMEOUT_LEASE_COUNT = 2;

  private final OperationConfig config;
  private final CallerSnapshot caller;
  private CallerContext.@Nullable Delivery delivery;
  private long startedAt;

  DeliveryWait(OperationConfig config, CallerSnapshot caller) {
    this.config = config;
    this.caller = caller;
  }

  /**
   * Returns true when the claim is to be repeated, and false at once if {@code result} is final.
   * Throws the exception of {@link CallerContext.Delivery#abandon} if the wait cannot continue.
   */
  boolean awaitRetry(ClaimResult result, ClaimRequest request) {
    RuntimeContext runtime = config.runtime();
    if (!DuplicateHandler.isTransient(result, request)
        || (result instanceof ClaimResult.Duplicate(KeyState state)
            && HeldKeys.isOwnLock(runtime, request.key(), state))) {
      return false;
    }
    if (delivery == null) {
      delivery = runtime.callerContext().findDelivery();
      startedAt = System.nanoTime();
    }
    CallerContext.Delivery current = delivery;
    if (current == null) {
      return false;
    }
    RuntimeException rejection = DuplicateHandler.reject(config, result, request);
    CompletableFuture<?> signal =
        result instanceof ClaimResult.Duplicate
            ? runtime
                .leases()
                .registerWaiter(
                    request.key(), System.nanoTime() + MILLISECONDS.toNanos(RETRY_INTERVAL_MILLIS))
            : new CompletableFuture<Boolean>()
                .completeOnTimeout(true, RETRY_INTERVAL_MILLIS, MILLISECONDS);
    if (!ClaimDeadline.awaitInterruptibly(signal)
        || current.isStopping()
        || hasTimedOut(result, request)) {
      throw current.abandon(rejection);
    }
    return true;
  }

  /**
   * A wait has a timeout only if it may never succeed. Every cycle of waiting threads has one that
   * holds a greater key than it requests, and a failed statement can abort the caller's
   * transaction.
   */
  private boolean hasTimedOut(ClaimResult result, ClaimRequest request) {
    RuntimeContext runtime = config.runtime();
    return System.nanoTime() - startedAt > TIMEOUT_LEASE_COUNT * runtime.timing().leaseNanos()
        && ((result instanceof ClaimResult.Duplicate
                && HeldKeys.holdsGreaterKey(runtime, request.key()))
            || (caller.transaction() != null && config.canEnlist()));
  }
}
