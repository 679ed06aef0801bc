package dev.repeatlimit.bench.jmh;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.jackson.JacksonCodec;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import reactor.core.publisher.Mono;

/** A guarded method for each feature that has a cost of its own. */
public class FeatureService {
  public record Line(String sku, int count, BigDecimal price) {}

  public record Basket(long id, List<Line> lines, Set<Line> gifts) {}

  static FeatureService createWrapper(Store store) {
    return FeatureServiceIdempotent.wrap(
        new FeatureService(), Idempotency.builder(store).codec(JacksonCodec.create()).build());
  }

  static List<Line> createLines(int count) {
    Random random = new Random(count);
    return IntStream.range(0, count)
        .mapToObj(i ->
            new Line(
                "SKU-" + Long.toHexString(random.nextLong()),
                1 + random.nextInt(9),
                BigDecimal.valueOf(random.nextInt(100_000), 2)))
        .toList();
  }

  /** A short duration, so that a store reaches a steady size and has to expire records. */
  @RepeatExecuteLimit(
      keys = {"#order.userId", "#order.programId"},
      durationTime = 300,
      timeUnit = TimeUnit.MILLISECONDS)
  public void callWithShortDuration(Purchase order) {
    order.run();
  }

  @RepeatExecuteLimit(keys = "#basket")
  public void callWithObjectKey(Basket basket, Purchase order) {
    order.run();
  }

  @RepeatExecuteLimit(
      keys = {"#order.userId", "#order.programId"},
      durationTime = 2,
      onDuplicate = OnDuplicate.REPLAY,
      fingerprint = "#order.userId")
  public List<Line> callWithReplay(Purchase order, List<Line> result) {
    order.run();
    return result;
  }

  @RepeatExecuteLimit(
      keys = {"#order.userId", "#order.programId"},
      durationTime = 60,
      onDuplicate = OnDuplicate.SKIP,
      waitMillis = 10_000)
  public CompletableFuture<Void> callFuture(
      Purchase order, Supplier<CompletableFuture<Void>> work) {
    order.run();
    return work.get();
  }

  @RepeatExecuteLimit(keys = "#order.userId", waitMillis = 60_000)
  public CompletableFuture<Void> callSerialized(Purchase order) {
    order.run();
    return CompletableFuture.completedFuture(null);
  }

  @RepeatExecuteLimit(
      keys = {"#order.userId", "#order.programId"},
      durationTime = 60)
  public Mono<Void> callMono(Purchase order) {
    return Mono.fromRunnable(order::run);
  }
}
