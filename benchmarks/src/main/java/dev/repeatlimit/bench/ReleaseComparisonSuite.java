package dev.repeatlimit.bench;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.RedisServer;
import dev.repeatlimit.testing.ReleasedBuild;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Compares the current code with the released commit and the classic aspect. Each runs in its own
 * JVM against one Redis, and only one of them is active at a time.
 */
final class ReleaseComparisonSuite {
  static final String CURRENT = "current code";
  static final String RELEASED = "released commit";
  static final String SPRING_BEAN = "Spring bean";
  static final String GENERATED_CLASS = "generated class";
  static final String PROXY_SCENARIO = "release comparison, first calls/s by interface, 64 threads";
  static final String HEAP_SCENARIO =
      "release comparison, heap bytes per running call above an unguarded one";

  private static final List<String> JVM_OPTIONS = List.of("-Xms1g", "-Xmx1g", "-XX:+UseG1GC");

  /**
   * Uses only the C1 compiler. A parked thread's stack size depends on the tier of its frames, so
   * with tiered compilation the heap of identical code varies by a factor of three. A dead ratio of
   * 0 makes a full collection remove all garbage.
   */
  private static final List<String> HEAP_JVM_OPTIONS =
      List.of(
          "-Xms1g",
          "-Xmx1g",
          "-XX:+UseSerialGC",
          "-XX:MarkSweepDeadRatio=0",
          "-XX:TieredStopAtLevel=1");

  private static final int RUNNING_CALL_COUNT = 100_000;
  private static final int JVM_WARM_UP_MILLIS = 10_000;
  private static final int PROXY_WARM_UP_MILLIS = 2500;
  private static final int WORKLOAD_WARM_UP_MILLIS = 700;
  private static final int SAMPLE_MILLIS = 1000;

  /** A call pattern, and the worker command that runs it. */
  enum Workload {
    UNDER_LOAD("first calls, 64 threads", LoadWorker.Command.FIRST_CALLS, 64),
    SINGLE_THREAD("first calls, 1 thread", LoadWorker.Command.FIRST_CALLS, 1),
    KNOWN_DUPLICATE("known duplicates, 1 thread", LoadWorker.Command.DUPLICATES, 1);

    private final String label;
    private final LoadWorker.Command command;
    private final int threadCount;

    Workload(String label, LoadWorker.Command command, int threadCount) {
      this.label = label;
      this.command = command;
      this.threadCount = threadCount;
    }

    String getThroughputScenario() {
      return "release comparison, calls/s, " + label;
    }

    String getCpuScenario() {
      return "release comparison, CPU µs per call, " + label;
    }
  }

  private record Subject(String label, ChildProcess jvm, GuardImplementation implementation) {}

  private record Sample(long callCount, long elapsedNanos, long cpuNanos) {
    Sample add(Sample other) {
      return new Sample(
          callCount + other.callCount,
          elapsedNanos + other.elapsedNanos,
          cpuNanos + other.cpuNanos);
    }
  }

  private int roundCount;
  private int requestCount;

  /** Runs one round. The order of the subjects is reversed in every second round. */
  void measure(Measurements measurements) {
    roundCount++;
    try (RedisServer redis = RedisServer.start();
        ChildProcess currentJvm = startWorker(ChildProcess.getClassPath(), redis);
        ChildProcess releasedJvm = startWorker(ReleasedBuild.getClassPath(), redis);
        ChildProcess classicJvm = startWorker(ChildProcess.getClassPath(), redis)) {
      Subject current = new Subject(CURRENT, currentJvm, GuardImplementation.PLAIN_API);
      Subject released = new Subject(RELEASED, releasedJvm, GuardImplementation.PLAIN_API);
      Subject classic =
          new Subject(
              ComparisonSuite.getLabel(GuardImplementation.CLASSIC),
              classicJvm,
              GuardImplementation.CLASSIC);
      List<Subject> subjects = orderForRound(current, released, classic);
      for (Workload workload : Workload.values()) {
        int warmUpMillis =
            workload == Workload.UNDER_LOAD ? JVM_WARM_UP_MILLIS : WORKLOAD_WARM_UP_MILLIS;
        Map<Subject, Sample> samples = sampleInBothOrders(redis, subjects, workload, warmUpMillis);
        addThroughput(measurements, workload.getThroughputScenario(), samples);
        samples.forEach((subject, sample) ->
            measurements.add(
                workload.getCpuScenario(),
                subject.label(),
                sample.cpuNanos() / 1e3 / sample.callCount()));
      }
      measureHeap(measurements, redis, CURRENT, ChildProcess.getClassPath());
      measureHeap(measurements, redis, RELEASED, ReleasedBuild.getClassPath());
      // Last, because these add type profiles that the released JVM does not have.
      List<Subject> interfaces =
          orderForRound(
              new Subject(GENERATED_CLASS, currentJvm, GuardImplementation.REPEATLIMIT),
              new Subject(SPRING_BEAN, currentJvm, GuardImplementation.SPRING_BEAN));
      addThroughput(
          measurements,
          PROXY_SCENARIO,
          sampleInBothOrders(redis, interfaces, Workload.UNDER_LOAD, PROXY_WARM_UP_MILLIS));
    }
  }

  private void measureHeap(
      Measurements measurements, RedisServer redis, String label, List<Path> classPath) {
    try (ChildProcess jvm =
        ChildProcess.startJvm(classPath, HEAP_JVM_OPTIONS, LoadWorker.class, redis.getUrl())) {
      Subject subject = new Subject(label, jvm, GuardImplementation.PLAIN_API);
      long[] result = sendCommand(redis, subject, LoadWorker.Command.HEAP, RUNNING_CALL_COUNT, 0);
      measurements.add(HEAP_SCENARIO, label, (double) result[0] / RUNNING_CALL_COUNT);
    }
  }

  private static ChildProcess startWorker(List<Path> classPath, RedisServer redis) {
    return ChildProcess.startJvm(classPath, JVM_OPTIONS, LoadWorker.class, redis.getUrl());
  }

  private List<Subject> orderForRound(Subject... subjects) {
    return roundCount % 2 == 1 ? List.of(subjects) : List.of(subjects).reversed();
  }

  private static void addThroughput(
      Measurements measurements, String scenario, Map<Subject, Sample> samples) {
    samples.forEach((subject, sample) ->
        measurements.add(
            scenario, subject.label(), sample.callCount() * 1e9 / sample.elapsedNanos()));
  }

  /**
   * Samples {@code subjects} forwards and then backwards, which cancels a linear drift in speed.
   */
  private Map<Subject, Sample> sampleInBothOrders(
      RedisServer redis, List<Subject> subjects, Workload workload, int warmUpMillis) {
    for (Subject subject : subjects) {
      sendCommand(redis, subject, workload.command, workload.threadCount, warmUpMillis);
    }
    Map<Subject, Sample> samples = new LinkedHashMap<>();
    for (Subject subject :
        Stream.concat(subjects.stream(), subjects.reversed().stream()).toList()) {
      long[] result =
          sendCommand(redis, subject, workload.command, workload.threadCount, SAMPLE_MILLIS);
      samples.merge(subject, new Sample(result[0], result[1], result[2]), Sample::add);
    }
    return samples;
  }

  /** Empties Redis, runs {@code command} in the JVM of {@code subject}, and returns its result. */
  private long[] sendCommand(
      RedisServer redis,
      Subject subject,
      LoadWorker.Command command,
      int threadCount,
      int durationMillis) {
    redis.command("FLUSHALL");
    String requestId = "request-" + ++requestCount;
    subject
        .jvm()
        .sendLine(
            "%s %s %s %s %s"
                .formatted(
                    requestId, command, subject.implementation(), threadCount, durationMillis));
    String suffix = " ends " + requestId + ".";
    subject.jvm().awaitOutput(suffix);
    String line =
        subject
            .jvm()
            .output()
            .lines()
            .filter(each -> each.endsWith(suffix))
            .findFirst()
            .orElseThrow();
    return Arrays.stream(line.replace(suffix, "").split(" ", 0))
        .mapToLong(Long::parseLong)
        .toArray();
  }
}
