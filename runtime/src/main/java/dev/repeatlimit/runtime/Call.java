package dev.repeatlimit.runtime;

import dev.repeatlimit.runtime.internal.call.Execution;
import org.jspecify.annotations.Nullable;

/**
 * A call that owns its key, or a duplicate that has an answer. Unless it {@link #isDuplicate}, run
 * the method, and then call {@link #returned} or {@link #failed} exactly once.
 */
public final class Call<R extends @Nullable Object> {
  private final String operation;
  private final @Nullable Execution execution;
  private final @Nullable Object firstResult;

  Call(String operation, @Nullable Execution execution, @Nullable Object firstResult) {
    this.operation = operation;
    this.execution = execution;
    this.firstResult = firstResult;
  }

  /** Whether the method must not run, and the caller gets {@link #firstResult} instead. */
  public boolean isDuplicate() {
    return execution == null;
  }

  /** Returns a copy of the first call's result, or null if the duplicate is skipped. */
  @SuppressWarnings({"unchecked", "NullAway"}) // The codec created it from R's own type.
  public R firstResult() {
    return (R) firstResult;
  }

  /**
   * Records that the method returned {@code result}, and waits for the store. If {@code result} is
   * a {@link java.util.concurrent.CompletionStage}, the key stays locked until that completes.
   *
   * @throws IllegalArgumentException if {@code result} is other work that has not happened yet
   */
  public void returned(@Nullable R result) {
    requireExecution().finishBlocking(result);
  }

  /** Records that the method failed, as {@code onFailure} says, and waits for the store. */
  public void failed() {
    requireExecution().finishFailed(null).join();
  }

  /**
   * As {@link #failed()}, and applies {@code releaseOn} and {@code blockOn} to {@code failure}.
   *
   * @throws NestedRejectionException if {@code failure} is the rejection of another guarded call
   */
  public void failed(Throwable failure) {
    requireExecution().finishFailed(failure).join();
    requireExecution().throwIfNested(failure);
  }

  private Execution requireExecution() {
    if (execution == null) {
      throw new IllegalStateException(
          operation + ": returned() or failed() was called on a duplicate");
    }
    return execution;
  }
}
