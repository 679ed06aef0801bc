package dev.repeatlimit.runtime;

import org.jspecify.annotations.Nullable;

/** The parent of all exceptions that the guard throws. */
public abstract sealed class IdempotencyException extends RuntimeException
    permits RepeatExecutionException,
        PayloadMismatchException,
        InvalidKeyException,
        StoreUnavailableException,
        NestedRejectionException {
  private static final long serialVersionUID = 1;

  private final String operation;

  IdempotencyException(String operation, String message) {
    super(message);
    this.operation = operation;
  }

  /** A null {@code cause} can be set later, which broker adapters do. */
  IdempotencyException(String operation, String message, @Nullable Throwable cause) {
    this(operation, message);
    if (cause != null) {
      super.initCause(cause);
    }
  }

  IdempotencyException(String operation, String message, Throwable cause, boolean hasStackTrace) {
    super(message, cause, true, hasStackTrace);
    this.operation = operation;
  }

  /** Returns the name of the operation. */
  public String operation() {
    return operation;
  }
}
