package dev.repeatlimit.runtime;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.repeatlimit.runtime.memory.InMemoryStore;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;

/** Counts the requests to a store, and lets a test hold back or fail its replies. */
final class FaultInjectingStore implements Store {
  static final String STORED_KEY = "repeatlimit:op:k";
  static final CompletableFuture<?> PASS = completedFuture(null);
  static final CompletableFuture<?> FAIL = failedFuture(new IOException("down"));

  final List<String> requests = new CopyOnWriteArrayList<>();
  final Store real = InMemoryStore.create();
  volatile CompletableFuture<Boolean> latestReplace;
  volatile Function<String, CompletableFuture<?>> before = request -> completedFuture(null);
  volatile Function<String, CompletableFuture<?>> after = request -> completedFuture(null);

  @Override
  public CompletableFuture<Entry> claim(String key, byte[] record, long ttlMillis) {
    return intercept("claim", () -> real.claim(key, record, ttlMillis));
  }

  @Override
  public CompletableFuture<Boolean> replace(String key, byte[] expected, byte[] record, long ttl) {
    CompletableFuture<Boolean> reply =
        intercept(
            Arrays.equals(expected, record) ? "renew" : "complete",
            () -> real.replace(key, expected, record, ttl));
    latestReplace = reply;
    return reply;
  }

  @Override
  public CompletableFuture<Boolean> remove(String key, byte[] expected) {
    return intercept("remove", () -> real.remove(key, expected));
  }

  @Override
  public CompletableFuture<Entry> read(String key) {
    return intercept("read", () -> real.read(key));
  }

  /** Drops the record of {@link Fixture#KEY}, and returns it. */
  byte[] deleteRecord() {
    byte[] record = real.read(STORED_KEY).join().record();
    real.remove(STORED_KEY, record);
    return record;
  }

  static Function<String, CompletableFuture<?>> on(String kind, CompletableFuture<?> gate) {
    return request -> request.equals(kind) ? gate : completedFuture(null);
  }

  private <T> CompletableFuture<T> intercept(String kind, Supplier<CompletableFuture<T>> request) {
    requests.add(kind);
    // A copy, so that a request that is given up on still arrives, as on a network.
    return before
        .apply(kind)
        .thenCompose(_ -> request.get())
        .thenCompose(reply -> after.apply(kind).thenApply(_ -> reply))
        .copy();
  }
}
