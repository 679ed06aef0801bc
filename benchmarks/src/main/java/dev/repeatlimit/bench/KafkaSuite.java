package dev.repeatlimit.bench;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.spring.RepeatLimitAutoConfiguration;
import dev.repeatlimit.testing.FaultProxy;
import dev.repeatlimit.testing.KafkaServer;
import dev.repeatlimit.testing.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** Measures one Kafka consumer thread end to end, with 1 ms of delay before each Redis reply. */
final class KafkaSuite {
  static final String SCENARIO = "messages/s through Kafka, 1 ms of delay";
  static final String BATCH_LISTENER = "batch listener with forEach";
  static final String ASPECT_LISTENER = "listener with the classic aspect";

  private static final String TOPIC = "orders";
  private static final int BATCH_MESSAGE_COUNT = 600_000;
  private static final int ASPECT_MESSAGE_COUNT = 1000;

  private KafkaSuite() {}

  @EnableKafka
  static class BatchListener {
    private final Runnable counter;

    BatchListener(Runnable counter) {
      this.counter = counter;
    }

    @KafkaListener(topics = TOPIC, groupId = "batch", batch = "true")
    @RepeatExecuteLimit(
        name = "consume",
        forEach = "#orderIds",
        keys = "#element",
        durationTime = 3600)
    void consume(List<Long> orderIds) {
      orderIds.forEach(_ -> counter.run());
    }
  }

  @EnableKafka
  static class AspectListener {
    private final Runnable counter;
    private final Consumer<Purchase> guard;

    AspectListener(Runnable counter, RedissonClient client) {
      this.counter = counter;
      this.guard = GuardImplementation.CLASSIC.createGuardedMethod(client);
    }

    @KafkaListener(topics = TOPIC, groupId = "aspect", properties = "max.poll.records=50")
    void consume(Long orderId) {
      guard.accept(new Purchase(orderId, 0, counter));
    }
  }

  static void measure(Measurements measurements) throws IOException, InterruptedException {
    try (KafkaServer kafka = KafkaServer.start();
        RedisServer redis = RedisServer.start();
        FaultProxy proxy = new FaultProxy(redis.getPort())) {
      try (KafkaProducer<Long, Long> producer =
          new KafkaProducer<>(
              Map.of("bootstrap.servers", kafka.getAddress()),
              new LongSerializer(),
              new LongSerializer())) {
        for (long orderId = 0; orderId < BATCH_MESSAGE_COUNT; orderId++) {
          var _ = producer.send(new ProducerRecord<>(TOPIC, orderId));
        }
      }
      proxy.delayReplies(1);
      measurements.add(
          SCENARIO,
          BATCH_LISTENER,
          measureMessageRate(kafka, proxy, BatchListener.class, BATCH_MESSAGE_COUNT));
      measurements.add(
          SCENARIO,
          ASPECT_LISTENER,
          measureMessageRate(kafka, proxy, AspectListener.class, ASPECT_MESSAGE_COUNT));
    }
  }

  /** The first half of the messages warms up the consumer, and the second half is timed. */
  private static double measureMessageRate(
      KafkaServer kafka, FaultProxy redis, Class<?> listener, int messageCount)
      throws InterruptedException {
    CountDownLatch firstHalf = new CountDownLatch(messageCount / 2);
    CountDownLatch bothHalves = new CountDownLatch(messageCount);
    ConcurrentKafkaListenerContainerFactory<Long, Long> containers =
        new ConcurrentKafkaListenerContainerFactory<>();
    containers.setConsumerFactory(
        new DefaultKafkaConsumerFactory<>(
            Map.of("bootstrap.servers", kafka.getAddress(), "auto.offset.reset", "earliest"),
            new LongDeserializer(),
            new LongDeserializer()));
    try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
      context.registerBean(
          "kafkaListenerContainerFactory",
          ConcurrentKafkaListenerContainerFactory.class,
          () -> containers);
      context.registerBean(
          RedissonClient.class,
          () -> Redisson.create(RedisServer.createConfig(redis.getRedisUrl())),
          bean -> bean.setDestroyMethodName("shutdown"));
      context.registerBean(
          "counter",
          Runnable.class,
          () ->
              () -> {
                firstHalf.countDown();
                bothHalves.countDown();
              });
      context.register(listener, RepeatLimitAutoConfiguration.class);
      context.refresh();
      awaitMessages(firstHalf);
      long startedAt = System.nanoTime();
      awaitMessages(bothHalves);
      return messageCount / 2.0 * 1e9 / (System.nanoTime() - startedAt);
    }
  }

  private static void awaitMessages(CountDownLatch remaining) throws InterruptedException {
    if (!remaining.await(2, TimeUnit.MINUTES)) {
      throw new IllegalStateException(remaining.getCount() + " messages were not consumed");
    }
  }
}
