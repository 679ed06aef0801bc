package dev.repeatlimit.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The results of one run: one value per round for each subject in each scenario. */
final class Measurements {
  record Name(String scenario, String subject) {}

  private final Map<Name, List<Double>> values = new LinkedHashMap<>();

  void add(String scenario, String subject, double value) {
    values.computeIfAbsent(new Name(scenario, subject), _ -> new ArrayList<>()).add(value);
    System.out.println(scenario + ", " + subject + ": " + format(value));
  }

  /** Returns one value per round, or an empty list if {@code name} was not measured. */
  List<Double> getRoundValues(Name name) {
    return values.getOrDefault(name, List.of());
  }

  List<Name> listNames(String scenario) {
    return values.keySet().stream().filter(name -> name.scenario().equals(scenario)).toList();
  }

  String formatTable() {
    StringBuilder table =
        new StringBuilder(
            "| scenario | subject | median | lowest to highest |\n|---|---|--:|--:|\n");
    values.forEach((name, rounds) ->
        table.append(
            "| %s | %s | %s | %s |\n"
                .formatted(
                    name.scenario(),
                    name.subject(),
                    format(computeMedian(rounds)),
                    formatRange(rounds))));
    return table.toString();
  }

  static double computeMedian(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
  }

  static String formatRange(List<Double> values) {
    return format(Collections.min(values)) + " to " + format(Collections.max(values));
  }

  /** Formats {@code value} with three significant digits. */
  static String format(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
  }
}
