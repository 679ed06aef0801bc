package dev.repeatlimit.spring.messaging;

import com.rabbitmq.client.Channel;
import dev.repeatlimit.runtime.CallerContext;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.connection.RabbitUtils;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.AsyncConsumerRestartedEvent;
import org.springframework.amqp.rabbit.listener.AsyncConsumerStartedEvent;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationEvent;
import org.springframework.core.annotation.MergedAnnotation;

/** Spring AMQP, whose containers requeue a failed message at once and without limit. */
final class RabbitAdapter implements BrokerAdapter {
  private final RabbitConsumers consumers = new RabbitConsumers();

  @Override
  public boolean isContainerClass(String className) {
    return className.startsWith("org.springframework.amqp.rabbit.listener.");
  }

  @Override
  public void onEvent(ApplicationEvent event) {
    if (event instanceof AsyncConsumerStartedEvent started) {
      consumers.add(started.getConsumer(), event.getSource());
    } else if (event instanceof AsyncConsumerRestartedEvent restarted) {
      consumers.add(restarted.getNewConsumer(), event.getSource());
    }
  }

  @Override
  public CallerContext.Delivery getDelivery(ApplicationState application) {
    Channel channel = consumers.findChannelOfCurrentThread();
    AbstractMessageListenerContainer container =
        channel == null ? null : consumers.awaitContainer(channel);
    BooleanSupplier isStopping =
        container == null
            ? application.watchAnyState(
                consumers.listContainers().stream().map(RabbitAdapter::getActiveState))
            : () -> !container.isActive();
    return new RabbitDelivery(channel, isStopping);
  }

  /** {@code isRunning} stays true while a container waits for its listeners. */
  private static BooleanSupplier getActiveState(AbstractMessageListenerContainer container) {
    return container::isActive;
  }

  private record RabbitDelivery(@Nullable Channel channel, BooleanSupplier stopCondition)
      implements CallerContext.Delivery {
    @Override
    public boolean isStopping() {
      return stopCondition.getAsBoolean();
    }

    /** Closing the channel requeues the message, even if an error handler ignores the exception. */
    @Override
    public RuntimeException abandon(RuntimeException rejection) {
      if (channel != null) {
        RabbitUtils.setPhysicalCloseRequired(channel, true);
        RabbitUtils.closeChannel(channel);
      }
      return new ImmediateRequeueAmqpException(
          "The message is requeued, because its listener stopped waiting", rejection);
    }
  }

  @Override
  public Set<String> getNackMethodNames(Object argument) {
    return argument instanceof Channel ? Set.of("basicNack", "basicReject") : Set.of();
  }

  /** Settling a delivery tag twice closes the channel. */
  @Override
  public Throwable createNoRetryCause(boolean mayBeAcknowledged) {
    return new AmqpRejectAndDontRequeueException(
        "A redelivery would be rejected again", !mayBeAcknowledged, null);
  }

  @Override
  public @Nullable Acknowledger findAcknowledger(ListenerArguments arguments) {
    Channel channel =
        Stream.concat(arguments.findAll(Channel.class), arguments.findHeaders(AmqpHeaders.CHANNEL))
            .filter(Channel.class::isInstance)
            .map(Channel.class::cast)
            .findFirst()
            .orElse(null);
    return channel == null ? null : () -> acknowledge(channel, arguments);
  }

  /** A listener may also receive the channel when its container acknowledges. */
  private void acknowledge(Channel channel, ListenerArguments arguments) throws IOException {
    AbstractMessageListenerContainer container = consumers.awaitContainer(channel);
    if (container != null && container.getAcknowledgeMode().isManual()) {
      for (long deliveryTag : findDeliveryTags(arguments)) {
        channel.basicAck(deliveryTag, false);
      }
    }
  }

  private static List<Long> findDeliveryTags(ListenerArguments arguments) {
    return Stream.<Stream<?>>of(
            arguments
                .findAll(Message.class)
                .map(message -> message.getMessageProperties().getDeliveryTag()),
            arguments.findAll(MessageProperties.class).map(MessageProperties::getDeliveryTag),
            arguments.findHeaders(AmqpHeaders.DELIVERY_TAG),
            arguments.findHeaderArguments(AmqpHeaders.DELIVERY_TAG))
        .flatMap(
            tags -> tags.filter(Number.class::isInstance).map(tag -> ((Number) tag).longValue()))
        .distinct()
        .toList();
  }

  @Override
  public void prepareContainers(
      ConfigurableListableBeanFactory beanFactory, List<GuardedMethod> methods) {
    for (GuardedMethod method : methods) {
      List<MergedAnnotation<Annotation>> listeners =
          (method.findAnnotations("RabbitHandler").findAny().isPresent()
                  ? method.findClassAnnotations("RabbitListener")
                  : method.findAnnotations("RabbitListener"))
              .toList();
      if (listeners.stream()
          .anyMatch(listener -> listener.getString("ackMode").equalsIgnoreCase("NONE"))) {
        throw method.createUnsafeException(
            "has ackMode NONE, so a crash or a shutdown loses its message. Use AUTO or MANUAL.");
      } else if (!listeners.isEmpty()
          && method.isBatch()
          && List.of(method.implementation().getParameterTypes()).contains(Channel.class)) {
        throw method.createUnsafeException(
            "has forEach and a Channel parameter, but cannot acknowledge the messages that the guard removes. Remove the parameter and use ackMode AUTO, or move forEach to a service that the listener calls.");
      }
    }
  }
}
