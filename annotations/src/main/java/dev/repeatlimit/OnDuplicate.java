package dev.repeatlimit;

/** The answer to a duplicate of a successful call. */
public enum OnDuplicate {
  /** Throws an {@code AlreadyDoneException}. */
  REJECT,
  /** Returns normally. Only for methods with no result. */
  SKIP,
  /** Returns a copy of the first result. */
  REPLAY
}
