package dev.repeatlimit.testing;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Runs code on several threads at once. */
public final class ConcurrentTasks {
  private ConcurrentTasks() {}

  /** Starts all threads together, and returns each one's result or exception. */
  public static List<Object> runConcurrently(int threadCount, IntFunction<Callable<?>> task) {
    Phaser startBarrier = new Phaser(threadCount);
    List<CompletableFuture<Object>> outcomes =
        IntStream.range(0, threadCount)
            .mapToObj(i ->
                runInBackground(() -> {
                  startBarrier.arriveAndAwaitAdvance();
                  return task.apply(i).call();
                }))
            .toList();
    return outcomes.stream().map(CompletableFuture::join).toList();
  }

  /** Runs {@code task} on a new thread. The future holds its result or its exception. */
  public static CompletableFuture<Object> runInBackground(Callable<?> task) {
    return CompletableFuture.supplyAsync(
        () -> captureOutcome(task), run -> new Thread(run).start());
  }

  public static Object captureOutcome(Callable<?> task) {
    try {
      return Objects.<Object>requireNonNullElse(task.call(), "null");
    } catch (Throwable failure) {
      return failure;
    }
  }
}
