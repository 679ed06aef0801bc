package dev.repeatlimit.processor.diagnostic;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Suggests the closest valid name for a misspelled one. */
public final class Suggestions {
  private static final int MAX_LISTED_NAMES = 8;

  private Suggestions() {}

  public static String suggestName(String unknownName, Collection<String> names) {
    List<String> sorted = names.stream().distinct().sorted().toList();
    Optional<String> nearest =
        sorted.stream()
            .min(Comparator.comparingInt(name -> computeEditDistance(unknownName, name)))
            .filter(name ->
                computeEditDistance(unknownName, name) <= Math.max(2, unknownName.length() / 2));
    if (nearest.isPresent()) {
      return "Did you mean '" + nearest.get() + "'?";
    }
    return sorted.isEmpty()
        ? "It has none"
        : "It has "
            + sorted.stream().limit(MAX_LISTED_NAMES).collect(joining(", "))
            + (sorted.size() > MAX_LISTED_NAMES ? " and more" : "");
  }

  /** Returns the case-insensitive Levenshtein distance from {@code source} to {@code target}. */
  private static int computeEditDistance(String source, String target) {
    int[] row = IntStream.rangeClosed(0, target.length()).toArray();
    for (int i = 0; i < source.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < target.length(); j++) {
        int substitutionCost = diagonal + (source.regionMatches(true, i, target, j, 1) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(substitutionCost, Math.min(row[j], diagonal) + 1);
      }
    }
    return row[target.length()];
  }
}
