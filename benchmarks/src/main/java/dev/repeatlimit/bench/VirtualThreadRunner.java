package dev.repeatlimit.bench;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.Executables;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures first calls on virtual threads, in a child JVM because JMH selects its executor once per
 * JVM. A JMH fork would not empty Redis after its warm-up.
 */
public final class VirtualThreadRunner {
  private VirtualThreadRunner() {}

  static double measureThroughput(int threadCount) {
    List<String> command = new ArrayList<>(List.of(Executables.findJdkTool("java")));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-Djmh.executor=VIRTUAL", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(VirtualThreadRunner.class.getName(), Integer.toString(threadCount)));
    List<String> output =
        ChildProcess.start(Executables.createTempDirectory(), command).awaitExit().lines().toList();
    return Double.parseDouble(output.getLast());
  }

  public static void main(String[] arguments) {
    int threadCount = Integer.parseInt(arguments[0]);
    System.out.println(
        ComparisonSuite.measureOnNewRedis(
            ComparisonSuite.createFirstCallRun(GuardImplementation.REPEATLIMIT, threadCount)));
    System.exit(0);
  }
}
