package dev.repeatlimit.spring.transaction;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.TransactionOutcome;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The calling thread's Spring transaction, and the guarded calls that wait for its outcome. */
public final class CallerTransaction extends OutcomeSynchronization
    implements CallerContext.Transaction {
  private final List<Function<TransactionOutcome, CompletableFuture<?>>> actions =
      new ArrayList<>();
  private final IdentityHashMap<Object, Integer> actionCountsBySavepoint = new IdentityHashMap<>();

  private CallerTransaction() {}

  static boolean isActive() {
    return TransactionSynchronizationManager.isSynchronizationActive()
        && TransactionSynchronizationManager.isActualTransactionActive();
  }

  /** A read-only transaction has nothing to undo, so its rollback must not release a key. */
  static boolean isWritable() {
    return isActive() && !TransactionSynchronizationManager.isCurrentTransactionReadOnly();
  }

  /** Returns the writable transaction of this thread, or null. */
  public static CallerContext.@Nullable Transaction getCurrent() {
    if (!isWritable()) {
      return null;
    } else if (TransactionSynchronizationManager.getResource(CallerTransaction.class)
        instanceof CallerTransaction existing) {
      return existing;
    }
    CallerTransaction transaction = new CallerTransaction();
    TransactionSynchronizationManager.registerSynchronization(transaction);
    transaction.resume();
    return transaction;
  }

  @Override
  public void onCompletion(Function<TransactionOutcome, CompletableFuture<?>> action) {
    actions.add(action);
  }

  @Override
  public void suspend() {
    TransactionSynchronizationManager.unbindResourceIfPossible(CallerTransaction.class);
  }

  @Override
  public void resume() {
    TransactionSynchronizationManager.bindResource(CallerTransaction.class, this);
  }

  @Override
  public void savepoint(Object savepoint) {
    actionCountsBySavepoint.put(savepoint, actions.size());
  }

  @Override
  public void savepointRollback(Object savepoint) {
    // An unknown savepoint is older than this object, and so than all its calls.
    completeActions(
        Math.min(actions.size(), actionCountsBySavepoint.getOrDefault(savepoint, 0)),
        TransactionOutcome.ROLLED_BACK);
  }

  @Override
  void handleOutcome(TransactionOutcome outcome) {
    suspend();
    completeActions(0, outcome);
  }

  private void completeActions(int fromIndex, TransactionOutcome outcome) {
    List<Function<TransactionOutcome, CompletableFuture<?>>> completed =
        actions.subList(fromIndex, actions.size());
    CompletableFuture<?>[] finishes =
        completed.stream()
            .map(action -> action.apply(outcome))
            .toArray(CompletableFuture<?>[]::new);
    completed.clear();
    CompletableFuture.allOf(finishes).join();
  }
}
