package dev.repeatlimit.spring.messaging;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.BlockingQueueConsumer;
import org.springframework.beans.DirectFieldAccessor;

/** Maps the channels of RabbitMQ consumers to their containers, and retains neither. */
final class RabbitConsumers {
  private static final Duration EVENT_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

  private final Map<Object, WeakReference<AbstractMessageListenerContainer>> containersByConsumer =
      new WeakHashMap<>();

  synchronized void add(Object consumer, Object eventSource) {
    if (eventSource instanceof AbstractMessageListenerContainer container) {
      containersByConsumer.put(consumer, new WeakReference<>(container));
    }
  }

  synchronized List<AbstractMessageListenerContainer> listContainers() {
    return containersByConsumer.values().stream()
        .flatMap(reference -> Stream.ofNullable(reference.get()))
        .toList();
  }

  /**
   * Returns null in a direct container, whose consumers share their threads. Reads a field, because
   * Spring AMQP exposes the channel of a thread only with a transaction manager.
   */
  synchronized @Nullable Channel findChannelOfCurrentThread() {
    return containersByConsumer.keySet().stream()
        .filter(
            consumer -> consumer instanceof BlockingQueueConsumer && isOnCurrentThread(consumer))
        .flatMap(consumer -> Stream.ofNullable(getChannel(consumer)))
        .filter(Channel::isOpen)
        .findFirst()
        .orElse(null);
  }

  private static boolean isOnCurrentThread(Object consumer) {
    DirectFieldAccessor fields = new DirectFieldAccessor(consumer);
    return fields.isReadableProperty("thread")
        && Thread.currentThread().equals(fields.getPropertyValue("thread"));
  }

  /**
   * Returns the container of {@code channel}, or null if it publishes no events. A consumer may
   * receive its first message before its container has published the event.
   */
  @Nullable AbstractMessageListenerContainer awaitContainer(Channel channel) {
    long deadline = System.nanoTime() + EVENT_TIMEOUT.toNanos();
    AbstractMessageListenerContainer container;
    while ((container = findContainer(channel)) == null && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
    return container;
  }

  @SuppressWarnings("ReferenceEquality")
  private synchronized @Nullable AbstractMessageListenerContainer findContainer(Channel channel) {
    return containersByConsumer.entrySet().stream()
        .filter(entry -> getChannel(entry.getKey()) == channel)
        .flatMap(entry -> Stream.ofNullable(entry.getValue().get()))
        .filter(AbstractMessageListenerContainer::isRunning)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable Channel getChannel(Object consumer) {
    return switch (consumer) {
      case BlockingQueueConsumer simple -> simple.getChannel();
      case DefaultConsumer direct -> direct.getChannel();
      default -> null;
    };
  }
}
