package dev.repeatlimit.runtime;

/** The state of one key. */
public enum Status {
  /** The key has no record. */
  ABSENT,
  /** A call is running. */
  IN_PROGRESS,
  /** A call has succeeded. */
  DONE,
  /** The key is blocked: see {@link OutcomeUnknownException}. */
  OUTCOME_UNKNOWN
}
