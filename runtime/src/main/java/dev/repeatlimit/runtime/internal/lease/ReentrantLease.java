package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The lock of a call that left no completion record and waits for its transaction to end. A later
 * call in that transaction is not a duplicate, so it runs under the same lock.
 */
record ReentrantLease(StoredRecord lockRecord, Runnable onFinish) implements Lease {
  @Override
  public StoredRecord getLockRecord() {
    return lockRecord;
  }

  @Override
  public boolean isTransactional() {
    return false;
  }

  @Override
  public void markUncommitted(
      CallerContext.Transaction transaction, @Nullable StoredRecord completionRecord) {
    onFinish.run();
  }

  @Override
  public CompletableFuture<Void> finish(@Nullable StoredRecord completionRecord, boolean commit) {
    onFinish.run();
    return completedFuture(null);
  }
}
