package dev.repeatlimit.runtime.internal.call;

/** How a guarded method ended. */
public enum MethodOutcome {
  /** It returned a successful result. */
  SUCCEEDED,
  /**
   * Its result states that it had no effect: {@code successWhen} is false, or the status is 4xx.
   */
  DECLINED,
  /** It threw, or returned the status 5xx. */
  FAILED,
  /** Its work may still be running, or its result cannot be classified. */
  UNKNOWN
}
