package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.record.KeyState;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Caches {@code done} records for one second, which is how long a forgotten key may stay rejected.
 */
final class CompletionCache {
  private static final int MAX_BYTES = 16 << 20;
  private static final int ENTRY_OVERHEAD_BYTES = 400;
  private static final Duration CACHE_TTL = Duration.ofSeconds(1);
  private static final CompletableFuture<Boolean> CONFIRMED = completedFuture(true);

  private record CachedState(
      KeyState state, CompletableFuture<Boolean> write, long expiresAt, int weight) {}

  private final boolean enabled;
  private final Cache<String, CachedState> cache =
      Caffeine.newBuilder()
          .maximumWeight(MAX_BYTES)
          .<String, CachedState>weigher((_, cached) -> cached.weight())
          .expireAfterWrite(CACHE_TTL)
          .executor(Runnable::run)
          .build();

  CompletionCache(boolean enabled) {
    this.enabled = enabled;
  }

  @Nullable KeyState get(String key) {
    CachedState cached = enabled ? cache.getIfPresent(key) : null;
    return cached != null
            && System.nanoTime() - cached.expiresAt() < 0
            && Futures.isConfirmed(cached.write())
        ? cached.state()
        : null;
  }

  /**
   * Caches a record that the store has returned, and that lives {@code ttlMillis} after {@code
   * sentAt}.
   */
  void put(String key, KeyState state, long sentAt, long ttlMillis) {
    putPending(key, state, CONFIRMED, sentAt, ttlMillis);
  }

  /**
   * As {@link #put}, for a record that counts once {@code write} is confirmed. The waiting caller
   * thus does this work, and not the store's I/O thread.
   */
  void putPending(
      String key, KeyState state, CompletableFuture<Boolean> write, long sentAt, long ttlMillis) {
    StoredRecord record = state.record();
    if (enabled && record != null && state.status() == Status.DONE) {
      // Stores round to milliseconds, so the record may expire within its last one.
      long ttlNanos = MILLISECONDS.toNanos(Math.min(ttlMillis - 1, CACHE_TTL.toMillis()));
      byte[] result = record.result();
      int weight = ENTRY_OVERHEAD_BYTES + 2 * key.length() + (result == null ? 0 : result.length);
      cache.put(key, new CachedState(state, write, sentAt + ttlNanos, weight));
    }
  }

  void invalidate(String key) {
    cache.invalidate(key);
  }

  void evictExpired() {
    cache.cleanUp();
  }
}
