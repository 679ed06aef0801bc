package dev.repeatlimit.bench.chaos;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.repeatlimit.bench.chaos.HistoryChecker.Finding;
import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.testing.Executables;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Usage: {@code scripts/chaos [--classic] [--seed N] [--calls N] [--faults N]}. */
public final class ChaosMain {
  // Far below the defaults, so that a fault of a few seconds exceeds them.
  static final Duration LEASE = Duration.ofSeconds(3);
  static final Duration STORE_TIMEOUT = Duration.ofSeconds(1);

  record Report(
      long callCount,
      long executionCount,
      List<Fault> faults,
      Map<Finding, List<String>> findings) {
    List<String> listViolations() {
      return findings.entrySet().stream()
          .filter(entry -> entry.getKey().isViolation())
          .flatMap(
              entry -> entry.getValue().stream().map(evidence -> entry.getKey() + " " + evidence))
          .toList();
    }
  }

  private ChaosMain() {}

  public static void main(String[] arguments) throws IOException {
    GuardImplementation implementation = GuardImplementation.REPEATLIMIT;
    Map<String, Long> options =
        new HashMap<>(
            Map.of(
                "--seed", System.nanoTime() % 1_000_000, "--calls", 1_000_000L, "--faults", 200L));
    for (Iterator<String> remainingArguments = List.of(arguments).iterator();
        remainingArguments.hasNext(); ) {
      String option = remainingArguments.next();
      if (option.equals("--classic")) {
        implementation = GuardImplementation.CLASSIC;
      } else if (!remainingArguments.hasNext()
          || options.replace(option, Long.valueOf(remainingArguments.next())) == null) {
        System.err.println("Usage: scripts/chaos [--classic] [--seed N] [--calls N] [--faults N]");
        System.exit(2);
      }
    }
    Report report =
        run(
            implementation,
            requireNonNull(options.get("--seed")),
            requireNonNull(options.get("--calls")),
            requireNonNull(options.get("--faults")));
    System.out.printf(
        "%s calls, %s runs, %s faults: %s%n",
        report.callCount(),
        report.executionCount(),
        report.faults().size(),
        report.faults().stream().collect(groupingBy(Fault::kind, TreeMap::new, counting())));
    for (Finding finding : Finding.values()) {
      System.out.printf(
          "%7s  %s%n", report.findings().getOrDefault(finding, List.of()).size(), finding.text);
    }
    Files.write(
        Executables.getProjectRoot().resolve("benchmarks/target/chaos.log"),
        Stream.concat(
                report.listViolations().stream(), report.faults().stream().map(Fault::toString))
            .toList());
    System.out.println("The violations and the faults are listed in benchmarks/target/chaos.log");
    System.exit(report.listViolations().isEmpty() ? 0 : 1);
  }

  static Report run(
      GuardImplementation implementation, long seed, long minCallCount, long minFaultCount)
      throws IOException {
    System.out.println(implementation + ", seed " + seed);
    List<Fault> faults = new ArrayList<>();
    try (ChaosEnvironment environment = new ChaosEnvironment(implementation, seed)) {
      List<History> histories = environment.getHistories();
      while (faults.size() < minFaultCount || countCalls(histories) < minCallCount) {
        faults.add(environment.injectRandomFault());
      }
      int remainingLockCount = environment.stopAndCountLocks();
      List<CallRecord> records =
          IntStream.range(0, histories.size())
              .boxed()
              .flatMap(process -> histories.get(process).readRecords(process))
              .toList();
      return new Report(
          records.size(),
          records.stream().filter(CallRecord::hasStarted).count(),
          faults,
          new HistoryChecker(faults)
              .check(
                  records.stream(),
                  process -> histories.get(process).getReportedLossCount(),
                  remainingLockCount));
    }
  }

  private static long countCalls(List<History> histories) {
    return histories.stream().mapToLong(History::getCallCount).sum();
  }
}
