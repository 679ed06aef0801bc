package dev.repeatlimit.runtime.internal.lease;

import dev.repeatlimit.runtime.Store;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;

/**
 * What the leases of one instance share.
 *
 * @param timeout the cause that every claim reports when it times out
 * @param removeLocalLock removes the local lock of a key if the given lease holds it
 */
record LeaseContext(
    Store store,
    LeaseTiming timing,
    TimeoutException timeout,
    EventPublisher events,
    CompletionCache completionCache,
    OrphanedLockCleaner orphanedLocks,
    WaiterRegistry waiters,
    BiConsumer<String, Lease> removeLocalLock) {}
