package dev.repeatlimit.bench;

import dev.repeatlimit.bench.jmh.ServerState;
import dev.repeatlimit.testing.Executables;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.regex.Pattern;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * One JMH benchmark. On few cores the JIT compiler needs at least 30 s for Redisson, so benchmarks
 * share this JVM unless they fork, and each repeats until compilation has subsided. The first
 * attempt is discarded, because a new Redis spends it on allocating memory.
 */
final class BenchmarkRun {
  private static final int MAX_ATTEMPTS = 25;
  private static final int MAX_COMPILATION_MILLIS = 250;

  private final ChainedOptionsBuilder options;

  BenchmarkRun(Class<?> type, String method) {
    options =
        new OptionsBuilder()
            .include(Pattern.quote(type.getName() + "." + method) + "$")
            .forks(0)
            .warmupIterations(1)
            .warmupTime(TimeValue.seconds(1))
            .measurementIterations(3)
            .measurementTime(TimeValue.milliseconds(700))
            .shouldFailOnError(true)
            .output(Executables.getProjectRoot().resolve("benchmarks/target/jmh.log").toString());
  }

  BenchmarkRun withUrl(String url) {
    return withParameter("url", url);
  }

  BenchmarkRun withParameter(String parameter, Object value) {
    options.param(parameter, value.toString());
    return this;
  }

  BenchmarkRun withThreadCount(int threadCount) {
    options.threads(threadCount);
    return this;
  }

  /** Runs in a new JVM, for code so short that this JVM's type profiles would distort it. */
  BenchmarkRun withFork() {
    options.forks(1).warmupTime(TimeValue.seconds(3));
    return this;
  }

  double measureThroughput() {
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    for (int attempt = 1; ; attempt++) {
      long before = jit.getTotalCompilationTime();
      double score = runOnce();
      if (options.build().getForkCount().get() > 0
          || (attempt > 1 && jit.getTotalCompilationTime() - before < MAX_COMPILATION_MILLIS)
          || attempt == MAX_ATTEMPTS) {
        return score;
      }
    }
  }

  private double runOnce() {
    try {
      return new Runner(options.build())
          .runSingle()
          .getPrimaryResult()
          .getStatistics()
          .getPercentile(50);
    } catch (RunnerException e) {
      throw new IllegalStateException("a benchmark failed: see benchmarks/target/jmh.log", e);
    } finally {
      ServerState.disconnectAll();
    }
  }

  double measureMicrosPerCall() {
    return 1e6 / measureThroughput();
  }
}
