package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.concurrent.PeriodicSweep;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.record.KeyState;
import dev.repeatlimit.runtime.internal.record.OwnerTokenGenerator;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Owns the local locks of one instance, and the periodic sweep that maintains their leases. */
public final class LeaseManager {
  private final LeaseContext context;
  private final Map<String, AbstractLease> localLocks = new ConcurrentHashMap<>();
  private final OwnerTokenGenerator tokens = new OwnerTokenGenerator();
  private final PeriodicSweep sweep;
  private volatile boolean closed;

  /** Creates a manager, which starts no thread before its first claim. */
  public LeaseManager(Store store, LeaseTiming timing, EventPublisher events) {
    long timeoutNanos = timing.storeTimeoutNanos();
    TimeoutException timeout = timing.createTimeoutException();
    timeout.setStackTrace(new StackTraceElement[0]);
    context =
        new LeaseContext(
            store,
            timing,
            timeout,
            events,
            new CompletionCache(store.isRemote()),
            new OrphanedLockCleaner(store, timeoutNanos),
            new WaiterRegistry(store, timeoutNanos, localLocks::containsKey),
            localLocks::remove);
    sweep =
        new PeriodicSweep(
            timing.getSweepPeriodNanos(),
            this::sweepAll,
            () ->
                !localLocks.isEmpty()
                    || !context.orphanedLocks().isEmpty()
                    || !context.waiters().isEmpty());
  }

  /**
   * Claims a key once. The future completes normally, within the store timeout.
   *
   * @param isBlocking whether the whole call runs on this thread, as a transactional lease requires
   * @param isNested whether a running call makes this one, which {@link #close} then still allows
   */
  public CompletableFuture<ClaimResult> tryClaim(
      LeasePolicy policy,
      ClaimRequest request,
      CallerContext.@Nullable Transaction transaction,
      boolean isBlocking,
      boolean isNested) {
    AbstractLease holder = localLocks.get(request.key());
    if (holder != null) {
      Lease reentered = isBlocking ? tryReenter(holder, policy, transaction) : null;
      return reentered == null
          ? holder.getDuplicateResult(transaction)
          : completedFuture(new ClaimResult.Acquired(reentered));
    }
    KeyState cached = context.completionCache().get(request.key());
    if (cached != null) {
      return completedFuture(new ClaimResult.Duplicate(cached));
    }
    StoredRecord lockRecord =
        StoredRecord.createLock(
            tokens.generateToken(), request.fingerprint(), policy.getHoldMillis());
    Store.Enlistment enlistment =
        isBlocking && policy.mayEnlist() ? context.store().enlist(request.key()) : null;
    AbstractLease lease =
        enlistment == null
            ? new RenewingLease(context, policy, request, lockRecord)
            : new TransactionalLease(context, policy, request, lockRecord, enlistment);
    holder = localLocks.putIfAbsent(request.key(), lease);
    if (holder != null) {
      return holder.getDuplicateResult(transaction);
    }
    try {
      // Read after the lock is visible, so that close() either waits for this call or rejects it.
      if (closed && !isNested) {
        throw new IllegalStateException("this Idempotency is closed");
      }
      sweep.ensureRunning();
    } catch (Throwable failure) {
      lease.rejectClaim(failure);
      return lease.claimResult;
    }
    lease.claim();
    return lease.claimResult;
  }

  private static @Nullable Lease tryReenter(
      AbstractLease holder, LeasePolicy policy, CallerContext.@Nullable Transaction transaction) {
    AbstractLease.Uncommitted uncommitted = holder.uncommitted;
    if (uncommitted == null
        || uncommitted.record() != null
        || policy.durationMillis() > 0
        || !uncommitted.transaction().equals(transaction)) {
      return null;
    }
    holder.uncommitted = null;
    return new ReentrantLease(holder.lockRecord, () -> holder.uncommitted = uncommitted);
  }

  /** Returns the status of a local call, which the store may not show yet. */
  public Status getLocalStatus(String key) {
    AbstractLease lease = localLocks.get(key);
    return lease != null && lease.claimResult.getNow(null) instanceof ClaimResult.Acquired
        ? lease.getVisibleState(null).status()
        : Status.ABSENT;
  }

  /** Removes {@code key} from the cache of completion records. */
  public void invalidateCache(String key) {
    context.completionCache().invalidate(key);
  }

  /** Returns a future that completes when {@code key} may have changed, or at {@code deadline}. */
  public CompletableFuture<Void> registerWaiter(String key, long deadline) {
    CompletableFuture<Void> signal = context.waiters().register(key, deadline);
    sweep.ensureRunning();
    return signal;
  }

  private void sweepAll() {
    long now = System.nanoTime();
    for (AbstractLease lease : localLocks.values()) {
      lease.sweep(now);
    }
    context.orphanedLocks().sweep(now);
    context.waiters().sweep(now);
    context.completionCache().evictExpired();
  }

  /**
   * Rejects new claims, waits for running calls until the shutdown timeout, and then waits for
   * their finishes until the store timeout.
   *
   * @return the number of calls that are still running
   */
  public int close() {
    if (closed) {
      return 0;
    }
    closed = true;
    context.waiters().close();
    waitUntil(
        () -> localLocks.values().stream().allMatch(AbstractLease::isFinishing),
        context.timing().shutdownTimeoutNanos());
    waitUntil(
        () ->
            !context.orphanedLocks().hasUnansweredRelease()
                && localLocks.values().stream().noneMatch(AbstractLease::isFinishing),
        context.timing().storeTimeoutNanos());
    localLocks.values().forEach(AbstractLease::abandonFinish);
    context.orphanedLocks().clear();
    return localLocks.size();
  }

  /** An interrupt does not end the wait, and remains set. */
  private void waitUntil(BooleanSupplier condition, long timeoutNanos) {
    long deadline = System.nanoTime() + timeoutNanos;
    boolean interrupted = false;
    while (System.nanoTime() - deadline < 0 && !condition.getAsBoolean()) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(context.timing().getSweepPeriodNanos());
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
