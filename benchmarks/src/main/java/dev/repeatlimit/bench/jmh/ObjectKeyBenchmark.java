package dev.repeatlimit.bench.jmh;

import dev.repeatlimit.runtime.memory.InMemoryStore;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A call whose key is a whole request, on the in-memory store. */
@State(Scope.Benchmark)
public class ObjectKeyBenchmark {
  @Param("3")
  public int size;

  private final FeatureService features = FeatureService.createWrapper(InMemoryStore.create());
  private List<FeatureService.Line> list;
  private Set<FeatureService.Line> set;

  @Setup
  public void setUp() {
    list = FeatureService.createLines(size);
    set = new HashSet<>(list);
  }

  @Benchmark
  public void callWithList(KeyGenerator keys) {
    keys.callOnce(order ->
        features.callWithObjectKey(
            new FeatureService.Basket(order.getProgramId(), list, Set.of()), order));
  }

  @Benchmark
  public void callWithSet(KeyGenerator keys) {
    keys.callOnce(order ->
        features.callWithObjectKey(
            new FeatureService.Basket(order.getProgramId(), List.of(), set), order));
  }
}
