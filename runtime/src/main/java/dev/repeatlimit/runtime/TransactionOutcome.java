package dev.repeatlimit.runtime;

/** How a transaction ended. */
public enum TransactionOutcome {
  /** Its writes are durable. */
  COMMITTED,
  /** Its writes are discarded. */
  ROLLED_BACK,
  /** The commit was sent, and its reply was lost. */
  UNKNOWN
}
