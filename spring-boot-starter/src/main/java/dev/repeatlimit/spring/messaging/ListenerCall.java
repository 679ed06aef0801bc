package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.IdempotencyException;
import dev.repeatlimit.runtime.NestedRejectionException;
import dev.repeatlimit.runtime.TransactionOutcome;
import dev.repeatlimit.runtime.internal.call.CallScope;
import dev.repeatlimit.spring.support.GuardedClass;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One call of a guarded bean, which a listener container may have made. A duplicate is acknowledged
 * if the container called the method itself, and a permanent rejection is marked as not retryable.
 */
public final class ListenerCall {
  private static final ScopedValue<ListenerCall> CURRENT = ScopedValue.newInstance();
  private static final Duration REDELIVERY_DELAY = Duration.ofSeconds(1);

  private final GuardedClass guardedClass;
  private final Method annotatedMethod;
  private final @Nullable Object[] arguments;
  private final NackObserver nacks = new NackObserver();
  private boolean methodStarted;
  private @Nullable BrokerTransaction transaction;
  private int initialSendCount;
  private @Nullable FilteredBatch batch;
  private @Nullable RejectedElement firstRejected;

  private ListenerCall(
      GuardedClass guardedClass, Method annotatedMethod, @Nullable Object[] arguments) {
    this.guardedClass = guardedClass;
    this.annotatedMethod = annotatedMethod;
    this.arguments = arguments;
  }

  /** Runs {@code wrapperCall}, which invokes the generated wrapper with {@code arguments}. */
  public static @Nullable Object invoke(
      GuardedClass guardedClass,
      Method annotatedMethod,
      @Nullable Object[] arguments,
      ScopedValue.CallableOp<@Nullable Object, Throwable> wrapperCall)
      throws Throwable {
    return Brokers.ADAPTERS.isEmpty() || isAsynchronous(annotatedMethod.getReturnType())
        ? wrapperCall.call()
        : new ListenerCall(guardedClass, annotatedMethod, arguments).run(wrapperCall);
  }

  /** Returns the current call, whose method the guard now lets run, or null if none is tracked. */
  public static @Nullable ListenerCall startMethod() {
    if (!CURRENT.isBound() || CURRENT.get().methodStarted) {
      return null;
    }
    CURRENT.get().methodStarted = true;
    return CURRENT.get();
  }

  /** Records a permanent rejection in the batch that the current call is claiming. */
  public static void onElementRejected(int index, IdempotencyException rejection) {
    if (CURRENT.isBound() && !CURRENT.get().methodStarted) {
      RejectedElement earlier = CURRENT.get().firstRejected;
      if (earlier == null || index < earlier.index()) {
        CURRENT.get().firstRejected = new RejectedElement(index, rejection);
      }
    }
  }

  /** Returns the broker transaction of the current call, which is claiming its key, or null. */
  public static CallerContext.@Nullable Transaction joinBrokerTransaction() {
    if (!CURRENT.isBound() || CURRENT.get().methodStarted) {
      return null;
    }
    for (BrokerAdapter adapter : Brokers.ADAPTERS) {
      BrokerTransaction found = adapter.findTransaction();
      if (found != null) {
        CURRENT.get().transaction = found;
        CURRENT.get().initialSendCount = found.getSendCount();
        return found;
      }
    }
    return null;
  }

  /**
   * Finishes a failed call at once if it sent nothing in its broker transaction. A commit of that
   * transaction would otherwise block the key, although it contains no effect of the call.
   */
  public void onMethodFailure() {
    CallScope scope = CallScope.getCurrent();
    if (scope != null && transaction != null && transaction.getSendCount() == initialSendCount) {
      scope.setTransactionOutcome(TransactionOutcome.ROLLED_BACK, false);
    }
  }

  private static boolean isAsynchronous(Class<?> resultType) {
    return Future.class.isAssignableFrom(resultType)
        || CompletionStage.class.isAssignableFrom(resultType)
        || resultType.getName().startsWith("reactor.");
  }

  /** Returns what the method receives instead of the wrapper's {@code methodArguments}. */
  public @Nullable Object[] translateArguments(@Nullable Object[] methodArguments) {
    batch =
        GuardedMethod.isBatch(annotatedMethod)
            ? FilteredBatch.find(arguments, methodArguments, firstRejected)
            : null;
    Class<?>[] parameterTypes = annotatedMethod.getParameterTypes();
    @Nullable Object[] translated = methodArguments.clone();
    for (int i = 0; i < translated.length; i++) {
      Object argument = translated[i];
      if (argument != null && parameterTypes[i].isInterface()) {
        for (BrokerAdapter adapter : Brokers.ADAPTERS) {
          argument = batch == null ? argument : adapter.translateArgument(argument, batch);
          argument = nacks.observe(argument, adapter.getNackMethodNames(argument));
        }
        translated[i] = argument;
      }
    }
    return translated;
  }

  /**
   * Returns the method's {@code result}, or fails the call if the method has refused its message.
   * Recorded as a success, that message would be skipped when it is redelivered.
   */
  public @Nullable Object checkResult(@Nullable Object result) {
    if (nacks.hasNack()) {
      throw new NackException(result);
    }
    return result;
  }

  /** Passes through the advice and the guard. The caller receives {@code result}. */
  private static final class NackException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final transient @Nullable Object result;

    NackException(@Nullable Object result) {
      super("The listener acknowledged its message negatively", null, false, false);
      this.result = result;
    }
  }

  private @Nullable Object run(ScopedValue.CallableOp<@Nullable Object, Throwable> wrapperCall)
      throws Throwable {
    Object result;
    try {
      result = ScopedValue.where(CURRENT, this).call(wrapperCall);
    } catch (NackException nack) {
      result = nack.result;
    } catch (IdempotencyException rejection) {
      handleRejection(rejection);
      result = null;
    } catch (Throwable failure) {
      throw translateFailure(failure);
    }
    if (!methodStarted) {
      acknowledgeDuplicate();
    }
    return result;
  }

  /** Returns normally only for a listener's own finished duplicate. */
  private void handleRejection(IdempotencyException rejection) {
    Brokers.Consumer consumer = Brokers.findConsumer();
    if (consumer == null) {
      throw rejection;
    } else if (Rejections.isTransient(rejection)) {
      if (consumer.isDirect() && methodStarted) {
        // The inner call may not have waited, and an immediate redelivery would spin.
        LockSupport.parkNanos(REDELIVERY_DELAY.toNanos());
      }
      throw rejection;
    } else if (consumer.isDirect()
        && firstRejected != null
        && !(rejection instanceof NestedRejectionException)) {
      RuntimeException elementFailure = consumer.adapter().createElementFailure(firstRejected);
      if (elementFailure != null) {
        throw elementFailure;
      }
    }
    Class<?> resultType = annotatedMethod.getReturnType();
    if (consumer.isDirect()
        && rejection instanceof AlreadyDoneException
        && (resultType == void.class || !resultType.isPrimitive())) {
      return;
    }
    // A cause and not a wrapper, so that the listener can still catch the rejection by its type.
    Throwable cause = consumer.adapter().createNoRetryCause(!consumer.isDirect() || methodStarted);
    if (cause != null && rejection.getCause() == null) {
      rejection.initCause(cause);
    }
    throw rejection;
  }

  private Throwable translateFailure(Throwable failure) {
    Throwable translated = failure;
    if (batch != null) {
      for (BrokerAdapter adapter : Brokers.ADAPTERS) {
        translated = adapter.translateFailure(translated, batch);
      }
    }
    return translated;
  }

  private void acknowledgeDuplicate() throws Exception {
    ListenerArguments received = new ListenerArguments(guardedClass, annotatedMethod, arguments);
    for (BrokerAdapter adapter : Brokers.ADAPTERS) {
      BrokerAdapter.Acknowledger acknowledger = adapter.findAcknowledger(received);
      if (acknowledger != null
          && new Brokers.Consumer(adapter, true).equals(Brokers.findConsumer())) {
        acknowledger.acknowledge();
      }
    }
  }
}
