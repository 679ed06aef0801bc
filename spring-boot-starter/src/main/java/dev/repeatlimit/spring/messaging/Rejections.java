package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.NestedRejectionException;
import dev.repeatlimit.runtime.StoreUnavailableException;
import java.util.Objects;
import java.util.stream.Stream;

/** Classifies the guard's rejections by whether a redelivery can succeed. */
final class Rejections {
  private static final int MAX_CAUSE_DEPTH = 64;

  private Rejections() {}

  /** Whether {@code failure} or one of its causes reports a locked key or an unavailable store. */
  static boolean isTransient(Throwable failure) {
    return getCauseChain(failure)
        .anyMatch(cause ->
            cause instanceof InProgressException
                || cause instanceof StoreUnavailableException
                || (cause instanceof NestedRejectionException nested && nested.isTransient()));
  }

  /**
   * Returns {@code failure} and its causes. The length is limited, because causes can be cyclic.
   */
  static Stream<Throwable> getCauseChain(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSE_DEPTH);
  }
}
