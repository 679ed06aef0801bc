package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Releases lock records whose claim or release the store never confirmed. A claim that timed out
 * may reach the store after its release, so the release repeats until it succeeds or the record
 * would have expired.
 */
final class OrphanedLockCleaner {
  /** Further locks are left to expire, so that an outage cannot exhaust the heap. */
  private static final int CAPACITY = 4096;

  private static final long INITIAL_BACKOFF_NANOS = MILLISECONDS.toNanos(50);
  private static final long MAX_RETRY_MILLIS = Duration.ofMinutes(10).toMillis();

  private final Store store;
  private final long timeoutNanos;
  private final Map<ByteBuffer, OrphanedLock> locksByRecord = new ConcurrentHashMap<>();
  private final Collection<OrphanedLock> locks = locksByRecord.values();

  OrphanedLockCleaner(Store store, long timeoutNanos) {
    this.store = store;
    this.timeoutNanos = timeoutNanos;
  }

  void add(String key, byte[] lockRecord, long ttlMillis) {
    if (locks.size() < CAPACITY) {
      locksByRecord.put(
          ByteBuffer.wrap(lockRecord),
          new OrphanedLock(key, lockRecord, Math.min(ttlMillis, MAX_RETRY_MILLIS)));
    }
  }

  /** Whether {@code record} is a lock record of this instance that no call holds. */
  boolean contains(byte[] record) {
    return !locks.isEmpty() && locksByRecord.containsKey(ByteBuffer.wrap(record));
  }

  boolean isEmpty() {
    return locks.isEmpty();
  }

  boolean hasUnansweredRelease() {
    return locks.stream().anyMatch(lock -> lock.missCount == 0);
  }

  void clear() {
    locks.clear();
  }

  void sweep(long now) {
    locks.removeIf(lock -> lock.advance(now));
  }

  /** Modified only by the sweep. */
  private final class OrphanedLock {
    private final String key;
    private final byte[] lockRecord;
    private final long addedAt = System.nanoTime();
    private final long retryNanos;
    private @Nullable CompletableFuture<Boolean> release;
    private long sentAt;
    private long nextRequestAt = addedAt;
    private volatile int missCount;

    OrphanedLock(String key, byte[] lockRecord, long retryMillis) {
      this.key = key;
      this.lockRecord = lockRecord;
      this.retryNanos = MILLISECONDS.toNanos(retryMillis);
    }

    /** Returns true once the lock record is released or has expired. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    boolean advance(long now) {
      CompletableFuture<Boolean> reply = release;
      if (reply == null && now - addedAt > retryNanos + timeoutNanos) {
        return true;
      } else if (reply == null && now - nextRequestAt >= 0) {
        sentAt = now;
        release = Futures.send(() -> store.remove(key, lockRecord));
      } else if (reply != null && (reply.isDone() || now - sentAt > timeoutNanos)) {
        release = null;
        Futures.cancel(reply);
        nextRequestAt =
            now
                + (reply.isCompletedExceptionally()
                    ? Math.min(LeaseTiming.MAX_RETRY_DELAY_NANOS, now - addedAt)
                    : INITIAL_BACKOFF_NANOS << missCount++);
        return Futures.isConfirmed(reply);
      }
      return false;
    }
  }
}
