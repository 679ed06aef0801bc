package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.OutcomeUnknownException;
import dev.repeatlimit.runtime.PayloadMismatchException;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.StoreUnavailableException;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.lease.ClaimResult;
import dev.repeatlimit.runtime.internal.record.KeyState;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import org.jspecify.annotations.Nullable;

/** Answers a call that did not acquire its key. */
public final class DuplicateHandler {
  private DuplicateHandler() {}

  /** Returns the replayed result, or null for a skipped duplicate. Throws any other answer. */
  public static @Nullable Object answer(
      OperationConfig config, ClaimResult result, ClaimRequest request, CallerSnapshot caller) {
    String name = config.getName();
    StoredRecord record = findDoneRecord(result, request);
    if (record == null) {
      throw reject(config, result, request);
    }
    if (config.onDuplicate() == OnDuplicate.SKIP) {
      config.runtime().events().publish(name, Event.SKIPPED);
      return null;
    }
    ResultSerializer serializer = config.serializer();
    CallerContext.Identity identity = caller.identity();
    ResultSerializer.Copy copy =
        serializer == null || identity == null ? null : serializer.deserialize(record, identity);
    if (copy == null || identity == null) {
      throw config.publishRejection(
          Event.ALREADY_DONE, new AlreadyDoneException(name, config.message()));
    }
    identity.onReplay().run();
    config.runtime().events().publish(name, Event.REPLAYED);
    return copy.result();
  }

  /**
   * Returns the {@code done} record of the same request, or null if {@code result} is anything
   * else.
   */
  static @Nullable StoredRecord findDoneRecord(ClaimResult result, ClaimRequest request) {
    return result instanceof ClaimResult.Duplicate(KeyState state)
            && state.status() == Status.DONE
            && !hasFingerprintMismatch(request, state)
        ? state.record()
        : null;
  }

  /** Publishes and returns the rejection for {@code result}, which has no {@code done} record. */
  static RuntimeException reject(OperationConfig config, ClaimResult result, ClaimRequest request) {
    String name = config.getName();
    if (result instanceof ClaimResult.Unavailable(Throwable cause)) {
      return config.publishRejection(
          Event.STORE_UNAVAILABLE, new StoreUnavailableException(name, cause));
    }
    KeyState state =
        result instanceof ClaimResult.Duplicate duplicate
            ? duplicate.state()
            : KeyState.fromEntry(Store.Entry.UNCOMMITTED);
    if (hasFingerprintMismatch(request, state)) {
      return config.publishRejection(Event.PAYLOAD_MISMATCH, new PayloadMismatchException(name));
    } else if (state.status() == Status.IN_PROGRESS) {
      return config.publishRejection(
          Event.IN_PROGRESS, new InProgressException(name, config.message()));
    } else if (state.record() == null) {
      config
          .runtime()
          .events()
          .publishIncident(
              name, Event.UNREADABLE_RECORD, "a key has a record that this version cannot read");
    }
    return config.publishRejection(
        Event.OUTCOME_UNKNOWN, new OutcomeUnknownException(name, config.message()));
  }

  /** Whether a later claim may acquire the key that {@code result} did not. */
  static boolean isTransient(ClaimResult result, ClaimRequest request) {
    return switch (result) {
      case ClaimResult.Acquired _ -> false;
      case ClaimResult.Duplicate(KeyState state) ->
          state.status() == Status.IN_PROGRESS && !hasFingerprintMismatch(request, state);
      case ClaimResult.Unavailable _, ClaimResult.Retry _ -> true;
    };
  }

  static boolean hasFingerprintMismatch(ClaimRequest request, KeyState state) {
    StoredRecord record = state.record();
    return record != null && request.hasFingerprintMismatch(record.fingerprint());
  }
}
