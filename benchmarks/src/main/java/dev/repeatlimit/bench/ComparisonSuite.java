package dev.repeatlimit.bench;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.bench.jmh.CallBenchmark;
import dev.repeatlimit.bench.jmh.KeyBuildingBenchmark;
import dev.repeatlimit.testing.RedisCluster;
import dev.repeatlimit.testing.RedisServer;
import java.util.List;
import java.util.function.Consumer;
import org.redisson.api.RedissonClient;

/** Compares RepeatLimit with the other guard implementations, on the same servers. */
final class ComparisonSuite {
  static final String SINGLE_THREAD = "first calls/s, 1 thread";
  static final String LOAD = "first calls/s, 64 threads";
  static final String THREADS = "first calls/s";
  static final String DUPLICATES = "known duplicates/s, 1 thread";
  static final String CLUSTER = "first calls/s, 64 threads, Cluster";
  static final String REPLICA = "first calls/s, 64 threads, with a replica";
  static final String KEYS = "two-part keys/s";
  static final String MEMORY = "Redis bytes per completion record";

  private ComparisonSuite() {}

  static String getLabel(GuardImplementation implementation) {
    return switch (implementation) {
      case REPEATLIMIT -> "RepeatLimit";
      case REPEATLIMIT_NO_DURATION -> "RepeatLimit, no duration";
      case PLAIN_API -> "plain Java API";
      case SPRING_BEAN -> "Spring bean";
      case CLASSIC -> "classic aspect";
      case LOCK4J -> "lock4j";
      case TWO_SCRIPTS -> "two scripts";
      case SET_NX -> "bare SET NX (unsafe)";
      case BLOCKING_SOCKET -> "blocking socket (baseline)";
      case BATCHED_SOCKET -> "batched socket (baseline)";
      case BATCHED_REDISSON -> "batched Redisson (baseline)";
      case BATCHED_REDISSON_NO_DURATION -> "batched Redisson, no duration";
    };
  }

  static BenchmarkRun createFirstCallRun(GuardImplementation implementation, int threadCount) {
    return new BenchmarkRun(CallBenchmark.class, "callWithNewKey")
        .withParameter("implementation", implementation)
        .withThreadCount(threadCount);
  }

  /** Returns the operations per second of {@code run} on a new, empty Redis server. */
  static double measureOnNewRedis(BenchmarkRun run) {
    try (RedisServer redis = RedisServer.start()) {
      return run.withUrl(redis.getUrl()).measureThroughput();
    }
  }

  static void compareFirstCalls(
      Measurements measurements,
      String scenario,
      int threadCount,
      GuardImplementation... implementations) {
    for (GuardImplementation implementation : implementations) {
      measurements.add(
          scenario,
          getLabel(implementation),
          measureOnNewRedis(createFirstCallRun(implementation, threadCount)));
    }
  }

  static void measureSingleThread(Measurements measurements) {
    compareFirstCalls(
        measurements,
        SINGLE_THREAD,
        1,
        GuardImplementation.REPEATLIMIT,
        GuardImplementation.TWO_SCRIPTS,
        GuardImplementation.CLASSIC,
        GuardImplementation.LOCK4J,
        GuardImplementation.SET_NX,
        GuardImplementation.BLOCKING_SOCKET);
  }

  static void measureUnderLoad(Measurements measurements) {
    compareFirstCalls(
        measurements,
        LOAD,
        64,
        GuardImplementation.CLASSIC,
        GuardImplementation.REPEATLIMIT,
        GuardImplementation.BATCHED_REDISSON,
        GuardImplementation.BATCHED_SOCKET,
        GuardImplementation.TWO_SCRIPTS,
        GuardImplementation.SET_NX,
        GuardImplementation.REPEATLIMIT_NO_DURATION,
        GuardImplementation.LOCK4J,
        GuardImplementation.BATCHED_REDISSON_NO_DURATION);
  }

  static void measureThreadScaling(Measurements measurements) {
    measurements.add(
        THREADS,
        "64 threads",
        measureOnNewRedis(createFirstCallRun(GuardImplementation.REPEATLIMIT, 64)));
    measurements.add(
        THREADS,
        "200 threads",
        measureOnNewRedis(createFirstCallRun(GuardImplementation.REPEATLIMIT, 200)));
    measurements.add(THREADS, "2,000 virtual threads", VirtualThreadRunner.measureThroughput(2000));
  }

  static void measureDuplicates(Measurements measurements) {
    for (GuardImplementation implementation :
        List.of(GuardImplementation.REPEATLIMIT, GuardImplementation.CLASSIC)) {
      measurements.add(
          DUPLICATES,
          getLabel(implementation),
          measureOnNewRedis(
              new BenchmarkRun(CallBenchmark.class, "callWithDuplicateKey")
                  .withParameter("implementation", implementation)));
    }
  }

  static void measureTopologies(Measurements measurements) {
    for (GuardImplementation implementation :
        List.of(GuardImplementation.REPEATLIMIT, GuardImplementation.CLASSIC)) {
      try (RedisCluster cluster = new RedisCluster()) {
        measurements.add(
            CLUSTER,
            getLabel(implementation),
            createFirstCallRun(implementation, 64)
                .withUrl("cluster:" + cluster.master(0).getUrl())
                .measureThroughput());
      }
    }
    for (GuardImplementation implementation :
        List.of(GuardImplementation.REPEATLIMIT, GuardImplementation.CLASSIC)) {
      try (RedisServer master = RedisServer.start();
          RedisServer replica = master.startReplica()) {
        measurements.add(
            REPLICA,
            getLabel(implementation),
            createFirstCallRun(implementation, 64)
                .withUrl("replicated:" + master.getUrl() + "," + replica.getUrl())
                .measureThroughput());
      }
    }
  }

  static void measureKeyBuilding(Measurements measurements) {
    measurements.add(
        KEYS,
        "RepeatLimit",
        new BenchmarkRun(KeyBuildingBenchmark.class, "buildWithGeneratedCode")
            .withFork()
            .measureThroughput());
    measurements.add(
        KEYS,
        "SpEL parsed per call",
        new BenchmarkRun(KeyBuildingBenchmark.class, "buildWithSpelParsedPerCall")
            .withFork()
            .measureThroughput());
    measurements.add(
        KEYS,
        "SpEL parsed once",
        new BenchmarkRun(KeyBuildingBenchmark.class, "buildWithSpelParsedOnce")
            .withFork()
            .measureThroughput());
  }

  static void measureRedisMemory(Measurements measurements) {
    int keyCount = 1000;
    for (GuardImplementation implementation :
        List.of(GuardImplementation.REPEATLIMIT, GuardImplementation.CLASSIC)) {
      try (RedisServer redis = RedisServer.start()) {
        RedissonClient client = redis.createClient();
        Consumer<Purchase> method = implementation.createGuardedMethod(client);
        for (int i = 0; i < keyCount; i++) {
          Purchase order = new Purchase(81_726_354 + i, 4711);
          method.accept(order);
          order.requireRunCount(1);
        }
        client.shutdown();
        String bytes =
            redis.command(
                "EVAL",
                "local sum = 0 for _, key in ipairs(redis.call('KEYS', 'repeat*')) do sum = sum + redis.call('MEMORY', 'USAGE', key) end return sum",
                "0");
        measurements.add(MEMORY, getLabel(implementation), Double.parseDouble(bytes) / keyCount);
      }
    }
  }
}
