package dev.repeatlimit.runtime.memory;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.repeatlimit.runtime.Store;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Stores records on the heap, for tests and for a single process that may lose them on a restart.
 * When it is full it rejects new keys; it never evicts a live one.
 */
public final class InMemoryStore implements Store {
  private static final int DEFAULT_MAX_KEYS = 1_000_000;
  private static final int DELETIONS_PER_CLAIM = 2;

  @SuppressWarnings("ArrayRecordComponent")
  private record StoredEntry(String key, byte[] record, long expiresAt, long sequenceNumber)
      implements Comparable<StoredEntry> {
    long estimateBytes() {
      return 170L + key.length() + record.length;
    }

    @Override
    public int compareTo(StoredEntry other) {
      return expiresAt == other.expiresAt
          ? Long.compare(sequenceNumber, other.sequenceNumber)
          : Long.compare(expiresAt, other.expiresAt);
    }
  }

  private final Map<String, StoredEntry> entries = new ConcurrentHashMap<>();
  private final int maxKeys;
  private final long maxBytes = Runtime.getRuntime().maxMemory() / 4;
  private final LongSupplier millis;

  // Writers hold this object's monitor, which guards the fields below. Readers need none.
  private final TreeSet<StoredEntry> byExpiry = new TreeSet<>();
  private long totalBytes;
  private long writeCount;

  private InMemoryStore(int maxKeys, LongSupplier millis) {
    if (maxKeys <= 0) {
      throw new IllegalArgumentException("maxKeys must be above 0, but is " + maxKeys);
    }
    this.maxKeys = maxKeys;
    this.millis = millis;
  }

  /** A store for up to a million keys, or a quarter of the heap. */
  public static InMemoryStore create() {
    return create(DEFAULT_MAX_KEYS);
  }

  /** A store for up to this many keys, or a quarter of the heap. */
  public static InMemoryStore create(int maxKeys) {
    long origin = System.nanoTime();
    return new InMemoryStore(maxKeys, () -> NANOSECONDS.toMillis(System.nanoTime() - origin));
  }

  /** A store whose records expire by a clock that a test controls. */
  public static InMemoryStore create(InstantSource clock) {
    return new InMemoryStore(DEFAULT_MAX_KEYS, clock::millis);
  }

  @Override
  public synchronized CompletableFuture<@Nullable Entry> claim(
      String key, byte[] record, long ttlMillis) {
    long now = millis.getAsLong();
    deleteExpired(now);
    StoredEntry entry = findLive(key, now);
    if (entry != null && !Arrays.equals(entry.record(), record)) {
      return completedFuture(new Entry(entry.record(), entry.expiresAt() - now));
    }
    if (entry == null && isFull()) {
      return failedFuture(
          new IllegalStateException(
              "the in-memory store is full, with " + entries.size() + " keys"));
    }
    put(key, record, now + ttlMillis);
    return completedFuture(null);
  }

  @Override
  public synchronized CompletableFuture<Boolean> replace(
      String key, byte[] expected, byte[] record, long ttlMillis) {
    long now = millis.getAsLong();
    StoredEntry entry = findLive(key, now);
    boolean matches = hasRecord(entry, expected) || hasRecord(entry, record);
    if (matches) {
      put(key, record, now + ttlMillis);
    }
    return completedFuture(matches);
  }

  @Override
  public synchronized CompletableFuture<Boolean> remove(String key, byte[] expected) {
    boolean matches = hasRecord(findLive(key, millis.getAsLong()), expected);
    if (matches) {
      deleteEntry(key);
    }
    return completedFuture(matches);
  }

  @Override
  public CompletableFuture<@Nullable Entry> read(String key) {
    long now = millis.getAsLong();
    StoredEntry entry = findLive(key, now);
    return completedFuture(
        entry == null ? null : new Entry(entry.record(), entry.expiresAt() - now));
  }

  @Override
  public boolean isRemote() {
    return false;
  }

  private @Nullable StoredEntry findLive(String key, long now) {
    StoredEntry entry = entries.get(key);
    return entry != null && entry.expiresAt() > now ? entry : null;
  }

  private static boolean hasRecord(@Nullable StoredEntry entry, byte[] record) {
    return entry != null && Arrays.equals(entry.record(), record);
  }

  private void put(String key, byte[] record, long expiresAt) {
    StoredEntry entry = new StoredEntry(key, record, expiresAt, writeCount++);
    removeFromIndex(entries.put(key, entry));
    byExpiry.add(entry);
    totalBytes += entry.estimateBytes();
  }

  private void deleteEntry(String key) {
    removeFromIndex(entries.remove(key));
  }

  private void removeFromIndex(@Nullable StoredEntry entry) {
    if (entry != null) {
      byExpiry.remove(entry);
      totalBytes -= entry.estimateBytes();
    }
  }

  private boolean isFull() {
    return entries.size() >= maxKeys || totalBytes >= maxBytes;
  }

  /** Deletes more records than a claim adds, so that expired ones never accumulate. */
  private void deleteExpired(long now) {
    for (int i = 0; (i < DELETIONS_PER_CLAIM || isFull()) && !byExpiry.isEmpty(); i++) {
      StoredEntry first = byExpiry.first();
      if (first.expiresAt() > now) {
        return;
      }
      deleteEntry(first.key());
    }
  }
}
