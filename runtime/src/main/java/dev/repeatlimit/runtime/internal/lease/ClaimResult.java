package dev.repeatlimit.runtime.internal.lease;

import dev.repeatlimit.runtime.internal.record.KeyState;

/** The result of one attempt to claim a key. */
public sealed interface ClaimResult {
  /** The call owns the key, and must finish {@code lease}. */
  record Acquired(Lease lease) implements ClaimResult {}

  /** An earlier call has the key. */
  record Duplicate(KeyState state) implements ClaimResult {}

  /** The store failed or timed out, or this instance is closed. */
  record Unavailable(Throwable cause) implements ClaimResult {}

  /** A concurrent call got a result that is valid only in its own transaction, so claim again. */
  record Retry() implements ClaimResult {}
}
