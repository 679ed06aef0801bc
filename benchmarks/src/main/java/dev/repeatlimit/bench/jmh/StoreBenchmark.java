package dev.repeatlimit.bench.jmh;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** First calls on the in-memory store, or on the database of a JDBC URL. */
@State(Scope.Benchmark)
public class StoreBenchmark {
  private FeatureService features;

  @Setup
  public void setUp(ServerState server) {
    Store store = server.url.startsWith("jdbc:") ? server.createStore() : InMemoryStore.create();
    features = FeatureService.createWrapper(store);
  }

  @Benchmark
  public void callWithNewKey(KeyGenerator keys) {
    keys.callOnce(features::callWithShortDuration);
  }
}
