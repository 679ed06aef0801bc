package dev.repeatlimit.bench;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.jmh.HttpBenchmark;
import dev.repeatlimit.bench.jmh.LoadChangeBenchmark;
import dev.repeatlimit.bench.jmh.ObjectKeyBenchmark;
import dev.repeatlimit.bench.jmh.StoreBenchmark;
import dev.repeatlimit.bench.jmh.TwoInstanceBenchmark;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.DatabaseServer;
import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.FaultProxy;
import dev.repeatlimit.testing.RedisServer;
import java.io.IOException;
import java.util.List;

/** Measures each feature and interface, with small and large inputs. */
final class FeatureSuite {
  private FeatureSuite() {}

  static void measureStores(Measurements measurements) {
    for (int threadCount : List.of(1, 10)) {
      String scenario =
          "first calls/s, " + threadCount + (threadCount == 1 ? " thread" : " threads");
      measurements.add(
          scenario,
          "in-memory store",
          new BenchmarkRun(StoreBenchmark.class, "callWithNewKey")
              .withThreadCount(threadCount)
              .withFork()
              .measureThroughput());
      try (DatabaseServer database = DatabaseServer.startPostgresql()) {
        measurements.add(
            scenario,
            "PostgreSQL",
            new BenchmarkRun(StoreBenchmark.class, "callWithNewKey")
                .withThreadCount(threadCount)
                .withUrl(database.getUrl())
                .withFork()
                .measureThroughput());
      }
    }
  }

  static void measureLoadChanges(Measurements measurements) {
    String scenario = "first calls/s when the load has changed";
    measurements.add(
        scenario,
        "in-memory store after a load spike, 1 thread",
        new BenchmarkRun(LoadChangeBenchmark.class, "callAfterLoadSpike")
            .withFork()
            .measureThroughput());
    try (DatabaseServer database = DatabaseServer.startPostgresql()) {
      measurements.add(
          scenario,
          "PostgreSQL after an idle period, 10 threads",
          new BenchmarkRun(LoadChangeBenchmark.class, "callAfterIdlePeriod")
              .withThreadCount(10)
              .withUrl(database.getUrl())
              .withFork()
              .measureThroughput());
    }
  }

  static void measureObjectKeys(Measurements measurements) {
    for (String collection : List.of("List", "Set")) {
      for (int size : List.of(3, 1000, 10_000)) {
        measurements.add(
            "µs, key with a " + collection,
            size + " records",
            new BenchmarkRun(ObjectKeyBenchmark.class, "callWith" + collection)
                .withParameter("size", size)
                .withFork()
                .measureMicrosPerCall());
      }
    }
  }

  static void measureReplay(Measurements measurements) {
    for (int bytes : List.of(100, 50_000, 500_000)) {
      measurements.add(
          "µs, a first call and its replay",
          bytes + " bytes",
          1e6 / measureOnTwoInstances("replayResult", bytes));
    }
  }

  static void measureAsyncCalls(Measurements measurements) {
    for (int size : List.of(100, 1000)) {
      measurements.add(
          "first calls/s, CompletableFuture",
          size + " in flight",
          size * measureOnTwoInstances("callFutures", size));
      measurements.add(
          "first calls/s, Mono",
          size + " in flight",
          size * measureOnTwoInstances("callMonos", size));
      measurements.add(
          "ms until waiters on another instance have resumed",
          size + " waiters",
          1e3 / measureOnTwoInstances("resumeWaiters", size));
      measurements.add(
          "serialized calls/s on one key",
          size + " waiters",
          size * measureOnTwoInstances("contendOnOneKey", size));
    }
  }

  private static double measureOnTwoInstances(String benchmark, int size) {
    return ComparisonSuite.measureOnNewRedis(
        new BenchmarkRun(TwoInstanceBenchmark.class, benchmark).withParameter("size", size));
  }

  static void measureInterfaces(Measurements measurements) {
    for (int threadCount : List.of(6, 60)) {
      ComparisonSuite.compareFirstCalls(
          measurements,
          "first calls/s, " + threadCount + " threads",
          threadCount,
          GuardImplementation.REPEATLIMIT,
          GuardImplementation.PLAIN_API,
          GuardImplementation.SPRING_BEAN);
    }
  }

  static void measureHttp(Measurements measurements) {
    try (RedisServer redis = RedisServer.start()) {
      for (String store : List.of("memory", "redis")) {
        int port = Executables.findFreePort();
        List<String> command =
            List.of(
                Executables.findJdkTool("java"),
                "-jar",
                Executables.getProjectRoot().resolve("sample-app/target/shop-exec.jar").toString(),
                "--serve",
                "--server.port=" + port,
                "--repeatlimit.store=" + store,
                "--repeatlimit.memory.max-keys=10000000",
                "--spring.data.redis.url=" + redis.getUrl());

        try (ChildProcess shop = ChildProcess.start(Executables.createTempDirectory(), command)) {
          shop.awaitOutput("The shop is at");
          BenchmarkRun orders =
              new BenchmarkRun(HttpBenchmark.class, "postOrder")
                  .withUrl("http://127.0.0.1:" + port);
          for (int warmUp = 0; warmUp < 8; warmUp++) {
            var _ = orders.withThreadCount(2).measureThroughput();
          } // Warms up the JIT compiler of the shop's JVM.
          for (int threadCount : List.of(4, 40)) {
            measurements.add(
                "orders/s over HTTP, " + threadCount + " clients",
                store + " store",
                orders.withThreadCount(threadCount).measureThroughput());
          }
        }
      }
    }
  }

  static void measureNetworkDelay(Measurements measurements) throws IOException {
    for (int threadCount : List.of(1, 64)) {
      for (GuardImplementation implementation :
          List.of(GuardImplementation.REPEATLIMIT, GuardImplementation.CLASSIC)) {
        try (RedisServer redis = RedisServer.start();
            FaultProxy proxy = new FaultProxy(redis.getPort())) {
          proxy.delayReplies(1);
          measurements.add(
              "first calls/s, 1 ms of delay, "
                  + threadCount
                  + (threadCount == 1 ? " thread" : " threads"),
              ComparisonSuite.getLabel(implementation),
              ComparisonSuite.createFirstCallRun(implementation, threadCount)
                  .withUrl(proxy.getRedisUrl())
                  .measureThroughput());
        }
      }
    }
  }
}
