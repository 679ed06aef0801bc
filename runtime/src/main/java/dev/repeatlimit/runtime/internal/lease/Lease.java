package dev.repeatlimit.runtime.internal.lease;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call's ownership of its key. */
public interface Lease {
  /** Returns the lock record, from which the completion record is derived. */
  StoredRecord getLockRecord();

  /** Whether the record commits and rolls back with the call's own writes. */
  boolean isTransactional();

  /** Shows {@code completionRecord} to later calls in {@code transaction}, before it has ended. */
  void markUncommitted(
      CallerContext.Transaction transaction, @Nullable StoredRecord completionRecord);

  /**
   * Writes {@code completionRecord}, or releases the lock if it is null. The future completes
   * normally, within the store timeout.
   *
   * @param commit false to roll back a transaction that was started for this lease
   */
  CompletableFuture<Void> finish(@Nullable StoredRecord completionRecord, boolean commit);
}
