package dev.repeatlimit.runtime;

/**
 * The method of {@link #operation} started, and failed because another guarded call inside it was
 * rejected. That rejection says nothing about this call's own key.
 */
public final class NestedRejectionException extends IdempotencyException {
  private static final long serialVersionUID = 1;

  /**
   * Not the cause, because exception handlers that match causes would take it for this call's own.
   */
  private final IdempotencyException rejection;

  /** Creates the failure of {@code operation}, whose method threw {@code rejection}. */
  public NestedRejectionException(String operation, IdempotencyException rejection) {
    super(
        operation,
        operation
            + ": a nested call of "
            + rejection.operation()
            + " was rejected with "
            + rejection.getClass().getSimpleName(),
        rejection.getCause());
    this.rejection = rejection;
  }

  /** Returns the rejection of the nested call. */
  public IdempotencyException getRejection() {
    return rejection;
  }

  /** Whether the nested key was locked or the store unavailable, so that a retry may succeed. */
  public boolean isTransient() {
    return rejection instanceof InProgressException
        || rejection instanceof StoreUnavailableException;
  }
}
