package dev.repeatlimit.spring;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.testing.KafkaServer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.util.backoff.FixedBackOff;

class KafkaTest {
  private static final List<String> TOPICS =
      List.of(
          "single",
          "batch",
          "transactional",
          "transactional-batch",
          "own-handler",
          "indexed",
          "async-acks",
          "rethrowing",
          "worker",
          "transactional-worker",
          "transactional-retry");

  @EnableKafka
  static class Containers {
    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory(
        KafkaServer broker) {
      ConcurrentKafkaListenerContainerFactory<String, String> factory =
          new ConcurrentKafkaListenerContainerFactory<>();
      factory.setConsumerFactory(
          new DefaultKafkaConsumerFactory<>(
              Map.of("bootstrap.servers", broker.getAddress(), "auto.offset.reset", "earliest"),
              new StringDeserializer(),
              new StringDeserializer()));
      return factory;
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> ownHandler(KafkaServer broker) {
      var factory = kafkaListenerContainerFactory(broker);
      DefaultErrorHandler handler = new DefaultErrorHandler(new FixedBackOff(0, 1));
      handler.setSeekAfterError(false);
      factory.setCommonErrorHandler(handler);
      return factory;
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> asyncAcks(KafkaServer broker) {
      var factory = kafkaListenerContainerFactory(broker);
      factory.getContainerProperties().setAckMode(ContainerProperties.AckMode.MANUAL);
      factory.getContainerProperties().setAsyncAcks(true);
      return factory;
    }

    @Bean
    DefaultKafkaProducerFactory<String, String> transactionalProducers(KafkaServer broker) {
      DefaultKafkaProducerFactory<String, String> producers = createProducers(broker);
      producers.setTransactionIdPrefix("shop-");
      return producers;
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> transactional(
        KafkaServer broker, DefaultKafkaProducerFactory<String, String> producers) {
      var factory = kafkaListenerContainerFactory(broker);
      factory
          .getContainerProperties()
          .setKafkaAwareTransactionManager(new KafkaTransactionManager<>(producers));
      return factory;
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> retryingInTransaction(
        KafkaServer broker, DefaultKafkaProducerFactory<String, String> producers) {
      var factory = transactional(broker, producers);
      factory.setCommonErrorHandler(new DefaultErrorHandler());
      return factory;
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> rethrowing(
        KafkaServer broker, DefaultKafkaProducerFactory<String, String> producers) {
      var factory = transactional(broker, producers);
      factory.setCommonErrorHandler(
          new CommonErrorHandler() {
            @Override
            public void handleBatch(
                Exception failure,
                ConsumerRecords<?, ?> records,
                Consumer<?, ?> consumer,
                MessageListenerContainer container,
                Runnable listener) {
              throw new IllegalStateException(failure);
            }
          });
      return factory;
    }
  }

  /** Each message is its topic, a space and an id. */
  static class Payments {
    private final List<String> attempts = new CopyOnWriteArrayList<>();

    @KafkaListener(topics = "single", groupId = "single")
    @KafkaListener(topics = "own-handler", groupId = "own-handler", containerFactory = "ownHandler")
    @KafkaListener(
        topics = "transactional",
        groupId = "transactional",
        containerFactory = "transactional")
    @RepeatExecuteLimit(
        name = "paid",
        keys = "#message",
        durationTime = 600,
        onDuplicate = OnDuplicate.SKIP)
    void paid(String message) {
      attempts.add(message);
      if (message.endsWith("flaky") && Collections.frequency(attempts, message) == 1) {
        throw new IllegalStateException("try again");
      }
    }

    List<String> getAttempts(String topic) {
      return attempts.stream()
          .map(message -> message.split(" ", 2))
          .filter(parts -> parts[0].equals(topic))
          .map(parts -> parts[1])
          .toList();
    }
  }

  static class Batches {
    private final Payments payments;

    Batches(Payments payments) {
      this.payments = payments;
    }

    @KafkaListener(topics = "batch", groupId = "batch", batch = "true")
    @KafkaListener(
        topics = "transactional-batch",
        groupId = "transactional-batch",
        batch = "true",
        containerFactory = "transactional")
    @KafkaListener(
        topics = "transactional-retry",
        groupId = "transactional-retry",
        batch = "true",
        containerFactory = "retryingInTransaction")
    void paid(List<String> messages) {
      messages.forEach(payments::paid);
    }

    @KafkaListener(
        topics = "async-acks",
        groupId = "async-acks",
        batch = "true",
        containerFactory = "asyncAcks")
    void acknowledged(List<String> messages, Acknowledgment batch) {
      messages.forEach(this::callOnWorker);
      batch.acknowledge();
    }

    /** A worker thread does not wait at the guard, so its rejections reach the container. */
    @KafkaListener(topics = "worker", groupId = "worker")
    @KafkaListener(
        topics = "transactional-worker",
        groupId = "transactional-worker",
        containerFactory = "transactional")
    void callOnWorker(String message) {
      Thread.Builder worker = Thread.ofVirtual().name(Thread.currentThread().getName());
      CompletableFuture.runAsync(() -> payments.paid(message), worker::start).join();
    }

    @KafkaListener(topics = "indexed", groupId = "indexed", batch = "true")
    @KafkaListener(
        topics = "rethrowing",
        groupId = "rethrowing",
        batch = "true",
        containerFactory = "rethrowing")
    void indexed(List<String> messages) {
      for (int i = 0; i < messages.size(); i++) {
        try {
          callOnWorker(messages.get(i));
        } catch (RuntimeException failure) {
          throw new BatchListenerFailedException("not handled", failure, i);
        }
      }
    }
  }

  private static DefaultKafkaProducerFactory<String, String> createProducers(KafkaServer broker) {
    return new DefaultKafkaProducerFactory<>(
        Map.of("bootstrap.servers", broker.getAddress()),
        new StringSerializer(),
        new StringSerializer());
  }

  @EnableKafka
  static class StoppedContainer {
    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory() {
      var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
      factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(Map.of()));
      return factory;
    }

    @KafkaListener(id = "stopped", topics = "stopped", autoStartup = "false")
    void consumeRecord(String message) {}
  }

  static class GuardedService {
    @RepeatExecuteLimit(keys = "#id")
    void placeOrder(String id) {}
  }

  private static CommonErrorHandler getErrorHandler(ApplicationContext context) {
    return ((AbstractMessageListenerContainer<?, ?>)
            context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("stopped"))
        .getCommonErrorHandler();
  }

  @Test
  void container_noGuardedBean_keepsDefaultErrorHandler() {
    TestApplications.createInMemory(StoppedContainer.class)
        .run(context -> assertThat(getErrorHandler(context)).isNull());
  }

  @Test
  void container_applicationRestarted_keepsSameErrorHandler() {
    TestApplications.createInMemory(StoppedContainer.class, GuardedService.class)
        .run(context -> {
          CommonErrorHandler handler = getErrorHandler(context);
          Lifecycle lifecycle = context.getBean("repeatLimitListenerLifecycle", Lifecycle.class);
          lifecycle.stop();
          lifecycle.start();
          assertThat(getErrorHandler(context)).isNotNull().isSameAs(handler);
        });
  }

  @Test
  @Tag("slow")
  void listener_duplicateFailedOrLocked_skipsOrRedelivers() {
    // Each container has a thread of its own.
    Map<String, Integer> rejectionCounts = new ConcurrentHashMap<>();
    TestApplications.createInMemory(Containers.class, Payments.class, Batches.class)
        .withBean(
            IdempotencyListener.class,
            () ->
                (name, event) -> {
                  if (event == IdempotencyListener.Event.IN_PROGRESS) {
                    rejectionCounts.merge(Thread.currentThread().getName(), 1, Integer::sum);
                  }
                })
        .withBean(KafkaServer.class, KafkaServer::start)
        .run(context -> {
          Operation<Object> paid = context.getBean(Idempotency.class).operation("paid").build();
          List<Call<Object>> runningCalls =
              TOPICS.stream().map(topic -> paid.begin(Key.of(topic + " running"))).toList();
          var producers = createProducers(context.getBean(KafkaServer.class));
          for (String topic : TOPICS) {
            Stream.of("a", "a", "flaky", "running", "also flaky", "flaky", "last")
                .forEach(id -> new KafkaTemplate<>(producers).send(topic, topic + " " + id).join());
          }
          producers.destroy();
          waitUntil(
              "each claim is repeated more often than Spring would try",
              () ->
                  rejectionCounts.values().stream().filter(count -> count > 10).count()
                      == TOPICS.size());
          runningCalls.forEach(Call::failed);
          Payments payments = context.getBean(Payments.class);
          for (String topic : TOPICS) {
            waitUntil(
                "the last message arrives on " + topic,
                () -> payments.getAttempts(topic).contains("last"));
            assertThat(payments.getAttempts(topic))
                .containsExactly(
                    "a", "flaky", "flaky", "running", "also flaky", "also flaky", "last");
          }
        });
  }
}
