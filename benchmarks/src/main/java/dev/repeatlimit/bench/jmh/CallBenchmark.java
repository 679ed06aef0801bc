package dev.repeatlimit.bench.jmh;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.guards.Purchase;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** First calls and duplicates on Redis, for each guard implementation. */
@State(Scope.Benchmark)
public class CallBenchmark {
  @Param public GuardImplementation implementation;

  private Consumer<Purchase> method;
  private final KeyGenerator completedKeys = new KeyGenerator();

  @Setup
  public void setUp(ServerState server) {
    method = implementation.createGuardedMethod(server.createClient());
    completedKeys.callOnce(method);
  }

  @Benchmark
  public void callWithNewKey(VerifyingKeyGenerator keys) {
    keys.callOnce(method);
  }

  @Benchmark
  public RuntimeException callWithDuplicateKey() {
    return completedKeys.callDuplicate(method);
  }

  /** A thread's keys, of which one is tried twice after each iteration. */
  @State(Scope.Thread)
  public static class VerifyingKeyGenerator extends KeyGenerator {
    @TearDown(Level.Iteration)
    public void verifyDuplicateIsRejected(CallBenchmark benchmark) {
      if (benchmark.implementation.writesCompletionRecord()) {
        callOnce(benchmark.method);
        var _ = callDuplicate(benchmark.method);
      }
    }
  }
}
