package dev.repeatlimit.bench.jmh;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.runtime.redis.RedissonStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Results, asynchronous methods and waiters on Redis. */
@State(Scope.Benchmark)
public class TwoInstanceBenchmark {
  private static final int JSON_BYTES_PER_LINE = 56;

  /** The bytes of a result, the calls in flight, or the waiters. */
  @Param("100")
  public int size;

  private FeatureService firstInstance;
  private FeatureService secondInstance;
  private List<FeatureService.Line> result;

  @Setup
  public void setUp(ServerState server) {
    firstInstance = FeatureService.createWrapper(RedissonStore.create(server.createClient()));
    secondInstance = FeatureService.createWrapper(RedissonStore.create(server.createClient()));
    result = FeatureService.createLines(1 + size / JSON_BYTES_PER_LINE);
  }

  /** A first call on one instance, and its replay on the other. */
  @Benchmark
  public void replayResult(KeyGenerator keys) {
    keys.callOnce(order -> {
      if (!firstInstance
          .callWithReplay(order, result)
          .equals(secondInstance.callWithReplay(order, List.of()))) {
        throw new AssertionError("a replay differs from the first result");
      }
    });
  }

  @Benchmark
  public void callFutures(KeyGenerator keys) {
    callConcurrently(keys, order -> firstInstance.callFuture(order, () -> completedFuture(null)));
  }

  @Benchmark
  public void callMonos(KeyGenerator keys) {
    callConcurrently(keys, order -> firstInstance.callMono(order).toFuture());
  }

  /** Calls with one key and no duration, each of which waits for the lock. */
  @Benchmark
  public void contendOnOneKey(KeyGenerator keys) {
    callConcurrently(keys, firstInstance::callSerialized);
  }

  private void callConcurrently(KeyGenerator keys, Function<Purchase, CompletableFuture<?>> call) {
    List<Purchase> orders = Stream.generate(keys::nextPurchase).limit(size).toList();
    orders.stream().map(call).toList().forEach(CompletableFuture::join);
    orders.forEach(order -> order.requireRunCount(1));
  }

  /**
   * Completes a first call while duplicates wait on the other instance, and waits for all of them.
   */
  @Benchmark
  public void resumeWaiters(KeyGenerator keys) {
    keys.callOnce(order -> {
      CompletableFuture<Void> started = new CompletableFuture<>();
      CompletableFuture<Void> work = new CompletableFuture<>();
      firstInstance.callFuture(
          order,
          () -> {
            started.complete(null);
            return work;
          });
      started.join();
      List<CompletableFuture<Void>> waiting =
          Stream.generate(() -> secondInstance.callFuture(order, () -> work)).limit(size).toList();
      // Requests are ordered, so this call returns after the waiters' claim has been rejected.
      secondInstance.callFuture(keys.nextPurchase(), () -> completedFuture(null)).join();
      work.complete(null);
      waiting.forEach(CompletableFuture::join);
    });
  }
}
