package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.TransactionOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.springframework.kafka.core.KafkaResourceHolder;
import org.springframework.kafka.core.ProducerFactoryUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A Kafka transaction, which undoes only the records sent in it. A call after whose start nothing
 * was sent therefore keeps its record when the transaction aborts.
 */
final class KafkaTransaction implements BrokerTransaction {
  private final Object producerFactory;
  private final List<Function<TransactionOutcome, CompletableFuture<?>>> actions =
      new ArrayList<>();

  /** The number of actions that were registered before the last use of the producer. */
  private int dependentActionCount;

  private int sendCount;

  KafkaTransaction(Object producerFactory) {
    this.producerFactory = producerFactory;
  }

  @Override
  public void onCompletion(Function<TransactionOutcome, CompletableFuture<?>> action) {
    if (TransactionSynchronizationManager.getResource(producerFactory)
            instanceof KafkaResourceHolder<?, ?> holder
        && !(holder instanceof ObservedHolder<?, ?>)) {
      TransactionSynchronizationManager.unbindResource(producerFactory);
      TransactionSynchronizationManager.bindResource(
          producerFactory, new ObservedHolder<>(holder, this::recordSend));
    }
    actions.add(action);
  }

  private void recordSend() {
    sendCount++;
    dependentActionCount = actions.size();
  }

  @Override
  public int getSendCount() {
    return sendCount;
  }

  void complete(TransactionOutcome outcome) {
    IntStream.range(0, actions.size())
        .mapToObj(index ->
            actions
                .get(index)
                .apply(index < dependentActionCount ? outcome : TransactionOutcome.COMMITTED))
        .toList()
        .forEach(CompletableFuture::join);
  }

  /** Reports each lookup of the producer. The transaction manager keeps the original holder. */
  private static final class ObservedHolder<K, V> extends KafkaResourceHolder<K, V> {
    private final KafkaResourceHolder<K, V> original;
    private final Runnable onProducerUse;

    ObservedHolder(KafkaResourceHolder<K, V> original, Runnable onProducerUse) {
      super(original.getProducer(), ProducerFactoryUtils.DEFAULT_CLOSE_TIMEOUT);
      this.original = original;
      this.onProducerUse = onProducerUse;
      setSynchronizedWithTransaction(original.isSynchronizedWithTransaction());
    }

    @Override
    public Producer<K, V> getProducer() {
      onProducerUse.run();
      return original.getProducer();
    }

    @Override
    public void setRollbackOnly() {
      original.setRollbackOnly();
    }

    @Override
    public boolean isRollbackOnly() {
      return original.isRollbackOnly();
    }
  }
}
