package dev.repeatlimit.runtime.internal.concurrent;

import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Utilities for the futures of a store. */
public final class Futures {
  @SuppressWarnings("StaticAssignmentOfThrowable") // It has no stack trace.
  private static final CancellationException CANCELLED = new StacklessCancellation();

  private Futures() {}

  /** Invokes {@code request}, and converts an exception from it into a failed future. */
  public static <T extends @Nullable Object> CompletableFuture<T> send(
      Supplier<CompletableFuture<T>> request) {
    try {
      return request.get();
    } catch (Throwable failure) {
      return failedFuture(failure);
    }
  }

  /** As {@code request.cancel(false)}, without the cost of a stack trace for each request. */
  public static void cancel(CompletableFuture<?> request) {
    request.completeExceptionally(CANCELLED);
  }

  /** Whether {@code request} has already completed with {@code true}. */
  public static boolean isConfirmed(CompletableFuture<?> request) {
    return request.state() == Future.State.SUCCESS && Boolean.TRUE.equals(request.resultNow());
  }

  /** Returns the cause of a {@link CompletionException}, or else {@code failure} itself. */
  public static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }

  private static final class StacklessCancellation extends CancellationException {
    private static final long serialVersionUID = 1;

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }
}
