package dev.repeatlimit.runtime.internal.call;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.IdempotencyException;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.NestedRejectionException;
import dev.repeatlimit.runtime.TransactionOutcome;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.lease.Lease;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call that owns its key. It maps the end of the method, and of its transaction, to a record. */
public final class Execution {
  private static final CompletableFuture<Void> COMPLETED = completedFuture(null);

  private static final int MAX_CAUSE_DEPTH = 32;

  private final OperationConfig config;
  private final Lease lease;
  private final CallerSnapshot caller;
  private final CallScope scope;
  private final AtomicBoolean ended = new AtomicBoolean();

  /** Null unless the record waits for the caller's transaction. */
  private final @Nullable CompletableFuture<TransactionOutcome> callerOutcome;

  private volatile CompletableFuture<Void> finishAfterTransaction = COMPLETED;

  /** Takes over {@code lease}, and releases it if the caller's transaction cannot be observed. */
  public Execution(OperationConfig config, Lease lease, CallerSnapshot caller, CallScope scope) {
    this.config = config;
    this.lease = lease;
    this.caller = caller;
    this.scope = scope;
    CallerContext.Transaction transaction = lease.isTransactional() ? null : caller.transaction();
    CompletableFuture<TransactionOutcome> outcome =
        transaction == null ? null : new CompletableFuture<>();
    this.callerOutcome = outcome;
    if (transaction != null && outcome != null) {
      try {
        transaction.onCompletion(completed -> {
          outcome.complete(completed);
          return finishAfterTransaction;
        });
      } catch (Throwable failure) {
        lease.finish(null, false);
        throw failure;
      }
    }
  }

  /**
   * Finishes a blocking call that returned {@code result}. A stage keeps the key until it
   * completes.
   *
   * @throws IllegalArgumentException if {@code result} is other work that has not happened yet
   */
  public void finishBlocking(@Nullable Object result) {
    if (result instanceof CompletionStage<?> stage
        && (!lease.isTransactional() || stage.toCompletableFuture().isDone())) {
      scope.detach();
      AtomicReference<CompletableFuture<Void>> finish = new AtomicReference<>(COMPLETED);
      CompletableFuture<?> recorded =
          stage
              .handle((value, failure) -> {
                finish.set(finishStage(stage, value, failure));
                return true;
              })
              .toCompletableFuture();
      if (recorded.isDone()) {
        joinUnwrapped(recorded);
      }
      requireNonNull(finish.get()).join();
      return;
    }
    IllegalArgumentException refusal = checkNotDeferred(result);
    (refusal == null ? finishReturned(result) : finishDeferred()).join();
    if (refusal != null) {
      throw refusal;
    }
  }

  private static void joinUnwrapped(CompletableFuture<?> future) {
    if (future.state() == Future.State.FAILED
        && future.exceptionNow() instanceof RuntimeException failure) {
      throw failure; // A transactional record could not be written.
    }
  }

  /** The caller holds {@code stage} itself, and can cancel it while its work continues. */
  private CompletableFuture<Void> finishStage(
      CompletionStage<?> stage, @Nullable Object value, @Nullable Throwable failure) {
    if (failure == null) {
      MethodOutcome outcome =
          config.successWhen() == null ? ResultInspector.classify(value) : classify(stage);
      return finish(outcome, null, stage, true);
    }
    Throwable cause = Futures.unwrap(failure);
    return cause instanceof CancellationException || cause instanceof TimeoutException
        ? finish(MethodOutcome.UNKNOWN, cause, null, false)
        : finishFailed(cause);
  }

  /** Returns the exception for a {@code result} whose work cannot be followed, or null. */
  @Nullable IllegalArgumentException checkNotDeferred(@Nullable Object result) {
    Object deferred = ResultInspector.findDeferredWork(result);
    return deferred == null
        ? null
        : new IllegalArgumentException(
            config.getName()
                + ": the result is a "
                + deferred.getClass().getName()
                + ", whose work may happen after the call has returned. Declare the return type as CompletableFuture, Mono or Flux, or use callAsync or ReactorCalls");
  }

  /** The method has returned, so only a rollback shows that it had no effect. */
  CompletableFuture<Void> finishDeferred() {
    boolean rollsBack =
        lease.isTransactional() || scope.getTransactionOutcome() == TransactionOutcome.ROLLED_BACK;
    return finish(rollsBack ? MethodOutcome.FAILED : MethodOutcome.UNKNOWN, null, null, false);
  }

  CompletableFuture<Void> finishSucceeded() {
    return finish(MethodOutcome.SUCCEEDED, null, null, false);
  }

  CompletableFuture<Void> finishReturned(@Nullable Object result) {
    return finish(classify(result), null, result, true);
  }

  /** Finishes a call whose method threw {@code failure}, which is null if it is not known. */
  public CompletableFuture<Void> finishFailed(@Nullable Throwable failure) {
    // An after-commit callback threw, which does not undo the method's success.
    return finish(
        scope.hasReturnedBeforeCommit() ? MethodOutcome.SUCCEEDED : MethodOutcome.FAILED,
        failure,
        null,
        false);
  }

  /** Releases the key of a call whose method never started. */
  CompletableFuture<Void> finishUnstarted() {
    markEnded();
    return lease.finish(null, false);
  }

  /** Throws a {@link NestedRejectionException} if {@code failure} is another call's rejection. */
  public void throwIfNested(Throwable failure) {
    if (translateFailure(failure) instanceof NestedRejectionException nested) {
      throw nested;
    }
  }

  /** Returns what the caller receives for {@code failure}. A wrapped rejection is only marked. */
  Throwable translateFailure(Throwable failure) {
    IdempotencyException rejection =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSE_DEPTH)
            .filter(IdempotencyException.class::isInstance)
            .map(IdempotencyException.class::cast)
            .findFirst()
            .orElse(null);
    if (rejection == null || rejection instanceof NestedRejectionException) {
      return failure;
    }
    NestedRejectionException nested = new NestedRejectionException(config.getName(), rejection);
    if (rejection.equals(Futures.unwrap(failure))) {
      return nested;
    }
    rejection.addSuppressed(nested);
    return failure;
  }

  private MethodOutcome classify(@Nullable Object result) {
    Predicate<@Nullable Object> successWhen = config.successWhen();
    try {
      return successWhen == null
          ? ResultInspector.classify(result)
          : successWhen.test(result) ? MethodOutcome.SUCCEEDED : MethodOutcome.DECLINED;
    } catch (Throwable failure) {
      config
          .runtime()
          .events()
          .publishIncident(
              config.getName(),
              Event.SUCCESS_TEST_FAILED,
              "successWhen threw " + failure.getClass().getName());
      return MethodOutcome.UNKNOWN;
    }
  }

  private CompletableFuture<Void> finish(
      MethodOutcome method,
      @Nullable Throwable failure,
      @Nullable Object result,
      boolean hasResult) {
    markEnded();
    OnFailure onFailure = config.failurePolicy().getAction(failure);
    // Serialized now, because the caller may modify the result before its transaction ends.
    StoredRecord doneRecord =
        method == MethodOutcome.SUCCEEDED ? createDoneRecord(result, hasResult) : null;
    TransactionOutcome ownOutcome = scope.getTransactionOutcome();
    Disposition ifCommitted = Disposition.decide(method, TransactionOutcome.COMMITTED, onFailure);
    CallerContext.Transaction transaction = caller.transaction();
    if (ownOutcome == null && lease.isTransactional()) {
      return apply(
          ifCommitted,
          doneRecord,
          method == MethodOutcome.SUCCEEDED || method == MethodOutcome.UNKNOWN);
    }
    boolean dependsOnCaller =
        method == MethodOutcome.SUCCEEDED
            || ifCommitted != Disposition.decide(method, TransactionOutcome.ROLLED_BACK, onFailure);
    if (ownOutcome != null || callerOutcome == null || transaction == null || !dependsOnCaller) {
      Disposition disposition = Disposition.decide(method, ownOutcome, onFailure);
      return apply(disposition, doneRecord, disposition != Disposition.RELEASE);
    }
    lease.markUncommitted(transaction, getRecord(ifCommitted, doneRecord));
    CompletableFuture<Void> finish =
        callerOutcome.thenCompose(
            outcome -> apply(Disposition.decide(method, outcome, onFailure), doneRecord, true));
    finishAfterTransaction = finish;
    // Waiting for an open transaction would keep its own thread from ending it.
    return callerOutcome.isDone() ? finish : COMPLETED;
  }

  private StoredRecord createDoneRecord(@Nullable Object result, boolean hasResult) {
    ResultSerializer serializer = config.serializer();
    CallerContext.Identity identity = caller.identity();
    return serializer == null || identity == null || !hasResult
        ? lease.getLockRecord().toDone("", null)
        : serializer.createCompletionRecord(lease.getLockRecord(), result, identity);
  }

  private @Nullable StoredRecord getRecord(
      Disposition disposition, @Nullable StoredRecord doneRecord) {
    return config.policy().durationMillis() == 0
        ? null
        : switch (disposition) {
          case DONE -> doneRecord;
          case BLOCK -> lease.getLockRecord().toFailed();
          case RELEASE -> null;
        };
  }

  private CompletableFuture<Void> apply(
      Disposition disposition, @Nullable StoredRecord doneRecord, boolean commit) {
    Event event = Event.FAILED;
    try {
      CompletableFuture<Void> finish = lease.finish(getRecord(disposition, doneRecord), commit);
      event = disposition == Disposition.DONE ? Event.SUCCEEDED : Event.FAILED;
      return finish;
    } finally {
      config.runtime().events().publish(config.getName(), event);
    }
  }

  private void markEnded() {
    if (ended.getAndSet(true)) {
      throw new IllegalStateException(
          config.getName() + ": returned() or failed() was already called on this Call");
    }
    scope.end();
  }
}
