package dev.repeatlimit.runtime;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.internal.call.AsyncExecution;
import dev.repeatlimit.runtime.internal.call.BatchExecution;
import dev.repeatlimit.runtime.internal.call.CallScope;
import dev.repeatlimit.runtime.internal.call.CallerSnapshot;
import dev.repeatlimit.runtime.internal.call.ClaimRetryLoop;
import dev.repeatlimit.runtime.internal.call.DuplicateHandler;
import dev.repeatlimit.runtime.internal.call.Execution;
import dev.repeatlimit.runtime.internal.call.OperationConfig;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.lease.ClaimResult;
import dev.repeatlimit.runtime.internal.lease.Lease;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A named action that runs once for each key. Build it once, with {@link Idempotency#operation},
 * and share it between threads.
 *
 * @param <R> the type of its results
 */
public final class Operation<R extends @Nullable Object> {
  private final OperationConfig config;
  private final String keyPrefix;

  Operation(OperationConfig config) {
    this.config = config;
    this.keyPrefix = config.runtime().getKeyPrefix(config.getName());
  }

  /** Returns the name that was given to {@link Idempotency#operation}. */
  public String name() {
    return config.getName();
  }

  /** Runs {@code work}, unless this call is a duplicate. A skipped duplicate returns null. */
  @SuppressWarnings("unchecked") // With a replay, T is R itself; a skip gives null.
  public <T extends R, X extends Throwable> T call(Key key, Work<T, X> work) throws X {
    Call<R> call = begin(key);
    if (call.isDuplicate()) {
      return (T) call.firstResult();
    }
    T result;
    try {
      result = work.run();
    } catch (Throwable failure) {
      call.failed(failure);
      throw failure;
    }
    call.returned(result);
    return result;
  }

  /** Runs {@code work}, which has no result, unless this call is a duplicate. */
  @SuppressWarnings("NullAway") // There is no result.
  public void run(Key key, Runnable work) {
    call(
        key,
        () -> {
          work.run();
          return null;
        });
  }

  /** Claims {@code key}, for code that runs the work inline and then finishes the returned call. */
  public Call<R> begin(Key key) {
    ClaimRequest request = createRequest(key);
    CallerSnapshot caller = CallerSnapshot.capture(config, config.runtime().callerContext());
    ClaimResult claim = new ClaimRetryLoop(config, request, caller).acquireLease(true);
    if (claim instanceof ClaimResult.Acquired(Lease lease)) {
      CallScope scope = new CallScope();
      Execution execution = new Execution(config, lease, caller, scope);
      scope.attach();
      return new Call<>(name(), execution, null);
    }
    return new Call<>(name(), null, DuplicateHandler.answer(config, claim, request, caller));
  }

  /**
   * Runs {@code work} unless this call is a duplicate, and guards it until its stage completes. The
   * returned future also delivers any rejection.
   */
  public <T extends R> CompletableFuture<T> callAsync(
      Key key, Work<? extends @Nullable CompletionStage<? extends T>, ?> work) {
    return prepare(key).start(config.runtime().callerContext(), true, work);
  }

  /**
   * Claims the keys of all {@code elements} together, runs {@code work} on each new element in
   * order, and records each outcome separately. Finished and repeated elements are skipped. A
   * failure stops the batch, so a retry resumes at that element.
   *
   * @throws InProgressException if an element is in progress elsewhere
   */
  public <E extends @Nullable Object, X extends Throwable> void runEach(
      Collection<E> elements, Function<? super E, Key> keyFunction, ElementWork<? super E, X> work)
      throws X {
    if (!config.canEnlist()) {
      new BatchExecution<E>(
              config, elements, element -> createRequest(keyFunction.apply(element)), false)
          .runEach(work);
      return;
    }
    // Each element may get a transaction of its own, which must not contain the other claims.
    RuntimeException rejection = null;
    for (E element : elements) {
      BatchExecution<E> single;
      try {
        single =
            new BatchExecution<>(
                config,
                Collections.singletonList(element),
                each -> createRequest(keyFunction.apply(each)),
                false);
      } catch (InvalidKeyException | PayloadMismatchException | OutcomeUnknownException permanent) {
        rejection = rejection == null ? permanent : rejection;
        continue;
      }
      single.runEach(work);
    }
    if (rejection != null) {
      throw rejection;
    }
  }

  /**
   * Claims the keys of all {@code elements} together, for code that processes the new ones in one
   * step and then finishes the returned call.
   *
   * @throws InProgressException if an element is in progress elsewhere; no key stays claimed
   */
  public <E extends @Nullable Object> BatchCall<E> beginBatch(
      Collection<E> elements, Function<? super E, Key> keyFunction) {
    return new BatchCall<>(
        new BatchExecution<E>(
            config, elements, element -> createRequest(keyFunction.apply(element)), true));
  }

  /** Computes {@code key} now, for an adapter whose work starts later and perhaps repeatedly. */
  public Prepared prepare(Key key) {
    try {
      ClaimRequest request = createRequest(key);
      return new Prepared(() -> request);
    } catch (RuntimeException failure) {
      return new Prepared(() -> {
        throw failure;
      });
    }
  }

  /** A computed key. Each start is a separate call. */
  public final class Prepared {
    private final Supplier<ClaimRequest> request;

    private Prepared(Supplier<ClaimRequest> request) {
      this.request = request;
    }

    /** Returns the context that the {@link Idempotency} was built with. */
    public CallerContext getCallerContext() {
      return config.runtime().callerContext();
    }

    /** Whether the operation replays results. */
    public boolean replaysResults() {
      return config.serializer() != null;
    }

    /** Returns the lease that the {@link Idempotency} was built with. */
    public Duration getLease() {
      return Duration.ofNanos(config.runtime().timing().leaseNanos());
    }

    /**
     * As {@link #callAsync}.
     *
     * @param threadBound whether the transaction of {@code context} belongs to this thread. The
     *     work must then start on this thread, so this method waits for the claim.
     */
    public <T extends R> CompletableFuture<T> start(
        CallerContext context,
        boolean threadBound,
        Work<? extends @Nullable CompletionStage<? extends T>, ?> work) {
      try {
        return new AsyncExecution<T>(config, request.get(), context, work).start(threadBound);
      } catch (RuntimeException failure) {
        return failedFuture(failure);
      }
    }
  }

  private ClaimRequest createRequest(Key key) {
    try {
      return ClaimRequests.create(name(), keyPrefix, key, config.runtime().readsFormat1Keys())
          .resolveKeys(config.runtime().store()::resolveKey);
    } catch (InvalidKeyException invalid) {
      throw config.publishRejection(Event.INVALID_KEY, invalid);
    }
  }
}
