package dev.repeatlimit.runtime;

/** A duplicate was rejected. That is an ordinary outcome, so it has no stack trace. */
public abstract sealed class RepeatExecutionException extends IdempotencyException
    permits InProgressException, AlreadyDoneException, OutcomeUnknownException {
  private static final long serialVersionUID = 1;

  RepeatExecutionException(String operation, String message) {
    super(operation, message);
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It accesses no state.
  public Throwable fillInStackTrace() {
    return this;
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // The message must stay exactly the user's.
  public String toString() {
    return super.toString() + " [" + operation() + "]";
  }
}
