package dev.repeatlimit.spring.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.TransactionOutcome;
import dev.repeatlimit.runtime.internal.call.CallScope;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Observes the transaction in a subscriber's context. Loaded only if Reactor is on the class path.
 */
public final class ReactiveTransactions {
  private ReactiveTransactions() {}

  /** Emits the subscriber's writable transaction, or completes empty. */
  public static Mono<CallerContext.Transaction> getCurrent() {
    return TransactionSynchronizationManager.forCurrentTransaction()
        .onErrorComplete(NoTransactionException.class)
        .filter(manager ->
            manager.isSynchronizationActive()
                && manager.isActualTransactionActive()
                && !manager.isCurrentTransactionReadOnly())
        .map(ReactiveTransactions::getOrRegister);
  }

  /**
   * Returns {@code result}, so that its subscription reports its transaction's outcome to {@code
   * scope}.
   */
  static @Nullable Object observeMethod(@Nullable Object result, CallScope scope) {
    AtomicBoolean completed = new AtomicBoolean();
    Mono<?> registration =
        getCurrent()
            .doOnNext(transaction ->
                transaction.onCompletion(outcome -> {
                  scope.setTransactionOutcome(outcome, completed.get());
                  return completedFuture(null);
                }));
    return switch (result) {
      case Mono<?> mono -> registration.then(mono.doOnSuccess(_ -> completed.set(true)));
      case Flux<?> flux -> registration.thenMany(flux.doOnComplete(() -> completed.set(true)));
      case null, default -> result;
    };
  }

  /** One instance for each transaction, so that its calls can tell that they share it. */
  private static synchronized CallerContext.Transaction getOrRegister(
      TransactionSynchronizationManager manager) {
    for (TransactionSynchronization registered : manager.getSynchronizations()) {
      if (registered instanceof ReactiveTransaction existing) {
        return existing;
      }
    }
    ReactiveTransaction transaction = new ReactiveTransaction();
    manager.registerSynchronization(transaction);
    return transaction;
  }

  private static final class ReactiveTransaction
      implements CallerContext.Transaction, TransactionSynchronization {
    private final Queue<Function<TransactionOutcome, CompletableFuture<?>>> actions =
        new ConcurrentLinkedQueue<>();

    private volatile boolean completed;

    @Override
    public void onCompletion(Function<TransactionOutcome, CompletableFuture<?>> action) {
      // The reply to a claim may arrive after its transaction was cancelled.
      actions.add(action);
      Assert.state(!completed || !actions.remove(action), "the caller's transaction has ended");
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
      completed = true;
      TransactionOutcome outcome =
          status == STATUS_COMMITTED
              ? TransactionOutcome.COMMITTED
              : status == STATUS_UNKNOWN
                  ? TransactionOutcome.UNKNOWN
                  : TransactionOutcome.ROLLED_BACK;
      // The rest of the caller's chain must not continue on a thread of the store.
      return Mono.fromFuture(
              () ->
                  CompletableFuture.allOf(
                      Stream.generate(actions::poll)
                          .takeWhile(Objects::nonNull)
                          .map(action -> action.apply(outcome))
                          .toArray(CompletableFuture<?>[]::new)),
              true)
          .publishOn(Schedulers.parallel());
    }
  }
}
