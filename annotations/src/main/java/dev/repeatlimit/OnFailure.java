package dev.repeatlimit;

/** What an exception or a crash does to the key. */
public enum OnFailure {
  /** The key is released, so that the call can be retried. */
  RELEASE,
  /** Retries get an {@code OutcomeUnknownException} for the operation's duration. */
  BLOCK
}
