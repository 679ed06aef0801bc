package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.OnFailure;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Selects the {@link OnFailure} value for an exception.
 *
 * @param rules the classes of {@code releaseOn} and {@code blockOn}
 */
public record FailurePolicy(OnFailure defaultAction, Map<Class<?>, OnFailure> rules) {
  /** Returns the rule of the closest superclass of {@code failure}, or else the default. */
  OnFailure getAction(@Nullable Throwable failure) {
    for (Class<?> type = failure == null ? null : failure.getClass();
        type != null;
        type = type.getSuperclass()) {
      OnFailure action = rules.get(type);
      if (action != null) {
        return action;
      }
    }
    return defaultAction;
  }

  /** Whether any failure blocks the key. */
  public boolean canBlock() {
    return defaultAction == OnFailure.BLOCK || rules.containsValue(OnFailure.BLOCK);
  }
}
