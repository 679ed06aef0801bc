package dev.repeatlimit.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a framework knows about the caller. All methods are invoked on the calling thread. */
public interface CallerContext {
  /** A caller with no transaction and no identity. */
  CallerContext NONE = new CallerContext() {};

  /** Returns the caller's open transaction. Two results for one transaction must be equal. */
  default @Nullable Transaction transaction() {
    return null;
  }

  /** Returns the caller's name. A stored result is replayed only to the caller that produced it. */
  default @Nullable String principal() {
    return null;
  }

  /**
   * Returns the caller of an operation that replays results. By default it is {@link #principal}.
   */
  default Identity getIdentity() {
    String principal = principal();
    return new Identity(principal, principal, () -> {});
  }

  /**
   * Returns an executor that runs tasks on {@code executor} with the caller's thread-local state.
   */
  default Executor propagateContext(Executor executor) {
    return executor;
  }

  /**
   * Returns the message that this thread is consuming, or null. Invoked only when a blocking call
   * finds its key locked or the store unavailable. With a delivery, that call waits and is not
   * rejected.
   */
  default @Nullable Delivery findDelivery() {
    return null;
  }

  /**
   * Reports that the element at {@code index} of the batch being claimed is permanently rejected.
   */
  default void onElementRejected(int index, IdempotencyException rejection) {}

  /** A message that a broker has delivered to the calling thread. */
  interface Delivery {
    /** Whether the consumer is stopping, which ends the wait. Polled at least once a second. */
    boolean isStopping();

    /**
     * Returns the exception that makes the broker redeliver the message, after a wait has ended
     * with {@code rejection}.
     */
    default RuntimeException abandon(RuntimeException rejection) {
      return rejection;
    }
  }

  /**
   * The caller to whom results are bound.
   *
   * @param callerId stored, as a digest, with this call's result; null for an anonymous caller
   * @param principal a second identity whose results this caller may read. Stored format 1 bound
   *     results to the principal alone.
   * @param onReplay runs before a result is replayed to this caller
   */
  record Identity(@Nullable String callerId, @Nullable String principal, Runnable onReplay) {}

  /** A transaction that can still undo the writes of a guarded method. */
  interface Transaction {
    /**
     * Registers {@code action} for the outcome of the writes that are made from now on. The caller
     * must not continue until the action's future has completed.
     */
    void onCompletion(Function<TransactionOutcome, CompletableFuture<?>> action);
  }
}
