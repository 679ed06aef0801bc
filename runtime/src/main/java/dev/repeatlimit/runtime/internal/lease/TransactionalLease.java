package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.record.KeyState;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A claim inside the caller's transaction. It is invisible until the commit, and a crash rolls it
 * back, so it needs no renewal, retry or cache.
 */
final class TransactionalLease extends AbstractLease {
  private final Store.Enlistment enlistment;
  private final long claimStartedAt = System.nanoTime();
  private final CompletableFuture<ClaimResult> duplicateResult = new CompletableFuture<>();

  TransactionalLease(
      LeaseContext context,
      LeasePolicy policy,
      ClaimRequest request,
      StoredRecord lockRecord,
      Store.Enlistment enlistment) {
    super(context, policy, request, lockRecord);
    this.enlistment = enlistment;
  }

  @Override
  void claim() {
    try {
      Store.Entry entry =
          enlistment.claim(lockRecord.toBytes(), getLockTtlMillis(), request.getFormat1Key());

      if (entry == null) {
        claimResult.complete(new ClaimResult.Acquired(this));
        reportInProgress();
        return;
      }
      claimResult.complete(new ClaimResult.Duplicate(KeyState.fromEntry(entry)));
      unlockWithoutSignal();
    } catch (Throwable failure) {
      rejectClaim(failure);
    }
    // The entry may be an uncommitted record of this transaction.
    duplicateResult.complete(new ClaimResult.Retry());
  }

  @Override
  void rejectClaim(Throwable cause) {
    super.rejectClaim(cause);
    duplicateResult.complete(new ClaimResult.Retry());
  }

  private void reportInProgress() {
    duplicateResult.complete(new ClaimResult.Duplicate(KeyState.fromRecord(lockRecord)));
  }

  @Override
  CompletableFuture<ClaimResult> getDuplicateResult(
      CallerContext.@Nullable Transaction transaction) {
    return duplicateResult;
  }

  @Override
  void sweep(long now) {
    if (!duplicateResult.isDone() && now - claimStartedAt > context.timing().storeTimeoutNanos()) {
      reportInProgress();
    }
  }

  @Override
  public boolean isTransactional() {
    return true;
  }

  /**
   * Throws if a success cannot be recorded, because its writes must not commit without the record.
   */
  @Override
  public CompletableFuture<Void> finish(@Nullable StoredRecord completionRecord, boolean commit) {
    try {
      byte[] bytes = completionRecord == null ? null : completionRecord.toBytes();
      if (commit) {
        enlistment.commit(bytes, policy.durationMillis());
      } else {
        enlistment.rollback(bytes, policy.durationMillis());
      }
      return completedFuture(null);
    } finally {
      unlock(commit && completionRecord != null);
    }
  }
}
