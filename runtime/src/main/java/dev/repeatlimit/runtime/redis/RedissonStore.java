package dev.repeatlimit.runtime.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.batch.RequestBatcher;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.redis.BatchSender;
import dev.repeatlimit.runtime.internal.redis.Command;
import dev.repeatlimit.runtime.internal.redis.EndpointProbe;
import dev.repeatlimit.runtime.internal.redis.RedisStoreException;
import dev.repeatlimit.runtime.internal.redis.RedissonScriptClient;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;

/**
 * Stores records on a single Redis, a master with replicas, Sentinel, Cluster or a sharding proxy.
 * Concurrent calls share round trips. The caller shuts the client down.
 */
public final class RedissonStore implements Store {
  private static final Duration DEFAULT_REPLICA_WAIT = Duration.ofSeconds(1);

  /** Marks a key that {@link #resolveKey} has mapped. Keys escape this character. */
  private static final char MAPPED_MARKER = '\0';

  private final RedissonScriptClient client;
  private final EndpointProbe probe;
  private final boolean isCluster;
  private final boolean waitsForReplica;
  private final Function<String, RequestBatcher<Command>> batchers;
  private volatile boolean allowsEviction;

  private RedissonStore(RedissonClient redisson, Duration replicaWait) {
    client = new RedissonScriptClient(redisson);
    probe = new EndpointProbe(client);
    isCluster = redisson.getConfig().isClusterConfig();
    waitsForReplica = !replicaWait.isZero();
    Supplier<RequestBatcher<Command>> createBatcher =
        () ->
            new RequestBatcher<>(
                System::nanoTime,
                new BatchSender(client, isCluster ? null : probe, replicaWait)::send);
    if (isCluster) {
      // One batcher for each master, so that a failed master delays only its own keys.
      Cache<Object, RequestBatcher<Command>> batchersByMaster =
          Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();
      batchers = key -> batchersByMaster.get(client.getMaster(key), _ -> createBatcher.get());
    } else {
      RequestBatcher<Command> batcher = createBatcher.get();
      batchers = _ -> batcher;
    }
  }

  /**
   * Returns a store that, if a replica is connected, waits up to 1 s for one to confirm each write.
   */
  public static RedissonStore create(RedissonClient client) {
    return create(client, DEFAULT_REPLICA_WAIT);
  }

  /**
   * Returns a store that waits up to {@code replicaWait} for a replica. {@link Duration#ZERO}
   * disables the wait, for hosts that forbid {@code WAIT} or {@code INFO}; a failover can then lose
   * records.
   */
  public static RedissonStore create(RedissonClient client, Duration replicaWait) {
    if (replicaWait.isNegative() || (!replicaWait.isZero() && replicaWait.toMillis() == 0)) {
      throw new IllegalArgumentException(
          "replicaWait must be 0, or 1 ms or more, but is " + replicaWait);
    }
    return new RedissonStore(requireNonNull(client, "client"), replicaWait);
  }

  /** Accepts a server that evicts keys at its memory limit, which lets their duplicates run. */
  public RedissonStore allowEviction() {
    allowsEviction = true;
    return this;
  }

  /** Throws if the server's settings are unsafe or unusable. An outage is not an error here. */
  @Override
  public void initialize(String keyPrefix, Duration timeout) {
    probe.setKeyPrefix(client.mapName(keyPrefix));
    CompletableFuture<@Nullable String> evictionRisk =
        allowsEviction ? completedFuture(null) : probe.findEvictionRisk(timeout);
    boolean isAnswering =
        !isCluster
            && probe
                .probeSharding()
                .completeOnTimeout(false, timeout.toMillis(), MILLISECONDS)
                .join();
    String key = MAPPED_MARKER + probe.createKeys().getFirst();
    byte[] record = {'?'};
    Optional<Throwable> failure =
        claim(key, record, timeout.toMillis())
            .orTimeout(timeout.toMillis(), MILLISECONDS)
            .thenCompose(_ -> remove(key, record).orTimeout(timeout.toMillis(), MILLISECONDS))
            .handle((_, thrown) -> Optional.ofNullable(thrown).map(Futures::unwrap))
            .join();
    if (failure.orElse(null) instanceof RedisStoreException refusal
        && refusal.isConfigurationError()) {
      throw new IllegalStateException("RepeatLimit cannot use this Redis: " + refusal.getMessage());
    } else if (failure.isPresent() && isAnswering && waitsForReplica && !probe.isUnsharded()) {
      throw new IllegalStateException(
          "This sharded Redis endpoint runs scripts, but fails a write that waits for a replica. If it is a proxy that does not support WAIT, set the replica wait to 0 (repeatlimit.redis.replica-wait)",
          failure.get());
    } else if (evictionRisk.join() != null) {
      throw new IllegalStateException(
          evictionRisk.join()
              + ", or accept that with repeatlimit.redis.allow-eviction=true or RedissonStore.allowEviction()");
    }
  }

  /** Applies the client's {@code NameMapper}, which may depend on the calling thread. */
  @Override
  public String resolveKey(String key) {
    return MAPPED_MARKER + client.mapName(key);
  }

  @Override
  public CompletableFuture<@Nullable Entry> claim(String key, byte[] record, long ttlMillis) {
    return submit(Command.Kind.CLAIM, key, Command.NONE, record, ttlMillis);
  }

  @Override
  public CompletableFuture<Boolean> replace(
      String key, byte[] expected, byte[] record, long ttlMillis) {
    return submit(Command.Kind.REPLACE, key, expected, record, ttlMillis);
  }

  @Override
  public CompletableFuture<Boolean> remove(String key, byte[] expected) {
    return submit(Command.Kind.REMOVE, key, expected, Command.NONE, 0);
  }

  @Override
  public CompletableFuture<@Nullable Entry> read(String key) {
    return submit(Command.Kind.READ, key, Command.NONE, Command.NONE, 0);
  }

  @Override
  public void sendTogether(Runnable requests) {
    RequestBatcher.sendTogether(requests);
  }

  @SuppressWarnings("unchecked") // Each kind of command completes with its method's type.
  private <T extends @Nullable Object> CompletableFuture<T> submit(
      Command.Kind kind, String key, byte[] expected, byte[] record, long ttlMillis) {
    String mappedKey =
        !key.isEmpty() && key.charAt(0) == MAPPED_MARKER ? key.substring(1) : client.mapName(key);
    Command command = new Command(kind, mappedKey, expected, record, ttlMillis);
    batchers.apply(mappedKey).submit(command);
    return (CompletableFuture<T>) command.getReply();
  }
}
