package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.internal.lease.ClaimResult;
import dev.repeatlimit.runtime.internal.lease.Lease;
import dev.repeatlimit.runtime.internal.record.KeyState;
import java.util.HashMap;
import java.util.Map;

/** The keys that blocking calls of the current thread have locked. */
final class HeldKeys {
  private static final int MIN_PRUNE_SIZE = 16;

  /** Also contains keys of finished calls, until they are pruned. */
  private static final ThreadLocal<Map<String, String>> TOKENS_BY_KEY =
      ThreadLocal.withInitial(HashMap::new);

  private HeldKeys() {}

  /** Records {@code key} if {@code result} is a lease. */
  @SuppressWarnings("ReferenceEquality")
  static void add(RuntimeContext runtime, String key, ClaimResult result) {
    if (runtime.callerContext() != CallerContext.NONE
        && result instanceof ClaimResult.Acquired(Lease lease)) {
      Map<String, String> tokens = TOKENS_BY_KEY.get();
      if (tokens.size() >= MIN_PRUNE_SIZE && Integer.bitCount(tokens.size()) == 1) {
        tokens.keySet().removeIf(each -> !isLocked(runtime, each));
        tokens = new HashMap<>(tokens); // A HashMap never shrinks its table.
        TOKENS_BY_KEY.set(tokens);
      }
      tokens.put(key, lease.getLockRecord().token());
    }
  }

  /** Whether {@code state} is this thread's own lock on {@code key}. */
  static boolean isOwnLock(RuntimeContext runtime, String key, KeyState state) {
    String token = TOKENS_BY_KEY.get().get(key);
    return token != null
        && (state.record() == null ? isLocked(runtime, key) : token.equals(state.record().token()));
  }

  /** Whether this thread holds a key that sorts after {@code key}. */
  static boolean holdsGreaterKey(RuntimeContext runtime, String key) {
    return TOKENS_BY_KEY.get().keySet().stream()
        .anyMatch(each -> each.compareTo(key) > 0 && isLocked(runtime, each));
  }

  private static boolean isLocked(RuntimeContext runtime, String key) {
    return runtime.leases().getLocalStatus(key) == Status.IN_PROGRESS;
  }
}
