package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.InProgressException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.springframework.kafka.KafkaException;
import org.springframework.kafka.listener.CommonDelegatingErrorHandler;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.util.backoff.FixedBackOff;

/**
 * Redelivers a Kafka record each second after a transient rejection, without limit. Every other
 * failure goes to the application's handler.
 */
final class RedeliveryErrorHandler extends CommonDelegatingErrorHandler {
  static final long BACK_OFF_MILLIS = 1000;

  private final DefaultErrorHandler redeliveryHandler =
      new DefaultErrorHandler(new FixedBackOff(BACK_OFF_MILLIS, FixedBackOff.UNLIMITED_ATTEMPTS));
  private final CommonErrorHandler applicationHandler;
  private final boolean isTransactional;

  RedeliveryErrorHandler(CommonErrorHandler applicationHandler, boolean isTransactional) {
    super(applicationHandler);
    this.applicationHandler = applicationHandler;
    this.isTransactional = isTransactional;
    redeliveryHandler.setClassifications(Map.of(), true); // No cause is fatal.
    redeliveryHandler.setSeekAfterError(applicationHandler.seeksAfterHandling());
    redeliveryHandler.setAckAfterHandle(applicationHandler.isAckAfterHandle());
    addDelegate(InProgressException.class, redeliveryHandler); // Also forwards the lifecycle calls.
  }

  private CommonErrorHandler selectHandler(Exception failure) {
    return Rejections.isTransient(failure) ? redeliveryHandler : applicationHandler;
  }

  @Override
  public boolean handleOne(
      Exception failure,
      ConsumerRecord<?, ?> record,
      Consumer<?, ?> consumer,
      MessageListenerContainer container) {
    return selectHandler(failure).handleOne(failure, record, consumer, container);
  }

  @Override
  public void handleRemaining(
      Exception failure,
      List<ConsumerRecord<?, ?>> records,
      Consumer<?, ?> consumer,
      MessageListenerContainer container) {
    selectHandler(failure).handleRemaining(failure, records, consumer, container);
  }

  @Override
  public void handleBatch(
      Exception failure,
      ConsumerRecords<?, ?> records,
      Consumer<?, ?> consumer,
      MessageListenerContainer container,
      Runnable listener) {
    retryWithMatchingHandler(
        failure,
        listener,
        (latest, retry) -> {
          selectHandler(latest).handleBatch(latest, records, consumer, container, retry);
          return ConsumerRecords.empty();
        });
  }

  @Override
  public <K, V> ConsumerRecords<K, V> handleBatchAndReturnRemaining(
      Exception failure,
      ConsumerRecords<?, ?> records,
      Consumer<?, ?> consumer,
      MessageListenerContainer container,
      Runnable listener) {
    return retryWithMatchingHandler(
        failure,
        listener,
        (latest, retry) ->
            selectHandler(latest)
                .handleBatchAndReturnRemaining(latest, records, consumer, container, retry));
  }

  /**
   * A handler retries a batch by itself. A retry whose failure belongs to the other handler returns
   * normally, and that handler continues.
   */
  private <T> T retryWithMatchingHandler(
      Exception firstFailure, Runnable listener, BiFunction<Exception, Runnable, T> handler) {
    Deque<Exception> unhandled = new ArrayDeque<>(List.of(firstFailure));
    while (true) {
      Exception failure = unhandled.remove();
      if (isTransactional && Rejections.isTransient(failure)) {
        // Retries inside one transaction would all commit together.
        throw new KafkaException(
            "The batch is redelivered after a rollback", KafkaException.Level.DEBUG, failure);
      }
      T remaining =
          handler.apply(
              failure,
              () -> {
                try {
                  listener.run();
                } catch (RuntimeException nextFailure) {
                  if (Rejections.isTransient(nextFailure) == Rejections.isTransient(failure)) {
                    throw nextFailure;
                  }
                  unhandled.add(nextFailure);
                }
              });
      if (unhandled.isEmpty()) {
        return remaining;
      }
    }
  }

  @Override
  public void onPartitionsAssigned(
      Consumer<?, ?> consumer, Collection<TopicPartition> partitions, Runnable publishPause) {
    redeliveryHandler.onPartitionsAssigned(consumer, partitions, publishPause);
    applicationHandler.onPartitionsAssigned(consumer, partitions, publishPause);
  }

  @Override
  public boolean deliveryAttemptHeader() {
    return applicationHandler.deliveryAttemptHeader();
  }

  @Override
  public int deliveryAttempt(TopicPartitionOffset record) {
    return applicationHandler.deliveryAttempt(record);
  }
}
