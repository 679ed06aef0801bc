package dev.repeatlimit.runtime;

import dev.repeatlimit.runtime.internal.call.BatchExecution;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The claimed elements of one batch. Unless it {@link #isEmpty}, run the method with {@link
 * #getElements}, and then call {@link #returned} or {@link #failed} exactly once.
 */
public final class BatchCall<E extends @Nullable Object> {
  private final BatchExecution<E> execution;

  BatchCall(BatchExecution<E> execution) {
    this.execution = execution;
  }

  /** Whether no element is new, so that the method must not run. */
  public boolean isEmpty() {
    return execution.isEmpty();
  }

  /** Returns a modifiable list of the new elements, in their original order. */
  public List<E> getElements() {
    return execution.getElements();
  }

  /**
   * Records a success for each new element, and waits for the store.
   *
   * @throws IdempotencyException if another element of the batch was permanently rejected
   */
  public void returned() {
    execution.finishReturned();
  }

  /** As {@link Call#failed(Throwable)}, for each new element. */
  public void failed(Throwable failure) {
    execution.finishFailed(failure);
  }
}
