package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.record.KeyState;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A lease that holds the local lock of its key, and answers the local duplicates. */
abstract class AbstractLease implements Lease {
  /** The record that a finished call leaves if {@code transaction} commits. */
  record Uncommitted(CallerContext.Transaction transaction, @Nullable StoredRecord record) {}

  final LeaseContext context;
  final LeasePolicy policy;
  final ClaimRequest request;
  final String key;
  final StoredRecord lockRecord;
  final CompletableFuture<ClaimResult> claimResult = new CompletableFuture<>();
  volatile @Nullable StoredRecord completionRecord;
  volatile @Nullable Uncommitted uncommitted;

  AbstractLease(
      LeaseContext context, LeasePolicy policy, ClaimRequest request, StoredRecord lockRecord) {
    this.context = context;
    this.policy = policy;
    this.request = request;
    this.key = request.key();
    this.lockRecord = lockRecord;
  }

  /** Sends the claim, which completes {@link #claimResult} within the store timeout. */
  abstract void claim();

  /** Ends a lease whose claim was never sent. */
  void rejectClaim(Throwable cause) {
    unlock(true);
    claimResult.complete(new ClaimResult.Unavailable(cause));
  }

  /** Sends the requests and applies the timeouts that are due at {@code now}. */
  abstract void sweep(long now);

  /** Whether the method has ended, and the store has yet to confirm that. */
  boolean isFinishing() {
    return false;
  }

  /** Stops retrying a finish that the store has not confirmed. */
  void abandonFinish() {}

  @Override
  public final StoredRecord getLockRecord() {
    return lockRecord;
  }

  @Override
  public final void markUncommitted(
      CallerContext.Transaction transaction, @Nullable StoredRecord completionRecord) {
    uncommitted = new Uncommitted(transaction, completionRecord);
  }

  /** Returns the result for a local duplicate in {@code transaction}, without a store request. */
  CompletableFuture<ClaimResult> getDuplicateResult(
      CallerContext.@Nullable Transaction transaction) {
    return claimResult.thenApply(result ->
        result instanceof ClaimResult.Acquired
            ? new ClaimResult.Duplicate(getVisibleState(transaction))
            : result);
  }

  final KeyState getVisibleState(CallerContext.@Nullable Transaction transaction) {
    Uncommitted pending = uncommitted;
    StoredRecord record =
        pending != null && pending.transaction().equals(transaction)
            ? pending.record()
            : completionRecord;
    return KeyState.fromRecord(record == null ? lockRecord : record);
  }

  final long getLockTtlMillis() {
    return NANOSECONDS.toMillis(context.timing().leaseNanos()) + policy.getHoldMillis();
  }

  /**
   * Removes the local lock of a lease that never owned the key, which changes nothing for waiters.
   */
  final void unlockWithoutSignal() {
    context.removeLocalLock().accept(key, this);
  }

  /**
   * Removes the local lock, and signals all waiters, or only the one that can claim the key next.
   */
  final void unlock(boolean signalsAll) {
    unlockWithoutSignal();
    if (signalsAll) {
      context.waiters().signalAll(key);
    } else {
      context.waiters().signalNext(key);
    }
  }
}
