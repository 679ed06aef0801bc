package dev.repeatlimit.runtime.internal.call;

import org.jspecify.annotations.Nullable;

/** Interprets a framework's result types. Implementations are found with {@code ServiceLoader}. */
public interface ResultClassifier {
  /** Returns the outcome that {@code result} states, or null if its type is not known. */
  @Nullable MethodOutcome classify(Object result);

  /** Returns the value that {@code result} carries, or else {@code result} itself. */
  @Nullable Object getBody(Object result);
}
