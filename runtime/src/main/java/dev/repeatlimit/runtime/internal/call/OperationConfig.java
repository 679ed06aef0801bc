package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.internal.lease.LeasePolicy;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The options of one operation.
 *
 * @param followsCallerTransaction false for work that commits independently of its caller
 * @param serializer null unless results are replayed
 * @param successWhen null if a {@link ResultClassifier} decides
 */
public record OperationConfig(
    RuntimeContext runtime,
    LeasePolicy policy,
    long waitMillis,
    String message,
    OnDuplicate onDuplicate,
    FailurePolicy failurePolicy,
    boolean followsCallerTransaction,
    @Nullable ResultSerializer serializer,
    @Nullable Predicate<@Nullable Object> successWhen) {
  /** Returns the name of the operation. */
  public String getName() {
    return policy.operation();
  }

  /** Whether a blocking call on this thread would write its record in a transaction. */
  public boolean canEnlist() {
    return policy.mayEnlist() && runtime.store().enlist("") != null;
  }

  /** Publishes {@code event}, and returns {@code rejection} for the caller to throw. */
  public RuntimeException publishRejection(Event event, RuntimeException rejection) {
    runtime.events().publish(getName(), event);
    return rejection;
  }
}
