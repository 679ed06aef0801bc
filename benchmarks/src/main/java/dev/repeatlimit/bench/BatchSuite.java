package dev.repeatlimit.bench;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.jmh.BatchBenchmark;
import dev.repeatlimit.testing.DatabaseServer;
import dev.repeatlimit.testing.FaultProxy;
import dev.repeatlimit.testing.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Measures one consumer thread whose store answers after 1 ms of network delay. */
final class BatchSuite {
  static final String REDIS_SCENARIO = "messages/s, Redis, 1 ms of delay";
  static final String POSTGRESQL_SCENARIO = "messages/s, PostgreSQL, 1 ms of delay";
  static final String ONE_BY_ONE = "one by one";
  static final String FOR_EACH_500 = formatSubject("forEach", 500);
  static final String RUN_EACH_500 = formatSubject("runEach", 500);

  private static final List<Integer> SIZES = List.of(1, 10, 500, 10_000);
  private static final Pattern SCRIPT_PERCENTILES =
      Pattern.compile("latency_percentiles_usec_evalsha:.*p99=([0-9.]+)");

  private BatchSuite() {}

  private static String formatSubject(String method, int size) {
    return method + ", batches of " + size;
  }

  static void measure(Measurements measurements) throws IOException {
    try (RedisServer redis = RedisServer.start();
        FaultProxy proxy = new FaultProxy(redis.getPort())) {
      proxy.delayReplies(1);
      measurements.add(
          REDIS_SCENARIO,
          ComparisonSuite.getLabel(GuardImplementation.CLASSIC),
          ComparisonSuite.createFirstCallRun(GuardImplementation.CLASSIC, 1)
              .withUrl(proxy.getRedisUrl())
              .measureThroughput());
      redis.command("CONFIG", "RESETSTAT");
      measureSizes(measurements, REDIS_SCENARIO, proxy.getRedisUrl());
      String micros =
          SCRIPT_PERCENTILES
              .matcher(redis.command("INFO", "latencystats"))
              .results()
              .findFirst()
              .orElseThrow()
              .group(1);
      measurements.add(
          "ms that a script holds Redis", "99th percentile", Double.parseDouble(micros) / 1000);
    }
    try (DatabaseServer database = DatabaseServer.startPostgresql();
        FaultProxy proxy = new FaultProxy(database.getPort())) {
      proxy.delayReplies(1);
      String url = database.getUrlOnPort(proxy.getPort());
      measurements.add(POSTGRESQL_SCENARIO, ONE_BY_ONE, measureMessageRate("callOneByOne", 1, url));
      measureSizes(measurements, POSTGRESQL_SCENARIO, url);
    }
  }

  private static void measureSizes(Measurements measurements, String scenario, String url) {
    for (int size : SIZES) {
      measurements.add(
          scenario, formatSubject("forEach", size), measureMessageRate("callForEach", size, url));
    }
    measurements.add(scenario, RUN_EACH_500, measureMessageRate("callRunEach", 500, url));
  }

  private static double measureMessageRate(String benchmark, int size, String url) {
    return size
        * new BenchmarkRun(BatchBenchmark.class, benchmark)
            .withParameter("size", size)
            .withUrl(url)
            .measureThroughput();
  }
}
