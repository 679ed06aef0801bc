package dev.repeatlimit.bench.jmh;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.bench.guards.PurchaseService;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One consumer that handles {@code size} new messages, on Redis or on SQL. */
@State(Scope.Benchmark)
public class BatchBenchmark {
  @Param("1")
  public int size;

  private PurchaseService service;
  private Operation<Object> operation;

  @Setup
  public void setUp(ServerState server) {
    Idempotency idempotency = Idempotency.create(server.createStore());
    service = GuardImplementation.createWrapper(idempotency);
    operation = idempotency.operation("runEach").duration(Duration.ofHours(1)).build();
  }

  @Benchmark
  public void callForEach(KeyGenerator keys) {
    List<Purchase> orders = Stream.generate(keys::nextPurchase).limit(size).toList();
    service.callWithBatch(orders);
    orders.forEach(order -> order.requireRunCount(1));
  }

  @Benchmark
  public void callRunEach(KeyGenerator keys) {
    List<Purchase> orders = Stream.generate(keys::nextPurchase).limit(size).toList();
    operation.runEach(
        orders, order -> Key.of(order.getUserId(), order.getProgramId()), Purchase::run);
    orders.forEach(order -> order.requireRunCount(1));
  }

  @Benchmark
  public void callOneByOne(KeyGenerator keys) {
    keys.callOnce(service::callWithDuration);
  }
}
