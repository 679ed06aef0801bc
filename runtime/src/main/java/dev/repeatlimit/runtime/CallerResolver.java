package dev.repeatlimit.runtime;

import org.jspecify.annotations.Nullable;

/** Identifies the authenticated caller, in an application that authenticates in its own way. */
@FunctionalInterface
public interface CallerResolver {
  /** Returns a stable identifier of the caller on this thread, or null if there is none. */
  @Nullable String resolveCaller();
}
