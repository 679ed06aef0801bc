package dev.repeatlimit.bench.jmh;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.bench.guards.ClassicAspect;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.bench.guards.PurchaseService;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.springframework.expression.Expression;

/** Measures key building without a store. */
@State(Scope.Thread)
public class KeyBuildingBenchmark {
  private final Method method;
  private final ClassicAspect.Limit limit;
  private final Map<String, Expression> parsed = new ConcurrentHashMap<>();
  private final Operation<?> operation =
      Idempotency.create(InMemoryStore.create()).operation("createOrder").build();
  private long callCount;

  public KeyBuildingBenchmark() {
    try {
      method = PurchaseService.class.getMethod("callWithAspect", Purchase.class);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
    limit = requireNonNull(method.getAnnotation(ClassicAspect.Limit.class));
  }

  private Purchase nextPurchase() {
    return new Purchase(81_726_354 + callCount++ % 1024, 4711);
  }

  /** The lambda is the one in the generated class, which cannot be called without a store. */
  @Benchmark
  public Object buildWithGeneratedCode() {
    Purchase order = nextPurchase();
    return operation.prepare(key -> {
      key.part("#order.userId").add(key.require(order).getUserId());
      key.part("#order.programId").add(key.require(order).getProgramId());
    });
  }

  @Benchmark
  public String buildWithSpelParsedPerCall() {
    return ClassicAspect.buildKey(
        limit, method, new Object[] {nextPurchase()}, ClassicAspect.PARSER::parseExpression);
  }

  @Benchmark
  public String buildWithSpelParsedOnce() {
    return ClassicAspect.buildKey(
        limit,
        method,
        new Object[] {nextPurchase()},
        path -> parsed.computeIfAbsent(path, ClassicAspect.PARSER::parseExpression));
  }
}
