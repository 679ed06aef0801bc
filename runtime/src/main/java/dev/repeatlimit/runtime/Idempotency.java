package dev.repeatlimit.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.repeatlimit.runtime.internal.call.Preconditions;
import dev.repeatlimit.runtime.internal.call.RuntimeContext;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.concurrent.VirtualThreads;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.key.KeyEscaper;
import dev.repeatlimit.runtime.internal.lease.EventPublisher;
import dev.repeatlimit.runtime.internal.lease.LeaseManager;
import dev.repeatlimit.runtime.internal.lease.LeaseTiming;
import dev.repeatlimit.runtime.internal.record.KeyState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The runtime behind generated classes, and the plain Java API. Create one instance for each store,
 * and share it. Two instances share nothing but their store.
 */
public final class Idempotency implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Idempotency.class);

  final RuntimeContext runtime;

  private Idempotency(Builder builder) {
    Executor virtualThreads = VirtualThreads.createExecutor();
    EventPublisher events = new EventPublisher(List.copyOf(builder.listeners), virtualThreads);
    LeaseTiming timing =
        new LeaseTiming(
            MILLISECONDS.toNanos(builder.leaseMillis),
            MILLISECONDS.toNanos(builder.storeTimeoutMillis),
            MILLISECONDS.toNanos(builder.shutdownTimeoutMillis));
    runtime =
        new RuntimeContext(
            builder.store,
            new LeaseManager(builder.store, timing, events),
            timing,
            events,
            builder.callerContext,
            virtualThreads,
            builder.executor,
            KeyEscaper.escapeName(builder.namespace),
            builder.readsFormat1Keys,
            builder.codec,
            builder.maxResultBytes);
    builder.store.initialize(runtime.namespace(), Duration.ofMillis(builder.storeTimeoutMillis));
  }

  /** Returns an instance with the default settings. */
  public static Idempotency create(Store store) {
    return builder(store).build();
  }

  /** Returns a builder with the default settings. */
  public static Builder builder(Store store) {
    return new Builder(requireNonNull(store, "store"));
  }

  /** Returns a builder for an operation. Operations with the same {@code name} share their keys. */
  public OperationBuilder<@Nullable Object> operation(String name) {
    return new OperationBuilder<>(runtime, Preconditions.requireName("the operation's name", name));
  }

  /** Reads the status of a key, given as one {@link Key} or as the parts for {@link Key#of}. */
  public Status status(String operation, Object... keyParts) {
    for (String key : getStoredKeys(operation, keyParts)) {
      Store.Entry entry = awaitStoreResponse(operation, () -> runtime.store().read(key));
      Status status =
          entry == null ? runtime.leases().getLocalStatus(key) : KeyState.fromEntry(entry).status();
      if (status != Status.ABSENT) {
        return status;
      }
    }
    return Status.ABSENT;
  }

  /**
   * Deletes the record of a key that is done or blocked. Other instances may reject the key for one
   * more second.
   *
   * @return false if the key had no record
   * @throws InProgressException if a call is running, which could then run twice concurrently
   */
  public boolean forget(String operation, Object... keyParts) {
    List<String> keys = getStoredKeys(operation, keyParts);
    boolean deleted = false;
    for (String key : keys) {
      Store.Entry entry = awaitStoreResponse(operation, () -> runtime.store().read(key));
      if (runtime.leases().getLocalStatus(key) != Status.ABSENT
          || (entry != null && KeyState.fromEntry(entry).status() == Status.IN_PROGRESS)) {
        throw new InProgressException(operation, "A running call cannot be forgotten.");
      }
      deleted |=
          entry != null
              && Boolean.TRUE.equals(
                  awaitStoreResponse(operation, () -> runtime.store().remove(key, entry.record())));
    }
    runtime.leases().invalidateCache(keys.getFirst());
    return deleted;
  }

  /**
   * Writes and deletes a record as a guarded call does, for a health check.
   *
   * @throws StoreUnavailableException if a guarded call would fail now
   */
  public void checkStore() {
    String key = runtime.store().resolveKey(runtime.namespace() + ":#health:" + UUID.randomUUID());
    byte[] record = {'?'};
    long ttlMillis = NANOSECONDS.toMillis(runtime.timing().leaseNanos());
    awaitStoreResponse("health", () -> runtime.store().claim(key, record, ttlMillis));
    awaitStoreResponse("health", () -> runtime.store().remove(key, record));
  }

  /**
   * Rejects new calls, waits for running calls until the shutdown timeout, and then waits for their
   * records until the store timeout. The store's client stays open.
   */
  @Override
  public void close() {
    int runningCount = runtime.leases().close();
    if (runningCount > 0) {
      log.warn(
          "{} guarded calls are still running after the shutdown timeout. If this process exits now, they have no completion record",
          runningCount);
    }
  }

  /** Returns the stored key, followed by its format 1 form if that differs. */
  private List<String> getStoredKeys(String operation, Object[] parts) {
    String name = Preconditions.requireName("the operation's name", operation);
    Key key = parts.length == 1 && parts[0] instanceof Key single ? single : Key.of(parts);
    ClaimRequest request =
        ClaimRequests.create(name, runtime.getKeyPrefix(name), key, runtime.readsFormat1Keys())
            .resolveKeys(runtime.store()::resolveKey);
    String format1Key = request.getFormat1Key();
    return format1Key == null ? List.of(request.key()) : List.of(request.key(), format1Key);
  }

  private <T> @Nullable T awaitStoreResponse(
      String operation, Supplier<CompletableFuture<@Nullable T>> request) {
    try {
      return Futures.send(request)
          .orTimeout(runtime.timing().storeTimeoutNanos(), NANOSECONDS)
          .join();
    } catch (CompletionException failure) {
      Throwable cause = Futures.unwrap(failure);
      throw new StoreUnavailableException(
          operation,
          cause instanceof TimeoutException ? runtime.timing().createTimeoutException() : cause);
    }
  }

  /** The settings of an {@link Idempotency}. */
  public static final class Builder {
    private final Store store;
    private final List<IdempotencyListener> listeners = new ArrayList<>();
    private String namespace = "repeatlimit";
    private long leaseMillis = 30_000;
    private long storeTimeoutMillis = 3_000;
    private long shutdownTimeoutMillis = 20_000;
    private int maxResultBytes = 1 << 20;
    private boolean readsFormat1Keys = true;
    private CallerContext callerContext = CallerContext.NONE;
    private @Nullable ResultCodec codec;
    private @Nullable Executor executor;

    private Builder(Store store) {
      this.store = store;
    }

    /**
     * Sets the first part of each key, which separates applications. The default is "repeatlimit".
     */
    public Builder namespace(String namespace) {
      this.namespace = Preconditions.requireName("namespace", namespace);
      return this;
    }

    /** Sets how long a key stays locked after its process has died. The default is 30 s. */
    public Builder lease(Duration lease) {
      leaseMillis = Preconditions.requireMillis("lease", lease, 10);
      return this;
    }

    /** Sets how long a caller waits for the store. The default is 3 s. */
    public Builder storeTimeout(Duration timeout) {
      storeTimeoutMillis = Preconditions.requireMillis("storeTimeout", timeout, 10);
      return this;
    }

    /** Sets how long {@link #close} waits for running calls. The default is 20 s. */
    public Builder shutdownTimeout(Duration timeout) {
      shutdownTimeoutMillis = Preconditions.requireMillis("shutdownTimeout", timeout, 0);
      return this;
    }

    /**
     * Sets whether a call whose key changed in stored format 2 also reads its format 1 key. The
     * default is true. Turn it off once all format 1 records have expired.
     */
    public Builder readFormat1Keys(boolean enabled) {
      readsFormat1Keys = enabled;
      return this;
    }

    /** Sets the codec that stores results for {@code REPLAY}. */
    public Builder codec(ResultCodec codec) {
      this.codec = requireNonNull(codec, "codec");
      return this;
    }

    /** Sets the size of the largest result that is stored. The default is 1 MiB. */
    public Builder maxResultBytes(int bytes) {
      if (bytes <= 0) {
        throw new IllegalArgumentException("maxResultBytes must be above 0, but is " + bytes);
      }
      this.maxResultBytes = bytes;
      return this;
    }

    /** Adds {@code listener}. */
    public Builder listener(IdempotencyListener listener) {
      listeners.add(requireNonNull(listener, "listener"));
      return this;
    }

    /**
     * Sets where asynchronous calls continue after a store reply. The default is a virtual thread.
     */
    public Builder executor(Executor executor) {
      this.executor = requireNonNull(executor, "executor");
      return this;
    }

    /** Sets the source of the caller's transaction and identity. */
    public Builder callerContext(CallerContext context) {
      this.callerContext = requireNonNull(context, "context");
      return this;
    }

    /** Creates the instance. */
    public Idempotency build() {
      return new Idempotency(this);
    }
  }
}
