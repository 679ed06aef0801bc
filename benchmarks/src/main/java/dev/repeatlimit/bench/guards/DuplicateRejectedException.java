package dev.repeatlimit.bench.guards;

/** Thrown by the other guard implementations for a duplicate. */
public final class DuplicateRejectedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  DuplicateRejectedException() {
    super("This request was already submitted.");
  }
}
