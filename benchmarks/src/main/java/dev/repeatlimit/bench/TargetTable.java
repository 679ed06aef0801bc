package dev.repeatlimit.bench;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.bench.Measurements.Name;
import dev.repeatlimit.bench.ReleaseComparisonSuite.Workload;
import dev.repeatlimit.bench.guards.GuardImplementation;
import java.util.List;
import java.util.Map;
import java.util.function.DoublePredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The performance targets. Each ratio is computed per round, and its median is compared. */
final class TargetTable {
  private static final String REPEATLIMIT =
      ComparisonSuite.getLabel(GuardImplementation.REPEATLIMIT);
  private static final String CLASSIC = ComparisonSuite.getLabel(GuardImplementation.CLASSIC);

  private static final int MAX_HEAP_BYTES_PER_CALL = 1024;

  private final Measurements measurements;
  private final StringBuilder table =
      new StringBuilder(
          "| scenario | quantity | target | median | lowest to highest | |\n|---|---|--:|--:|--:|---|\n");

  private TargetTable(Measurements measurements) {
    this.measurements = measurements;
  }

  static String formatTable(Measurements measurements) {
    TargetTable targets = new TargetTable(measurements);
    targets.addAllRows();
    return targets.table.toString();
  }

  private void addAllRows() {
    addReleaseTargets();
    addBatchTargets();
    addSqlTargets();
    addRow(
        OutageSuite.SCENARIO,
        OutageSuite.LONGEST_WAIT,
        measurements.getRoundValues(new Name(OutageSuite.SCENARIO, OutageSuite.LONGEST_WAIT)),
        "≤ 4,000",
        millis -> millis <= 4000);
    requireMinRatio(20, ComparisonSuite.LOAD, REPEATLIMIT, CLASSIC);
    requireMinRatio(
        20,
        ComparisonSuite.LOAD,
        ComparisonSuite.getLabel(GuardImplementation.BATCHED_REDISSON),
        CLASSIC);
    requireMinRatio(
        20,
        ComparisonSuite.LOAD,
        ComparisonSuite.getLabel(GuardImplementation.BATCHED_SOCKET),
        CLASSIC);
    reportRatio(
        ComparisonSuite.LOAD,
        ComparisonSuite.getLabel(GuardImplementation.REPEATLIMIT_NO_DURATION),
        ComparisonSuite.getLabel(GuardImplementation.LOCK4J));
    reportRatio(
        ComparisonSuite.LOAD,
        ComparisonSuite.getLabel(GuardImplementation.BATCHED_REDISSON_NO_DURATION),
        ComparisonSuite.getLabel(GuardImplementation.LOCK4J));
    requireMinRatio(
        4,
        ComparisonSuite.LOAD,
        REPEATLIMIT,
        ComparisonSuite.getLabel(GuardImplementation.TWO_SCRIPTS));
    requireMinRatio(
        1, ComparisonSuite.LOAD, REPEATLIMIT, ComparisonSuite.getLabel(GuardImplementation.SET_NX));
    requireMinRatio(0.9, ComparisonSuite.THREADS, "200 threads", "64 threads");
    requireMinRatio(0.9, ComparisonSuite.THREADS, "2,000 virtual threads", "64 threads");
    requireMinRatio(2, ComparisonSuite.SINGLE_THREAD, REPEATLIMIT, CLASSIC);
    requireMinRatio(
        1,
        ComparisonSuite.SINGLE_THREAD,
        REPEATLIMIT,
        ComparisonSuite.getLabel(GuardImplementation.TWO_SCRIPTS));
    requireMinRatio(3, LatencySuite.P99, CLASSIC, REPEATLIMIT);
    requireMinRatio(300, ComparisonSuite.DUPLICATES, REPEATLIMIT, CLASSIC);
    requireMinRatio(5, ComparisonSuite.CLUSTER, REPEATLIMIT, CLASSIC);
    requireMinRatio(5, ComparisonSuite.REPLICA, REPEATLIMIT, CLASSIC);
    requireMinRatio(50, ComparisonSuite.KEYS, REPEATLIMIT, "SpEL parsed per call");
    requireMinRatio(3, ComparisonSuite.KEYS, REPEATLIMIT, "SpEL parsed once");
    requireMaxRatio(1.25, ComparisonSuite.MEMORY, REPEATLIMIT, CLASSIC);
    for (String shape : BuildTimeSuite.SHAPES) {
      for (int types : BuildTimeSuite.TYPE_COUNTS) {
        for (String processor : List.of(BuildTimeSuite.WITH_PROCESSOR, BuildTimeSuite.COPYING)) {
          reportRatio(
              BuildTimeSuite.formatCompileScenario(shape, types),
              processor,
              BuildTimeSuite.PREGENERATED);
        }
      }
    }
  }

  private void addBatchTargets() {
    requireMinRatio(200, BatchSuite.REDIS_SCENARIO, BatchSuite.FOR_EACH_500, CLASSIC);
    reportRatio(BatchSuite.REDIS_SCENARIO, BatchSuite.RUN_EACH_500, CLASSIC);
    reportRatio(KafkaSuite.SCENARIO, KafkaSuite.BATCH_LISTENER, KafkaSuite.ASPECT_LISTENER);
    requireMinRatio(
        50, BatchSuite.POSTGRESQL_SCENARIO, BatchSuite.FOR_EACH_500, BatchSuite.ONE_BY_ONE);
  }

  private void addSqlTargets() {
    Map<Integer, Double> minRatiosByThreadCount = Map.of(1, 0.9, 64, 4.0, 200, 6.0);
    for (String database : SqlSuite.DATABASES) {
      for (int threadCount : SqlSuite.THREAD_COUNTS) {
        String scenario = SqlSuite.formatScenario(database, threadCount);
        if (database.equals(SqlSuite.POSTGRESQL)) {
          requireMinRatio(
              requireNonNull(minRatiosByThreadCount.get(threadCount)),
              scenario,
              SqlSuite.STORE,
              SqlSuite.PLAIN_STATEMENTS);
        } else {
          reportRatio(scenario, SqlSuite.STORE, SqlSuite.PLAIN_STATEMENTS);
        }
      }
    }
    reportRatio(SqlSuite.TABLE_SIZE_SCENARIO, SqlSuite.LARGE_TABLE, SqlSuite.EMPTY_TABLE);
  }

  private void addReleaseTargets() {
    String current = ReleaseComparisonSuite.CURRENT;
    String released = ReleaseComparisonSuite.RELEASED;
    for (Workload workload : Workload.values()) {
      String scenario = workload.getThroughputScenario();
      if (workload == Workload.SINGLE_THREAD) {
        reportRatio(scenario, current, released);
        requireMinRatio(2, scenario, current, CLASSIC);
      } else {
        requireMinRatio(1, scenario, current, released);
        reportRatio(scenario, current, CLASSIC);
      }
      reportRatio(workload.getCpuScenario(), current, released);
    }
    requireMinRatio(
        0.9,
        ReleaseComparisonSuite.PROXY_SCENARIO,
        ReleaseComparisonSuite.SPRING_BEAN,
        ReleaseComparisonSuite.GENERATED_CLASS);
    addRow(
        ReleaseComparisonSuite.HEAP_SCENARIO,
        current,
        measurements.getRoundValues(new Name(ReleaseComparisonSuite.HEAP_SCENARIO, current)),
        "≤ " + MAX_HEAP_BYTES_PER_CALL,
        bytes -> bytes <= MAX_HEAP_BYTES_PER_CALL);
  }

  /** Adds a ratio that has no target. */
  private void reportRatio(String scenario, String numerator, String denominator) {
    addRatioRow(scenario, numerator, denominator, "none", null);
  }

  private void requireMinRatio(
      double minRatio, String scenario, String numerator, String denominator) {
    addRatioRow(scenario, numerator, denominator, "≥ " + minRatio, ratio -> ratio >= minRatio);
  }

  private void requireMaxRatio(
      double maxRatio, String scenario, String numerator, String denominator) {
    addRatioRow(scenario, numerator, denominator, "≤ " + maxRatio, ratio -> ratio <= maxRatio);
  }

  private void addRatioRow(
      String scenario,
      String numerator,
      String denominator,
      String target,
      @Nullable DoublePredicate isMet) {
    List<Double> dividends = measurements.getRoundValues(new Name(scenario, numerator));
    List<Double> divisors = measurements.getRoundValues(new Name(scenario, denominator));
    List<Double> ratios =
        IntStream.range(0, dividends.size())
            .mapToObj(i -> dividends.get(i) / divisors.get(i))
            .toList();
    addRow(scenario, numerator + " ÷ " + denominator, ratios, target, isMet);
  }

  private void addRow(
      String scenario,
      String quantity,
      List<Double> values,
      String target,
      @Nullable DoublePredicate isMet) {
    if (values.isEmpty()) {
      return;
    }
    double median = Measurements.computeMedian(values);
    String verdict = isMet == null ? "" : isMet.test(median) ? "met" : "**missed**";
    table.append(
        "| %s | %s | %s | %s | %s | %s |\n"
            .formatted(
                scenario,
                quantity,
                target.replaceFirst("\\.0$", ""),
                Measurements.format(median),
                Measurements.formatRange(values),
                verdict));
  }
}
