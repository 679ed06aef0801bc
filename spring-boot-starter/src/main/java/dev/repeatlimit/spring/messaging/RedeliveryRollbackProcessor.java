package dev.repeatlimit.spring.messaging;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.ContainerProperties.EOSMode;
import org.springframework.kafka.listener.DeliveryAttemptAware;
import org.springframework.kafka.listener.ListenerUtils;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;

/** The counterpart of {@link RedeliveryErrorHandler} for a transactional container. */
record RedeliveryRollbackProcessor<K, V>(AfterRollbackProcessor<K, V> delegate)
    implements AfterRollbackProcessor<K, V>, DeliveryAttemptAware {
  @Override
  public void process(
      List<ConsumerRecord<K, V>> records,
      Consumer<K, V> consumer,
      MessageListenerContainer container,
      Exception failure,
      boolean recoverable,
      EOSMode mode) {
    if (Rejections.isTransient(failure)) {
      seekAndBackOff(records, consumer, container);
    } else {
      delegate.process(records, consumer, container, failure, recoverable, mode);
    }
  }

  @Override
  public void processBatch(
      ConsumerRecords<K, V> batch,
      List<ConsumerRecord<K, V>> records,
      Consumer<K, V> consumer,
      MessageListenerContainer container,
      Exception failure,
      boolean recoverable,
      EOSMode mode) {
    if (Rejections.isTransient(failure)) {
      seekAndBackOff(batch, consumer, container);
    } else {
      delegate.processBatch(batch, records, consumer, container, failure, recoverable, mode);
    }
  }

  @Override
  public void clearThreadState() {
    delegate.clearThreadState();
  }

  @Override
  public int deliveryAttempt(TopicPartitionOffset record) {
    return delegate instanceof DeliveryAttemptAware aware ? aware.deliveryAttempt(record) : 0;
  }

  @Override
  public boolean isProcessInTransaction() {
    return delegate.isProcessInTransaction();
  }

  private void seekAndBackOff(
      Iterable<ConsumerRecord<K, V>> records,
      Consumer<K, V> consumer,
      MessageListenerContainer container) {
    Map<TopicPartition, Long> firstOffsets = new HashMap<>();
    for (ConsumerRecord<K, V> record : records) {
      firstOffsets.putIfAbsent(
          new TopicPartition(record.topic(), record.partition()), record.offset());
    }
    firstOffsets.forEach(consumer::seek);
    try {
      ListenerUtils.stoppableSleep(container, RedeliveryErrorHandler.BACK_OFF_MILLIS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
