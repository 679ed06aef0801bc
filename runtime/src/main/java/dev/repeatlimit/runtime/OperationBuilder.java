package dev.repeatlimit.runtime;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.OnFailure;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.internal.call.FailurePolicy;
import dev.repeatlimit.runtime.internal.call.OperationConfig;
import dev.repeatlimit.runtime.internal.call.Preconditions;
import dev.repeatlimit.runtime.internal.call.ResultSerializer;
import dev.repeatlimit.runtime.internal.call.RuntimeContext;
import dev.repeatlimit.runtime.internal.lease.LeasePolicy;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The options of {@link dev.repeatlimit.RepeatExecuteLimit}, for plain Java and generated code. */
public final class OperationBuilder<R extends @Nullable Object> {
  private final RuntimeContext runtime;
  private final String name;
  private final Map<Class<?>, OnFailure> failureRules = new HashMap<>();
  private long durationMillis;
  private long waitMillis;
  private boolean followsCallerTransaction = true;
  private String message = RepeatExecuteLimit.DEFAULT_MESSAGE;
  private OnDuplicate onDuplicate = OnDuplicate.REJECT;
  private OnFailure onFailure = OnFailure.RELEASE;
  private @Nullable Type resultType;
  private @Nullable Predicate<@Nullable Object> successWhen;

  OperationBuilder(RuntimeContext runtime, String name) {
    this.runtime = runtime;
    this.name = name;
  }

  /**
   * Sets how long a completion record lives. By default a key is guarded only while its call runs.
   */
  public OperationBuilder<R> duration(Duration duration) {
    durationMillis = Preconditions.requireMillis(name + ": duration", duration, 0);
    return this;
  }

  /** Sets how long a duplicate waits for a running call. By default it does not wait. */
  public OperationBuilder<R> waitFor(Duration wait) {
    waitMillis = Preconditions.requireMillis(name + ": waitFor", wait, 0);
    return this;
  }

  /** Sets the message of a rejection. */
  public OperationBuilder<R> message(String message) {
    this.message = requireNonNull(message, "message");
    return this;
  }

  /** Sets whether an exception or a crash releases or blocks the key. */
  public OperationBuilder<R> onFailure(OnFailure onFailure) {
    this.onFailure = requireNonNull(onFailure, "onFailure");
    return this;
  }

  /**
   * Releases the key after an exception of one of {@code types}. The closest superclass applies.
   */
  @SafeVarargs
  public final OperationBuilder<R> releaseOn(Class<? extends Throwable>... types) {
    for (Class<?> type : types) {
      addFailureRule(type, OnFailure.RELEASE);
    }
    return this;
  }

  /** Blocks the key after an exception of one of {@code types}. The closest superclass applies. */
  @SafeVarargs
  public final OperationBuilder<R> blockOn(Class<? extends Throwable>... types) {
    for (Class<?> type : types) {
      addFailureRule(type, OnFailure.BLOCK);
    }
    return this;
  }

  private void addFailureRule(Class<?> type, OnFailure action) {
    if (failureRules.computeIfAbsent(requireNonNull(type, "type"), _ -> action) != action) {
      throw new IllegalArgumentException(
          name + ": " + type.getName() + " is in both releaseOn and blockOn");
    }
  }

  /** Ignores the caller's transaction, for work that commits independently of it. */
  public OperationBuilder<R> outsideCallersTransaction() {
    followsCallerTransaction = false;
    return this;
  }

  /** Lets a duplicate of a success return without running. */
  public OperationBuilder<R> skipDuplicates() {
    onDuplicate = OnDuplicate.SKIP;
    resultType = null;
    return this;
  }

  /** Answers a duplicate of a success with a copy of the first result. */
  public <T extends R> OperationBuilder<T> replay(Class<T> type) {
    return replay((Type) type);
  }

  /** As {@link #replay(Class)}, for a generic type. */
  public <T extends R> OperationBuilder<T> replay(ResultType<T> type) {
    return replay(type.getType());
  }

  private <T extends R> OperationBuilder<T> replay(Type type) {
    onDuplicate = OnDuplicate.REPLAY;
    resultType = requireNonNull(type, "type");
    return narrowResultType();
  }

  /** Counts only results that pass {@code test} as successes. Any other result releases the key. */
  @SuppressWarnings({"unchecked", "NullAway"}) // The operation passes only results of type T.
  public <T extends R> OperationBuilder<T> successWhen(Predicate<T> test) {
    successWhen = (Predicate<@Nullable Object>) requireNonNull(test, "test");
    return narrowResultType();
  }

  @SuppressWarnings("unchecked") // R is only consumed, so a subtype is safe.
  private <T extends R> OperationBuilder<T> narrowResultType() {
    return (OperationBuilder<T>) this;
  }

  /** Validates the options, and creates the operation. */
  public <T extends R> Operation<T> build() {
    FailurePolicy failurePolicy = new FailurePolicy(onFailure, Map.copyOf(failureRules));
    if (durationMillis == 0 && (failurePolicy.canBlock() || onDuplicate != OnDuplicate.REJECT)) {
      throw new IllegalArgumentException(
          name
              + ": "
              + (failurePolicy.canBlock() ? OnFailure.BLOCK : onDuplicate)
              + " needs a duration above 0");
    }
    // A blocked key must survive a rollback, so its record stays out of the transaction.
    LeasePolicy policy =
        new LeasePolicy(
            name,
            durationMillis,
            onFailure == OnFailure.BLOCK,
            followsCallerTransaction && !failurePolicy.canBlock());
    ResultSerializer serializer =
        resultType == null ? null : new ResultSerializer(name, resultType, runtime);
    return new Operation<>(
        new OperationConfig(
            runtime,
            policy,
            waitMillis,
            message,
            onDuplicate,
            failurePolicy,
            followsCallerTransaction,
            serializer,
            successWhen));
  }
}
