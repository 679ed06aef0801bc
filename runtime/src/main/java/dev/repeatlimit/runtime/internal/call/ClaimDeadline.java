package dev.repeatlimit.runtime.internal.call;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.lease.ClaimResult;
import dev.repeatlimit.runtime.internal.record.KeyState;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Decides whether, and when, one call repeats a claim that did not acquire its key. */
final class ClaimDeadline {
  private final OperationConfig config;
  private final long deadline;

  /** Starts the wait time of {@code config}. */
  ClaimDeadline(OperationConfig config) {
    this.config = config;
    this.deadline =
        config.waitMillis() > 0 ? System.nanoTime() + MILLISECONDS.toNanos(config.waitMillis()) : 0;
  }

  /** Returns a future that completes when the claim is to be repeated, or null if it is final. */
  @Nullable CompletableFuture<?> getRetrySignal(ClaimResult result, ClaimRequest request) {
    return switch (result) {
      case ClaimResult.Retry _ -> completedFuture(null);
      case ClaimResult.Duplicate(KeyState state)
          when config.waitMillis() > 0
              && state.status() == Status.IN_PROGRESS
              && !DuplicateHandler.hasFingerprintMismatch(request, state)
              && System.nanoTime() - deadline < 0 ->
          config.runtime().leases().registerWaiter(request.key(), deadline);
      default -> null;
    };
  }

  /** Returns false, with the interrupt status set, if the thread is interrupted. */
  static boolean awaitInterruptibly(CompletableFuture<?> signal) {
    try {
      signal.get();
      return true;
    } catch (InterruptedException _) {
      Futures.cancel(signal);
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException e) {
      throw new IllegalStateException("a waiter's signal always completes normally", e);
    }
  }
}
