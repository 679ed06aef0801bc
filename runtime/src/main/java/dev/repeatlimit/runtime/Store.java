package dev.repeatlimit.runtime;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Holds one opaque, expiring record for each key. Every method is atomic, returns without blocking,
 * and may be repeated with the same arguments.
 *
 * <p>If a future fails, or the caller cancels it after its timeout, the write may or may not have
 * happened. Its exception must not contain the key.
 */
public interface Store {
  /**
   * Writes {@code record} if {@code key} is absent or already has an equal record.
   *
   * @return null if it was written, or else the existing entry
   */
  CompletableFuture<@Nullable Entry> claim(String key, byte[] record, long ttlMillis);

  /**
   * Writes {@code record} if {@code key} has {@code expected} or {@code record}; returns whether it
   * did.
   */
  CompletableFuture<Boolean> replace(String key, byte[] expected, byte[] record, long ttlMillis);

  /** Deletes {@code key} if it has {@code expected}; returns whether it did. */
  CompletableFuture<Boolean> remove(String key, byte[] expected);

  /** Returns the entry of {@code key}, or null if it is absent. */
  CompletableFuture<@Nullable Entry> read(String key);

  /**
   * Prepares the store for an {@link Idempotency}, whose construction fails if this throws. It may
   * block for up to {@code timeout}.
   *
   * @param keyPrefix the text with which all keys of that instance begin
   * @param timeout how long its callers wait for a reply
   */
  default void initialize(String keyPrefix, Duration timeout) {}

  /**
   * Returns the key to use for all requests of one call. It is invoked once, on the calling thread.
   */
  default String resolveKey(String key) {
    return key;
  }

  /**
   * Runs {@code requests}, and may delay the requests that it makes on this thread until it
   * returns, so that they share round trips. It must not wait for a reply.
   */
  default void sendTogether(Runnable requests) {
    requests.run();
  }

  /** Returns false if a request costs no more than a lookup in a local cache. */
  default boolean isRemote() {
    return true;
  }

  /** Returns non-null if a call on this thread is to write its record in its own transaction. */
  default @Nullable Enlistment enlist(String key) {
    return null;
  }

  /** A record, and its remaining time to live. */
  @SuppressWarnings("ArrayRecordComponent") // Records may be large, so they are not copied.
  record Entry(byte[] record, long ttlMillis) {
    /** An open transaction has written the key, so its record is not visible. */
    public static final Entry UNCOMMITTED = new Entry(new byte[0], -1);
  }

  /** One call's record inside a transaction. The methods block the calling thread. */
  interface Enlistment {
    /**
     * As {@link Store#claim}. If it returns null, {@link #commit} or {@link #rollback} follows.
     *
     * @param format1Key if not null, another key whose entry also prevents the claim
     */
    @Nullable Entry claim(byte[] record, long ttlMillis, @Nullable String format1Key);

    /**
     * Replaces the lock record with {@code record}, or deletes it, to commit with the call's
     * writes.
     */
    void commit(byte @Nullable [] record, long ttlMillis);

    /**
     * Rolls back a transaction that was started for the call. In a joined transaction, which its
     * owner may still commit, it replaces the lock record with {@code record}, or deletes it. Never
     * throws.
     */
    void rollback(byte @Nullable [] record, long ttlMillis);
  }
}
