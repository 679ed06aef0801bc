package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.runtime.TransactionOutcome;
import org.jspecify.annotations.Nullable;

/** The running method of one call, as its thread and framework adapters see it. */
public final class CallScope {
  private static final ThreadLocal<@Nullable CallScope> CURRENT = new ThreadLocal<>();

  private final @Nullable CallScope parent = getCurrent();
  private volatile boolean ended;
  private volatile @Nullable TransactionOutcome transactionOutcome;
  private volatile boolean returnedBeforeCommit;

  /** Returns the innermost running call of this thread, or null. */
  public static @Nullable CallScope getCurrent() {
    CallScope scope = CURRENT.get();
    while (scope != null && scope.ended) { // A call may end on another thread.
      scope = scope.parent;
    }
    return scope;
  }

  /** Makes this the current call until {@link #detach}. */
  public void attach() {
    CURRENT.set(this);
  }

  /** Restores the enclosing call, if this is the current one. */
  @SuppressWarnings("ReferenceEquality")
  void detach() {
    if (CURRENT.get() == this) {
      CURRENT.set(parent);
    }
  }

  /** Whether the call's outcome is already decided. */
  public boolean hasEnded() {
    return ended;
  }

  /** Forgets a rollback, because retrying advice invokes the method again. */
  public void beginAttempt() {
    if (transactionOutcome == TransactionOutcome.ROLLED_BACK) {
      transactionOutcome = null;
    }
  }

  void end() {
    ended = true;
    detach();
  }

  /**
   * Records how a transaction ended that advice had started around the method. Retrying advice may
   * report several.
   *
   * @param methodReturned whether the method had completed normally inside that transaction
   */
  public void setTransactionOutcome(TransactionOutcome outcome, boolean methodReturned) {
    boolean hidesEarlierCommit =
        outcome == TransactionOutcome.ROLLED_BACK
            && transactionOutcome != null
            && transactionOutcome != TransactionOutcome.ROLLED_BACK;
    transactionOutcome = hidesEarlierCommit ? TransactionOutcome.UNKNOWN : outcome;
    returnedBeforeCommit = methodReturned && outcome == TransactionOutcome.COMMITTED;
  }

  @Nullable TransactionOutcome getTransactionOutcome() {
    return transactionOutcome;
  }

  boolean hasReturnedBeforeCommit() {
    return returnedBeforeCommit;
  }
}
