package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.ResultCodec;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.key.KeyEscaper;
import dev.repeatlimit.runtime.internal.lease.EventPublisher;
import dev.repeatlimit.runtime.internal.lease.LeaseManager;
import dev.repeatlimit.runtime.internal.lease.LeaseTiming;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What the operations of one instance share.
 *
 * @param virtualThreads receives every continuation first, so that none runs on a store's thread or
 *     on the scheduler
 * @param applicationExecutor the builder's {@code executor}, or null
 */
public record RuntimeContext(
    Store store,
    LeaseManager leases,
    LeaseTiming timing,
    EventPublisher events,
    CallerContext callerContext,
    Executor virtualThreads,
    @Nullable Executor applicationExecutor,
    String namespace,
    boolean readsFormat1Keys,
    @Nullable ResultCodec codec,
    int maxResultBytes) {
  /** Returns the text with which all keys of {@code operation} begin. */
  public String getKeyPrefix(String operation) {
    return namespace + ':' + KeyEscaper.escapeName(operation);
  }
}
