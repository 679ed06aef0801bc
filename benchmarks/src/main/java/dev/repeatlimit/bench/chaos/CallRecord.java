package dev.repeatlimit.bench.chaos;

/**
 * One recorded call. Times are {@link System#nanoTime}, which all processes of a machine share. A
 * time is 0 if the call did not reach that step.
 */
record CallRecord(
    int process,
    long key,
    long invoked,
    long started,
    long ended,
    long returned,
    boolean methodFailed,
    Outcome outcome) {
  enum Outcome {
    /** The process was killed before the call returned. */
    NONE,
    /** The method's own result or exception. */
    METHOD_OUTCOME,
    IN_PROGRESS,
    ALREADY_DONE,
    /** A rejection without a stated reason. */
    REJECTED,
    /** Any other exception. */
    ERROR
  }

  boolean hasStarted() {
    return started != 0;
  }

  boolean hasSucceeded() {
    return ended != 0 && !methodFailed;
  }
}
