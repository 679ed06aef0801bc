package dev.repeatlimit.runtime;

import org.jspecify.annotations.Nullable;

/** The code that {@link Operation#runEach} runs for one element. */
@FunctionalInterface
public interface ElementWork<E extends @Nullable Object, X extends Throwable> {
  /** Processes {@code element}. */
  void run(E element) throws X;
}
