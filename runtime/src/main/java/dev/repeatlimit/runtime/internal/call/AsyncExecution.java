package dev.repeatlimit.runtime.internal.call;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.Work;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.lease.ClaimResult;
import dev.repeatlimit.runtime.internal.lease.Lease;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Guards work until its stage completes. Application code never runs on a store's thread. */
public final class AsyncExecution<T extends @Nullable Object> {
  private final OperationConfig config;
  private final ClaimRequest request;
  private final CallerSnapshot caller;
  private final Work<? extends @Nullable CompletionStage<? extends T>, ?> work;
  private final Executor callerExecutor;

  /** Cancellation never reaches the work, whose key stays locked until it has ended. */
  private final CompletableFuture<T> result = new CompletableFuture<>();

  /** What to do if the current continuation cannot be run with the caller's context. */
  private final AtomicReference<@Nullable Consumer<Throwable>> fallback = new AtomicReference<>();

  /** Captures the transaction, identity and thread-local state of {@code context}. */
  public AsyncExecution(
      OperationConfig config,
      ClaimRequest request,
      CallerContext context,
      Work<? extends @Nullable CompletionStage<? extends T>, ?> work) {
    this.config = config;
    this.request = request;
    this.caller = CallerSnapshot.capture(config, context);
    this.work = work;
    this.callerExecutor = context.propagateContext(this::runOnApplicationExecutor);
  }

  /**
   * Claims the key and starts the work.
   *
   * @param threadBound whether the caller's transaction belongs to this thread, so that the work
   *     must start here
   */
  public CompletableFuture<T> start(boolean threadBound) {
    ClaimRetryLoop loop = new ClaimRetryLoop(config, request, caller);
    CompletableFuture<ClaimResult> claim = new CompletableFuture<>();
    if (threadBound && caller.transaction() != null) {
      claim.complete(loop.acquireLease(false));
    } else {
      loop.acquireLeaseAsync(claim, result);
    }
    continueAfter(claim, () -> handleClaim(claim.join()), failure -> abort(claim.join(), failure));
    return result;
  }

  @SuppressWarnings({
    "unchecked",
    "NullAway"
  }) // A replay has the operation's result type; a skip is null.
  private void handleClaim(ClaimResult claim) {
    try {
      if (claim instanceof ClaimResult.Acquired(Lease lease)) {
        CallScope scope = new CallScope();
        runWork(new Execution(config, lease, caller, scope), scope);
      } else {
        result.complete((T) DuplicateHandler.answer(config, claim, request, caller));
      }
    } catch (Throwable failure) {
      result.completeExceptionally(failure);
    }
  }

  private void abort(ClaimResult claim, Throwable failure) {
    if (claim instanceof ClaimResult.Acquired(Lease lease)) {
      lease.finish(null, false).join();
    }
    result.completeExceptionally(failure);
  }

  private void runWork(Execution execution, CallScope scope) {
    if (result.isDone()) {
      execution.finishUnstarted();
      return;
    }
    CompletionStage<? extends T> stage;
    scope.attach();
    try {
      stage = Objects.requireNonNullElseGet(work.run(), () -> completedFuture(null));
    } catch (Throwable failure) {
      stage = failedFuture(failure);
    } finally {
      scope.detach();
    }
    stage.whenComplete((value, failure) -> handleCompletion(execution, value, failure));
  }

  private void handleCompletion(Execution execution, T value, @Nullable Throwable failure) {
    Throwable error =
        failure == null ? execution.checkNotDeferred(value) : execution.translateFailure(failure);
    CompletableFuture<Void> finish =
        failure != null
            ? execution.finishFailed(Futures.unwrap(failure))
            : error != null ? execution.finishDeferred() : execution.finishReturned(value);
    Runnable deliver =
        error == null ? () -> result.complete(value) : () -> result.completeExceptionally(error);
    continueAfter(finish, deliver, _ -> deliver.run());
  }

  /**
   * Runs {@code next} after {@code step}, or {@code onError} if the context or executor fails
   * first.
   */
  private void continueAfter(
      CompletableFuture<?> step, Runnable next, Consumer<Throwable> onError) {
    if (step.isDone()) {
      next.run();
      return;
    }
    fallback.set(onError);
    Runnable task =
        () -> {
          if (fallback.compareAndSet(onError, null)) {
            next.run();
          }
        };
    step.thenRun(() ->
        config
            .runtime()
            .virtualThreads()
            .execute(() -> runWithFallback(() -> callerExecutor.execute(task), onError)));
  }

  private void runOnApplicationExecutor(Runnable task) {
    Executor executor = config.runtime().applicationExecutor();
    Consumer<Throwable> onError = fallback.get();
    if (executor == null || onError == null) {
      task.run();
      return;
    }
    try {
      executor.execute(() -> runWithFallback(task, onError));
    } catch (RejectedExecutionException _) {
      task.run(); // A dropped task would leave its key locked.
    }
  }

  private void runWithFallback(Runnable task, Consumer<Throwable> onError) {
    try {
      task.run();
    } catch (Throwable failure) {
      if (!fallback.compareAndSet(onError, null)) {
        throw failure;
      }
      onError.accept(failure);
    }
  }
}
