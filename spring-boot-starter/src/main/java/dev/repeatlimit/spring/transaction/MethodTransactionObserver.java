package dev.repeatlimit.spring.transaction;

import dev.repeatlimit.runtime.TransactionOutcome;
import dev.repeatlimit.runtime.internal.call.CallScope;
import dev.repeatlimit.spring.support.ClasspathDetector;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Reports how a guarded method's own transaction ends, which its result or exception does not show.
 * It runs directly inside the transaction interceptor, on whichever thread that runs.
 */
public final class MethodTransactionObserver implements MethodInterceptor {
  private MethodTransactionObserver() {}

  /**
   * Adds an observer after each transaction interceptor in the {@code interceptors} of a guarded
   * method.
   */
  public static void insertInto(List<Object> interceptors) {
    for (int i = interceptors.size() - 1; i >= 0; i--) {
      if (interceptors.get(i) instanceof TransactionAspectSupport transactions) {
        CheckedExceptionRollback.install(transactions);
        interceptors.add(i + 1, new MethodTransactionObserver());
      }
    }
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    if (!(((ProxyMethodInvocation) invocation).getUserAttribute(CallScope.class.getName())
        instanceof CallScope scope)) {
      return invocation.proceed();
    }
    scope.beginAttempt();
    Observation observation = new Observation(scope);
    if (CallerTransaction.isWritable()) {
      TransactionSynchronizationManager.registerSynchronization(observation);
    }
    Object result = invocation.proceed();
    if (ClasspathDetector.HAS_REACTOR
        && invocation.getMethod().getReturnType().getName().startsWith("reactor.")) {
      return ReactiveTransactions.observeMethod(result, scope);
    }
    observation.methodReturned =
        !(result instanceof CompletableFuture<?> future) || future.state() == Future.State.SUCCESS;
    return result;
  }

  /** A transaction that the method only joined completes after its scope was read. */
  private static final class Observation extends OutcomeSynchronization {
    private final CallScope scope;
    private final Set<Object> innerSavepoints = Collections.newSetFromMap(new IdentityHashMap<>(0));
    private boolean methodReturned;
    private boolean rolledBack;

    Observation(CallScope scope) {
      this.scope = scope;
    }

    @Override
    public void savepoint(Object savepoint) {
      if (!scope.hasEnded()) {
        innerSavepoints.add(savepoint);
      }
    }

    @Override
    public void savepointRollback(Object savepoint) {
      if (!innerSavepoints.contains(savepoint)) {
        handleOutcome(TransactionOutcome.ROLLED_BACK);
        rolledBack = true;
      }
    }

    @Override
    void handleOutcome(TransactionOutcome outcome) {
      if (!rolledBack) {
        scope.setTransactionOutcome(outcome, methodReturned);
      }
    }
  }
}
