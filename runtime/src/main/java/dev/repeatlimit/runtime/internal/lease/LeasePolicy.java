package dev.repeatlimit.runtime.internal.lease;

/**
 * The options of one operation that its leases depend on.
 *
 * @param blocksOnCrash whether the lock record blocks the key after its lease has expired
 * @param mayEnlist whether the record may be written in the caller's transaction
 */
public record LeasePolicy(
    String operation, long durationMillis, boolean blocksOnCrash, boolean mayEnlist) {
  /** Returns how long a lock record outlives its lease. */
  long getHoldMillis() {
    return blocksOnCrash ? durationMillis : 0;
  }
}
