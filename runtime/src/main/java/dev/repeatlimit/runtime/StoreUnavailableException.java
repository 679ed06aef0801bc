package dev.repeatlimit.runtime;

/** The store failed, or did not reply within the store timeout. Nothing ran. */
public final class StoreUnavailableException extends IdempotencyException {
  private static final long serialVersionUID = 1;

  /**
   * Creates a rejection for {@code operation}. The message of {@code cause} must contain no key.
   */
  public StoreUnavailableException(String operation, Throwable cause) {
    super(operation, operation + ": the store is unavailable: " + cause.getMessage(), cause, true);
  }
}
