package dev.repeatlimit.runtime;

/** The key was used before with another fingerprint. Nothing ran. */
public final class PayloadMismatchException extends IdempotencyException {
  private static final long serialVersionUID = 1;

  /** Creates a rejection for {@code operation}. */
  public PayloadMismatchException(String operation) {
    super(operation, operation + ": this key was already used for a different request");
  }
}
