package dev.repeatlimit.brokers;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.messaging.handler.annotation.Header;

class RabbitTest extends RabbitContract {
  static class Listeners {
    private final Ledger ledger;
    private final OrderService orders;

    Listeners(Ledger ledger, OrderService orders) {
      this.ledger = ledger;
      this.orders = orders;
    }

    @RabbitListener(queues = "${prefix}listener")
    @RepeatExecuteLimit(name = "listener", keys = "#message", durationTime = 600)
    void consumeGuarded(String message) {
      ledger.process(message);
    }

    @RabbitListener(queues = "${prefix}service")
    void callService(String message) {
      ledger.deliveries.add(message);
      orders.placeOrder(message);
    }

    @RabbitListener(queues = "${prefix}plain")
    void consumePlain(String message) {
      ledger.process(message);
    }
  }

  static class SpecialListeners {
    private final Ledger ledger;

    SpecialListeners(Ledger ledger) {
      this.ledger = ledger;
    }

    @Bean
    static RabbitListenerErrorHandler ignoreFailure(Ledger ledger) {
      return (_, _, _, failure) -> {
        ledger.handledErrors.add(failure.toString());
        return null;
      };
    }

    @RabbitListener(queues = "manual", ackMode = "MANUAL")
    @RepeatExecuteLimit(name = "manual", keys = "#body", durationTime = 600)
    void acknowledgeByHeader(
        String body, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag)
        throws IOException {
      try {
        ledger.process(body);
        channel.basicAck(tag, false);
      } catch (IllegalArgumentException _) {
        channel.basicNack(tag, false, true);
      }
    }

    @RabbitListener(queues = "skip", ackMode = "MANUAL")
    @RepeatExecuteLimit(
        name = "skip",
        keys = "#message.body",
        durationTime = 600,
        onDuplicate = OnDuplicate.SKIP)
    void acknowledgeByMessage(Message message, Channel channel) throws IOException {
      ledger.process(new String(message.getBody(), StandardCharsets.UTF_8));
      channel.basicAck(message.getMessageProperties().getDeliveryTag(), false);
    }

    @RabbitListener(queues = "auto")
    @RepeatExecuteLimit(name = "auto", keys = "#body", durationTime = 600)
    void leaveAcknowledgementToContainer(String body, Message message, Channel channel) {
      ledger.process(body);
    }

    @RabbitListener(id = "handler", queues = "handler", errorHandler = "ignoreFailure")
    @RepeatExecuteLimit(name = "handler", keys = "#body", durationTime = 600)
    void consumeWithErrorHandler(String body) {
      ledger.process(body);
    }
  }

  @Import(SpecialListeners.class)
  static class SwallowingAdvice {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor createSwallowingAdvisor() {
      MethodInterceptor swallow =
          invocation -> {
            try {
              return invocation.proceed();
            } catch (RuntimeException _) {
              return null;
            }
          };
      return new DefaultPointcutAdvisor(
          AnnotationMatchingPointcut.forMethodAnnotation(RabbitListener.class), swallow);
    }
  }

  static class BatchListener {
    private final Ledger ledger;

    BatchListener(Ledger ledger) {
      this.ledger = ledger;
    }

    @RabbitListener(queues = "batch", batch = "true")
    @RepeatExecuteLimit(
        name = "batch",
        forEach = "#messages",
        keys = "#element.body",
        durationTime = 600)
    void consumeBatch(List<Message> messages) {
      messages.forEach(
          message -> ledger.process(new String(message.getBody(), StandardCharsets.UTF_8)));
    }
  }

  static class ManualBatchListener {
    @RabbitListener(queues = "manual", ackMode = "MANUAL", batch = "true")
    @RepeatExecuteLimit(
        forEach = "#messages",
        keys = "#element.body",
        durationTime = 600,
        onDuplicate = OnDuplicate.SKIP)
    void consumeBatch(List<Message> messages, Channel channel) {}
  }

  static class UnacknowledgedListener {
    @RabbitListener(queues = "manual", ackMode = "NONE")
    @RepeatExecuteLimit(keys = "#body", durationTime = 600)
    void consumeOnce(String body) {}
  }

  @Override
  Class<?> getListenerConfiguration() {
    return Listeners.class;
  }

  @BeforeAll
  void declareSpecialQueues() throws IOException {
    for (String name : List.of("manual", "skip", "auto", "handler", "batch")) {
      declareQueue(name);
    }
  }

  /** With a prefetch of 1, a message arrives only after the previous one was settled. */
  @ParameterizedTest
  @ValueSource(strings = {"simple", "direct"})
  void listenerWithChannel_duplicateRejectionOrNack_settlesEachDeliveryOnce(String type)
      throws Exception {
    String first = type + "-first";
    try (var _ =
        startApplication(
            SpecialListeners.class,
            "spring.rabbitmq.listener.type=" + type,
            "spring.rabbitmq.listener." + type + ".prefetch=1")) {
      for (String queue : List.of("manual", "skip", "auto")) {
        for (String message : List.of(first, first, type + "-after-" + queue)) {
          send(queue, message);
        }
        ledger.awaitRun(type + "-after-" + queue);
      }
      send("manual", " ");
      send("manual", type + "-flaky");
      ledger.awaitDeadLetter(" ");
      ledger.awaitEvents("manual", Event.SUCCEEDED, 3);
    }

    assertThat(ledger.getRunCount(first)).isEqualTo(3);
    assertThat(ledger.getRunCount(type + "-flaky")).isEqualTo(2);
    assertThat(
            List.of(
                ledger.getEventCount("manual", Event.ALREADY_DONE),
                ledger.getEventCount("skip", Event.SKIPPED),
                ledger.getEventCount("auto", Event.ALREADY_DONE)))
        .containsOnly(1);
    assertThat(ledger.deadLetters).containsExactly(" ");
  }

  @Test
  void manualListener_reconnectedAndAdviceSwallowsExceptions_settlesEachDelivery()
      throws Exception {
    try (var special =
        startApplication(SwallowingAdvice.class, "spring.rabbitmq.listener.simple.prefetch=1")) {
      special.getBean(CachingConnectionFactory.class).resetConnection();
      for (String message : List.of("reconnect", "reconnect", "reconnect-flaky")) {
        send("manual", message);
      }
      ledger.awaitEvents("manual", Event.SUCCEEDED, 2);
    }

    assertThat(ledger.runs).containsExactly("reconnect", "reconnect-flaky", "reconnect-flaky");
  }

  @Test
  void forEach_duplicatesInBatch_runsEachMessageOnce() throws Exception {
    for (String message : List.of("batch-1", "batch-1", "batch-2", "batch-1", "batch-3")) {
      send("batch", message);
    }
    try (var _ =
        startApplication(
            BatchListener.class,
            "spring.rabbitmq.listener.simple.consumer-batch-enabled=true",
            "spring.rabbitmq.listener.simple.batch-size=3")) {
      ledger.awaitEvents("batch", Event.SUCCEEDED, 3);
    }

    assertThat(ledger.runs).containsExactly("batch-1", "batch-2", "batch-3");
    assertThat(ledger.deadLetters).isEmpty();
  }

  @Test
  void errorHandler_containerStoppedDuringWait_cannotDiscardMessage() throws Exception {
    Call<Object> lock = lockKey("handler", "stopped");
    try (var special = startApplication(SpecialListeners.class)) {
      var container =
          special.getBean(RabbitListenerEndpointRegistry.class).getListenerContainer("handler");
      send("handler", "stopped");
      ledger.awaitEvents("handler", Event.IN_PROGRESS, 2);
      assertThat(ledger.handledErrors).isEmpty();
      container.stop();
      waitUntil("the wait ends", () -> !ledger.handledErrors.isEmpty());
      lock.failed();
      container.start();
      ledger.awaitRun("stopped");
    }

    assertThat(ledger.runs).containsExactly("stopped");
  }

  @Test
  void startUp_unsafeAcknowledgement_failsWithFix() {
    assertStartUpFails(ManualBatchListener.class, "Remove the parameter and use ackMode AUTO");
    assertStartUpFails(UnacknowledgedListener.class, "Use AUTO or MANUAL");
  }
}
