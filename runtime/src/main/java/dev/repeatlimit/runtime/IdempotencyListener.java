package dev.repeatlimit.runtime;

/**
 * Receives the outcome of each call, and each incident. It must not block; an exception from it is
 * logged and ignored.
 */
@FunctionalInterface
public interface IdempotencyListener {
  /** Called once with each call's outcome, and once for each incident. */
  void onEvent(String operation, Event event);

  /** The outcome of a call, or an incident beside it. */
  enum Event {
    /** The method ran and succeeded. */
    SUCCEEDED,
    /** The method threw, its result was not a success, or its transaction rolled back. */
    FAILED,
    /** A duplicate returned without running. */
    SKIPPED,
    /** A duplicate got the first result. */
    REPLAYED,
    /** The caller got an {@link InProgressException}. */
    IN_PROGRESS,
    /** The caller got an {@link AlreadyDoneException}. */
    ALREADY_DONE,
    /** The caller got an {@link OutcomeUnknownException}. */
    OUTCOME_UNKNOWN,
    /** The caller got a {@link PayloadMismatchException}. */
    PAYLOAD_MISMATCH,
    /** The caller got an {@link InvalidKeyException}. */
    INVALID_KEY,
    /** The caller got a {@link StoreUnavailableException}. */
    STORE_UNAVAILABLE,
    /** Incident: a running call's lock record was missing, so a duplicate may have run. */
    LEASE_LOST,
    /** Incident: the store did not confirm the finish of a call in time. It is retried. */
    FINISH_DELAYED,
    /** Incident: a completion record was never confirmed, so a duplicate may run. */
    FINISH_ABANDONED,
    /** Incident: a result cannot be replayed, so duplicates are rejected instead. */
    RESULT_NOT_REPLAYABLE,
    /** Incident: {@code successWhen} threw, so the key is blocked. */
    SUCCESS_TEST_FAILED,
    /** Incident: a key has a record that this version cannot read, so it is blocked. */
    UNREADABLE_RECORD;

    /** Whether this is an incident, and not the outcome of a call. */
    public boolean isIncident() {
      return compareTo(LEASE_LOST) >= 0;
    }
  }
}
