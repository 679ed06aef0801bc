package dev.repeatlimit.runtime.internal.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.repeatlimit.runtime.internal.concurrent.Futures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Examines the server behind a client with short-lived keys. An endpoint that is not configured as
 * a Cluster may still be a sharding proxy, which sends a whole script to the shard of its first
 * key.
 */
public final class EndpointProbe {
  private static final Logger log =
      LoggerFactory.getLogger("dev.repeatlimit.runtime.redis.RedissonStore");

  /** Two shards put this many random keys on one shard with a probability of 2^-31. */
  private static final int KEY_COUNT = 32;

  private static final long TTL_MILLIS = 10_000;
  private static final long INTERVAL_NANOS = SECONDS.toNanos(60);
  private static final long RETRY_NANOS = SECONDS.toNanos(1);
  private static final byte[] RECORD = {'?'};

  private final RedissonScriptClient client;
  private final AtomicLong nextProbeAt = new AtomicLong(System.nanoTime());
  private volatile @Nullable String keyPrefix;
  private volatile boolean isUnsharded;

  /**
   * Creates a probe that assumes a sharded endpoint until {@link #probeSharding} shows otherwise.
   */
  public EndpointProbe(RedissonScriptClient client) {
    this.client = client;
  }

  /** Sets the mapped prefix of the probe's keys, which an ACL may restrict. */
  public void setKeyPrefix(String keyPrefix) {
    this.keyPrefix = keyPrefix + ":#probe:";
  }

  /** Returns {@code KEY_COUNT} new keys, which cover all shards with high probability. */
  public List<String> createKeys() {
    return Stream.generate(() -> keyPrefix + UUID.randomUUID()).limit(KEY_COUNT).toList();
  }

  /**
   * Whether one script may have several keys. Repeats the probe in the background when it is due.
   */
  public boolean isUnsharded() {
    long dueAt = nextProbeAt.get();
    if (keyPrefix != null
        && System.nanoTime() - dueAt >= 0
        && nextProbeAt.compareAndSet(dueAt, System.nanoTime() + INTERVAL_NANOS)) {
      Futures.send(this::probeSharding);
    }
    return isUnsharded;
  }

  /** Records that the endpoint has rejected a script whose keys are in different slots. */
  void markSharded() {
    isUnsharded = false;
  }

  /**
   * Writes all keys with one script, and deletes each by itself, which finds it only on its own
   * shard. Completes with whether the endpoint has answered.
   */
  public CompletableFuture<Boolean> probeSharding() {
    nextProbeAt.set(System.nanoTime() + INTERVAL_NANOS);
    List<String> keys = createKeys();
    List<Command> claims =
        keys.stream()
            .map(key -> new Command(Command.Kind.CLAIM, key, Command.NONE, RECORD, TTL_MILLIS))
            .toList();
    List<Command> removals =
        keys.stream()
            .map(key -> new Command(Command.Kind.REMOVE, key, RECORD, Command.NONE, 0))
            .toList();
    return client
        .sendOne(claims, BatchScript.Counting.NEVER, true)
        .thenCompose(written -> {
          complete(claims, written.replies().getFirst());
          return client.sendPipeline(
              removals.stream().map(List::of).toList(),
              BatchScript.Counting.NEVER,
              Duration.ZERO,
              false,
              true);
        })
        .handle((response, failure) -> {
          if (failure == null
              && claims.stream().noneMatch(claim -> claim.getReply().isCompletedExceptionally())) {
            IntStream.range(0, KEY_COUNT)
                .forEach(i -> complete(removals.subList(i, i + 1), response.replies().get(i)));
            // A hash tag from the name mapper would have put all keys on one shard.
            isUnsharded =
                !keys.getFirst().contains("{")
                    && removals.stream()
                        .allMatch(removal -> Futures.isConfirmed(removal.getReply()));
          } else if (failure == null || !RedisStoreException.hasCode(failure, "CROSSSLOT")) {
            nextProbeAt.set(System.nanoTime() + RETRY_NANOS);
          }
          return failure == null;
        })
        .toCompletableFuture();
  }

  private static void complete(List<Command> commands, Object reply) {
    ByteBuffer buffer = ByteBuffer.wrap((byte[]) reply);
    BatchScript.Count.readFrom(buffer);
    commands.forEach(command -> command.complete(buffer, null));
  }

  /**
   * Completes with the reason why the server may evict records, or null. Logs if it does not
   * answer.
   */
  public CompletableFuture<@Nullable String> findEvictionRisk(Duration timeout) {
    return client
        .readEvictionPolicies(createKeys())
        .orTimeout(timeout.toMillis(), MILLISECONDS)
        .handle((policies, failure) -> {
          if (failure == null) {
            return policies.stream()
                .filter(policy -> policy != null && !policy.equals("noeviction"))
                .map(policy ->
                    "Redis has a memory limit and maxmemory-policy "
                        + policy
                        + ", so it can evict records and let duplicates run. Set maxmemory-policy to noeviction")
                .findFirst()
                .orElse(null);
          }
          RedisStoreException redacted = RedisStoreException.fromFailure(failure);
          if (redacted.isConfigurationError()) {
            return "Redis refuses INFO, which shows whether its maxmemory-policy can evict records and let duplicates run. Add +info to the user's ACL";
          }
          log.warn(
              "The maxmemory-policy of Redis cannot be read ({}). It must be noeviction, or duplicates can run",
              redacted.getMessage());
          return null;
        });
  }
}
