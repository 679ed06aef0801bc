package dev.repeatlimit.bench;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.testing.Executables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Usage: {@code scripts/bench [--rounds N] [group...]}. */
public final class BenchmarkMain {
  private BenchmarkMain() {}

  private interface Group {
    void measure(Measurements measurements) throws Exception;
  }

  public static void main(String[] arguments) throws Exception {
    Map<String, Group> groups = new LinkedHashMap<>();
    groups.put("released", new ReleaseComparisonSuite()::measure);
    groups.put("lone", ComparisonSuite::measureSingleThread);
    groups.put("load", ComparisonSuite::measureUnderLoad);
    groups.put("threads", ComparisonSuite::measureThreadScaling);
    groups.put("latency", LatencySuite::measure);
    groups.put("duplicates", ComparisonSuite::measureDuplicates);
    groups.put("topologies", ComparisonSuite::measureTopologies);
    groups.put("keys", ComparisonSuite::measureKeyBuilding);
    groups.put("memory", ComparisonSuite::measureRedisMemory);
    groups.put("stores", FeatureSuite::measureStores);
    groups.put("batches", BatchSuite::measure);
    groups.put("kafka", KafkaSuite::measure);
    groups.put("postgresql", SqlSuite::measurePostgresql);
    groups.put("mysql", SqlSuite::measureMysql);
    groups.put("table-size", SqlSuite::measureTableSize);
    groups.put("outage", OutageSuite::measure);
    groups.put("changes", FeatureSuite::measureLoadChanges);
    groups.put("objects", FeatureSuite::measureObjectKeys);
    groups.put("replay", FeatureSuite::measureReplay);
    groups.put("async", FeatureSuite::measureAsyncCalls);
    groups.put("interfaces", FeatureSuite::measureInterfaces);
    groups.put("http", FeatureSuite::measureHttp);
    groups.put("delay", FeatureSuite::measureNetworkDelay);
    groups.put("compile", BuildTimeSuite::measureCompileTime);
    groups.put("start-up", BuildTimeSuite::measureStartUp);

    List<String> selectedGroups = new ArrayList<>(List.of(arguments));
    int roundCount = 3;
    if (selectedGroups.size() >= 2 && selectedGroups.get(0).equals("--rounds")) {
      roundCount = Integer.parseInt(selectedGroups.get(1));
      selectedGroups = selectedGroups.subList(2, selectedGroups.size());
    }
    if (!groups.keySet().containsAll(selectedGroups)) {
      System.err.println(
          "Usage: scripts/bench [--rounds N] [group...]. The groups are " + groups.keySet());
      System.exit(2);
    }

    System.setProperty("http.maxConnections", "64");
    Measurements measurements = new Measurements();
    for (String group : selectedGroups.isEmpty() ? groups.keySet() : selectedGroups) {
      // Each round measures every implementation, so that a slow period affects all of them.
      for (int round = 0; round < roundCount; round++) {
        requireNonNull(groups.get(group)).measure(measurements);
      }
    }
    String report = measurements.formatTable() + "\n" + TargetTable.formatTable(measurements);
    Path directory = Executables.getProjectRoot().resolve("benchmarks/target");
    Files.writeString(directory.resolve("performance.md"), report);
    Files.writeString(directory.resolve("performance.svg"), Chart.renderSvg(measurements));
    System.out.println(
        "\n" + report + "\nThese tables and the chart are in benchmarks/target/performance.*");
  }
}
