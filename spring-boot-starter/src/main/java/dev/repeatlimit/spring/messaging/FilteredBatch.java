package dev.repeatlimit.spring.messaging;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/**
 * The elements that a {@code forEach} method was called with, and the new ones that it received.
 */
record FilteredBatch(
    List<?> allElements, List<?> newElements, @Nullable RejectedElement firstRejected) {
  /** Finds the argument that the guard has replaced with a filtered copy. */
  @SuppressWarnings("ReferenceEquality")
  static @Nullable FilteredBatch find(
      @Nullable Object[] callerArguments,
      @Nullable Object[] methodArguments,
      @Nullable RejectedElement firstRejected) {
    for (int i = 0; i < callerArguments.length; i++) {
      if (callerArguments[i] != methodArguments[i]) {
        FilteredBatch batch =
            new FilteredBatch(
                copyElements(callerArguments[i]), copyElements(methodArguments[i]), firstRejected);
        if (!batch.newElements.isEmpty()) {
          return batch;
        }
      }
    }
    return null;
  }

  private static List<?> copyElements(@Nullable Object argument) {
    return argument instanceof Collection<?> collection
        ? new ArrayList<>(collection)
        : ObjectUtils.isArray(argument)
            ? Arrays.asList(ObjectUtils.toObjectArray(argument).clone())
            : List.of();
  }

  /** Returns the rejected element that a commit up to {@code newIndex} would discard, or null. */
  @Nullable RejectedElement findRejectedBefore(int newIndex) {
    return firstRejected != null && firstRejected.index() < getOriginalIndex(newIndex)
        ? firstRejected
        : null;
  }

  /** Converts an index of {@link #newElements}. An invalid index stays invalid. */
  int getOriginalIndex(int newIndex) {
    if (newIndex < 0) {
      return newIndex;
    }
    int matchCount = 0;
    for (int i = 0; i < allElements.size() && matchCount < newElements.size(); i++) {
      if (Objects.equals(allElements.get(i), newElements.get(matchCount))
          && matchCount++ == newIndex) {
        return i;
      }
    }
    return allElements.size();
  }
}
