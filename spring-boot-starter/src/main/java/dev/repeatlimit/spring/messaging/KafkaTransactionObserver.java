package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.TransactionOutcome;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Tracks the Kafka transaction of each consumer thread. A {@link KafkaTransactionManager} runs no
 * synchronizations, so a guarded call would otherwise be recorded although its output was aborted.
 */
final class KafkaTransactionObserver implements TransactionExecutionListener {
  /** The open transactions of one consumer thread, innermost first. */
  private record ConsumerState(Object producerFactory, Deque<KafkaTransaction> transactions) {}

  private static final ThreadLocal<@Nullable ConsumerState> CURRENT_STATE = new ThreadLocal<>();

  @SuppressWarnings({"deprecation", "removal"}) // Applications still set the older property.
  static @Nullable Object getTransactionManager(ContainerProperties properties) {
    Object manager = properties.getKafkaAwareTransactionManager();
    return manager == null ? properties.getTransactionManager() : manager;
  }

  /**
   * Starts to track the transactions of the current thread, which consumes with {@code properties}.
   */
  synchronized void observe(ContainerProperties properties) {
    if (getTransactionManager(properties) instanceof KafkaTransactionManager<?, ?> manager) {
      CURRENT_STATE.set(new ConsumerState(manager.getProducerFactory(), new ArrayDeque<>()));
      if (!manager.getTransactionExecutionListeners().contains(this)) {
        // A copy, because other threads may be iterating over the listeners.
        List<TransactionExecutionListener> listeners =
            new CopyOnWriteArrayList<>(manager.getTransactionExecutionListeners());
        listeners.add(this);
        manager.setTransactionExecutionListeners(listeners);
      }
    }
  }

  void stopObserving() {
    CURRENT_STATE.remove();
  }

  @Nullable KafkaTransaction findCurrent() {
    ConsumerState state = CURRENT_STATE.get();
    return state == null ? null : state.transactions().peek();
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    ConsumerState state = CURRENT_STATE.get();
    if (state != null && failure == null) {
      state.transactions().push(new KafkaTransaction(state.producerFactory()));
    }
  }

  @Override
  public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
    completeCurrent(failure == null ? TransactionOutcome.COMMITTED : TransactionOutcome.UNKNOWN);
  }

  /** A transaction whose abort failed is aborted by the broker. */
  @Override
  public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
    completeCurrent(TransactionOutcome.ROLLED_BACK);
  }

  private void completeCurrent(TransactionOutcome outcome) {
    ConsumerState state = CURRENT_STATE.get();
    KafkaTransaction completed = state == null ? null : state.transactions().poll();
    if (completed != null) {
      completed.complete(outcome);
    }
  }
}
