package dev.repeatlimit.runtime.internal.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.repeatlimit.runtime.internal.redis.BatchScript.Count;
import dev.repeatlimit.runtime.internal.redis.RedissonScriptClient.BatchResponse;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one master's replicas, and so whether a batch waits for one. On a Cluster that
 * is only a guess, since any request may be redirected to another master.
 */
final class ReplicaTracker {
  private static final long RECOUNT_NANOS = MILLISECONDS.toNanos(100);

  enum Plan {
    IGNORE,
    COUNT,
    /** A wait runs to its end on a master with no replica, so on a Cluster the first is short. */
    AWAIT_BRIEFLY,
    AWAIT
  }

  private final boolean cluster;
  private final Duration wait;

  private volatile int replicas = BatchScript.NOT_COUNTED;
  private volatile long countedAt;
  private volatile String masterId = "";

  ReplicaTracker(boolean cluster, Duration wait) {
    this.cluster = cluster;
    this.wait = wait;
  }

  Plan choosePlan() {
    if (replicas > 0) {
      return cluster ? Plan.AWAIT_BRIEFLY : Plan.AWAIT;
    }
    boolean hasNoReplica = replicas == 0 && System.nanoTime() - countedAt <= RECOUNT_NANOS;
    return hasNoReplica ? Plan.IGNORE : Plan.COUNT;
  }

  Duration getWait(Plan plan) {
    return switch (plan) {
      case IGNORE, COUNT -> Duration.ZERO;
      case AWAIT_BRIEFLY -> Duration.ofMillis(Math.max(1, wait.toMillis() / 10));
      case AWAIT -> wait;
    };
  }

  /** Whether a batch counts this master's own replicas. */
  private boolean needsRecount(Plan plan) {
    return !wait.isZero() && (plan == Plan.COUNT || plan == Plan.AWAIT);
  }

  /** On a Cluster that takes a call of its own, since any other may be redirected. */
  boolean needsProbe(Plan plan) {
    return cluster && needsRecount(plan);
  }

  BatchScript.Counting getCounting(Plan plan) {
    if (needsRecount(plan)) {
      return cluster ? BatchScript.Counting.exceptOnMaster("") : BatchScript.Counting.ALWAYS;
    }
    // What is known of this master says nothing of the one that a call is redirected to.
    return cluster && plan == Plan.IGNORE
        ? BatchScript.Counting.exceptOnMaster(masterId)
        : BatchScript.Counting.NEVER;
  }

  Count getOwnCount(BatchResponse response) {
    return cluster ? response.probedCount() : Count.parse(response.replies().get(0));
  }

  void update(BatchResponse response) {
    Count own = getOwnCount(response);
    if (own.replicas() != BatchScript.NOT_COUNTED) {
      masterId = own.masterId();
      replicas = own.replicas();
      countedAt = System.nanoTime();
    }
  }

  /**
   * After a redirect Redisson repeats WAIT on the other master, but reports the first one's answer.
   * A WAIT ends early only when a replica has confirmed, so the time taken tells for all of them.
   */
  boolean isConfirmed(Plan plan, BatchResponse response) {
    long waitNanos = getWait(plan).toNanos();
    long soonestTimeout = waitNanos / 10 * 9;
    if (waitNanos == 0) {
      return false;
    } else if (response.probedCount().replicas() == 0 && response.replies().size() == 1) {
      // The first WAIT has run out on this master, which has no replica.
      return response.elapsedNanos() < waitNanos + soonestTimeout;
    }
    return response.syncedCount() > 0 && (!cluster || response.elapsedNanos() < soonestTimeout);
  }

  /**
   * Whether a write that was not confirmed needs to be, given the count of its master's replicas.
   */
  static boolean needsReplica(Plan plan, int replicaCount) {
    return replicaCount > 0 || plan == Plan.AWAIT_BRIEFLY;
  }

  /** Returns the failure of a write that will not be sent again, or null if it succeeded. */
  @Nullable RedisStoreException getReplicationError(int replicaCount, boolean confirmed) {
    if (replicaCount == BatchScript.COUNT_REFUSED) {
      return RedisStoreException.createInfoRefused();
    }
    return replicaCount > 0 && !confirmed
        ? new RedisStoreException("no replica confirmed the write within " + wait, false)
        : null;
  }
}
