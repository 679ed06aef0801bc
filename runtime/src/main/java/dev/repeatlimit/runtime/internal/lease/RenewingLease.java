package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.record.KeyState;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A claim that expires unless it is renewed. Store replies and sweeps advance it from any thread;
 * the thread that changes the phase performs that transition.
 */
final class RenewingLease extends AbstractLease {
  private enum Phase {
    CLAIMING,
    RUNNING,
    FINISHING,
    ENDED
  }

  private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.CLAIMING);
  private final Store store;
  private final LeaseTiming timing;
  private final byte[] lockBytes;
  private final CompletableFuture<Void> finished = new CompletableFuture<>();
  private final AtomicBoolean lossReported = new AtomicBoolean();

  /** A sweep sends the next request only when this one is done. */
  private volatile CompletableFuture<?> latestRequest = claimResult;

  /** Separate, because a renewal that raced with the finish may be the latest request. */
  private volatile CompletableFuture<?> completionWrite = claimResult;

  private volatile long sentAt;
  private volatile long nextRequestAt;
  private volatile long phaseStartedAt = System.nanoTime();

  /** The store has confirmed the lock until at least this time. */
  private volatile long heldUntil;

  RenewingLease(
      LeaseContext context, LeasePolicy policy, ClaimRequest request, StoredRecord lockRecord) {
    super(context, policy, request, lockRecord);
    this.store = context.store();
    this.timing = context.timing();
    this.lockBytes = lockRecord.toBytes();
  }

  @Override
  public boolean isTransactional() {
    return false;
  }

  @Override
  void claim() {
    sendClaim(true);
  }

  private void sendClaim(boolean mayRetry) {
    long now = System.nanoTime();
    CompletableFuture<Store.@Nullable Entry> claim =
        Futures.send(() -> Format1Lookup.claim(store, request, lockBytes, getLockTtlMillis()));
    latestRequest = claim;
    claim.handle((entry, failure) -> {
      if (phase.get() == Phase.CLAIMING) {
        handleClaimReply(entry, failure, now, mayRetry);
      }
      return true;
    });
  }

  private void handleClaimReply(
      Store.@Nullable Entry entry,
      @Nullable Throwable failure,
      long claimSentAt,
      boolean mayRetry) {
    if (failure != null && mayRetry) {
      sendClaim(false); // One stale connection must not reject a call.
    } else if (failure != null) {
      abandonClaim(Futures.unwrap(failure));
    } else if (entry != null && context.orphanedLocks().contains(entry.record())) {
      // An earlier claim of this instance failed after it was written, so no call has the key.
      Futures.send(() -> store.remove(key, entry.record()))
          .whenComplete((_, removalFailure) -> {
            if (phase.get() == Phase.CLAIMING) {
              handleOrphanRemoval(removalFailure);
            }
          });
    } else if (entry != null) {
      completeAsDuplicate(entry, claimSentAt);
    } else if (System.nanoTime() - claimSentAt > timing.leaseNanos() / 2) {
      sendClaim(mayRetry); // The reply is so late that the lease may have expired.
    } else {
      confirmLease(claimSentAt);
      if (phase.compareAndSet(Phase.CLAIMING, Phase.RUNNING)) {
        claimResult.complete(new ClaimResult.Acquired(this));
      }
    }
  }

  private void handleOrphanRemoval(@Nullable Throwable failure) {
    if (failure == null) {
      sendClaim(false);
    } else {
      abandonClaim(Futures.unwrap(failure));
    }
  }

  private void completeAsDuplicate(Store.Entry entry, long claimSentAt) {
    KeyState state = KeyState.fromEntry(entry);
    if (phase.compareAndSet(Phase.CLAIMING, Phase.ENDED)) {
      context.completionCache().put(key, state, claimSentAt, entry.ttlMillis());
      unlockWithoutSignal();
      claimResult.complete(new ClaimResult.Duplicate(state));
    }
  }

  private void abandonClaim(Throwable cause) {
    if (phase.compareAndSet(Phase.CLAIMING, Phase.ENDED)) {
      orphanLock();
      claimResult.complete(new ClaimResult.Unavailable(cause));
      Futures.cancel(latestRequest);
    }
  }

  private void confirmLease(long requestSentAt) {
    heldUntil = requestSentAt + timing.leaseNanos();
    nextRequestAt = requestSentAt + timing.leaseNanos() / 3;
  }

  private void sendRenewal(long now) {
    sentAt = now;
    nextRequestAt = now + Math.min(LeaseTiming.MAX_RETRY_DELAY_NANOS, timing.leaseNanos() / 10);
    CompletableFuture<Boolean> renewal =
        Futures.send(() -> store.replace(key, lockBytes, lockBytes, getLockTtlMillis()));
    latestRequest = renewal;
    renewal.thenAccept(held -> {
      if (phase.get() != Phase.RUNNING) {
        return; // The renewal may have found this call's own completion record.
      } else if (held) {
        confirmLease(now);
      } else {
        reportLoss();
        reclaimLock();
      }
    });
  }

  /** Claims the key again if it is absent, so that the rest of the call is guarded. */
  private void reclaimLock() {
    Futures.send(() -> store.claim(key, lockBytes, getLockTtlMillis()))
        .whenComplete((entry, _) -> {
          if (entry == null && phase.get() != Phase.RUNNING && completionRecord == null) {
            context.orphanedLocks().add(key, lockBytes, getLockTtlMillis());
          }
        });
  }

  @Override
  public CompletableFuture<Void> finish(@Nullable StoredRecord completionRecord, boolean commit) {
    long now = System.nanoTime();
    this.completionRecord = completionRecord;
    phaseStartedAt = now;
    sentAt = now;
    latestRequest = finished; // Keeps a sweep from sending the finish before this thread does.
    phase.set(Phase.FINISHING);
    sendFinish(now, false);
    return finished;
  }

  private void sendFinish(long now, boolean isRetry) {
    sentAt = now;
    nextRequestAt = now + Math.min(LeaseTiming.MAX_RETRY_DELAY_NANOS, now - phaseStartedAt);
    StoredRecord record = completionRecord;
    long ttlMillis = getCompletionTtlMillis(now);
    // The reply to a completion write shows a loss, but the reply to a repeated release cannot.
    if (isRetry && record == null && now - heldUntil > 0 && !policy.blocksOnCrash()) {
      reportLoss();
    }
    if (record != null && ttlMillis > 0) {
      sendCompletionRecord(record, now, ttlMillis);
      return;
    }
    CompletableFuture<Boolean> release = Futures.send(() -> store.remove(key, lockBytes));
    latestRequest = release;
    release.thenAccept(held -> {
      if (!held && !isRetry) { // A retry may follow a release whose reply was lost.
        reportLoss();
      }
      completeFinish();
    });
  }

  private void sendCompletionRecord(StoredRecord record, long now, long ttlMillis) {
    byte[] bytes = record.toBytes();
    CompletableFuture<Boolean> write =
        Futures.send(() -> store.replace(key, lockBytes, bytes, ttlMillis));
    completionWrite = write;
    latestRequest = write;
    context.completionCache().putPending(key, KeyState.fromRecord(record), write, now, ttlMillis);
    write.thenAccept(held -> {
      if (held) {
        completeFinish();
        return;
      }
      // The record still stops later duplicates, but must not overwrite a new owner's.
      reportLoss();
      CompletableFuture<Store.@Nullable Entry> claim =
          Futures.send(() -> store.claim(key, bytes, ttlMillis));
      latestRequest = claim;
      claim.thenAccept(entry -> {
        if (entry == null || !Arrays.equals(entry.record(), lockBytes)) {
          completeFinish();
        }
      });
    });
  }

  private long getCompletionTtlMillis(long now) {
    return completionRecord == null
        ? 0
        : policy.durationMillis() - NANOSECONDS.toMillis(now - phaseStartedAt);
  }

  private void completeFinish() {
    if (phase.compareAndSet(Phase.FINISHING, Phase.ENDED)) {
      unlock(completionRecord != null);
      finished.complete(null);
    }
  }

  @Override
  void sweep(long now) {
    Phase current = phase.get();
    // One period early, so that the caller has its result within the store timeout.
    boolean timedOut =
        now - phaseStartedAt >= timing.storeTimeoutNanos() - timing.getSweepPeriodNanos();
    if (current == Phase.CLAIMING && timedOut) {
      abandonClaim(context.timeout());
    } else if (current == Phase.RUNNING && isRequestDue(now)) {
      sendRenewal(now);
    } else if (current == Phase.FINISHING && timedOut && !finished.isDone()) {
      context
          .events()
          .publishIncident(
              policy.operation(),
              Event.FINISH_DELAYED,
              "the store has not confirmed the finish of a call");
      if (completionRecord == null) {
        abandonFinish();
      }
      finished.complete(null);
    } else if (current == Phase.FINISHING && timedOut && getCompletionTtlMillis(now) <= 0) {
      abandonFinish();
    } else if (current == Phase.FINISHING
        && isRequestDue(now)
        && !Futures.isConfirmed(completionWrite)) {
      // A confirmed write is not repeated, because that could restore a forgotten record.
      sendFinish(now, true);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isRequestDue(long now) {
    CompletableFuture<?> latest = latestRequest;
    if (latest != finished
        && now - sentAt > Math.min(timing.storeTimeoutNanos(), timing.leaseNanos() / 3)) {
      Futures.cancel(latest);
    }
    return latest.isDone() && now - nextRequestAt >= 0;
  }

  @Override
  boolean isFinishing() {
    return phase.get() == Phase.FINISHING;
  }

  @Override
  void abandonFinish() {
    if (phase.compareAndSet(Phase.FINISHING, Phase.ENDED)) {
      if (completionRecord != null) {
        context
            .events()
            .publishIncident(
                policy.operation(),
                Event.FINISH_ABANDONED,
                "the store never confirmed a completion record");
      }
      if (getCompletionTtlMillis(System.nanoTime()) > 0) {
        unlock(true); // The lock record rejects duplicates until it expires.
      } else {
        orphanLock();
      }
      finished.complete(null);
    }
  }

  private void orphanLock() {
    context.orphanedLocks().add(key, lockBytes, getLockTtlMillis());
    unlock(true);
  }

  private void reportLoss() {
    if (lossReported.compareAndSet(false, true)) {
      context
          .events()
          .publishIncident(
              policy.operation(),
              Event.LEASE_LOST,
              "a lock record expired or was lost by the store, so a duplicate may have run");
    }
  }
}
