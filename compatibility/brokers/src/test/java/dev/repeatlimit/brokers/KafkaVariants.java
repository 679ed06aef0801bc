package dev.repeatlimit.brokers;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.ShareKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.DefaultShareConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.ContainerProperties.ShareAckMode;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.ShareAcknowledgment;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.util.backoff.FixedBackOff;

/** Kafka listeners with other than the default container. Each id is also a topic and a group. */
@Configuration(proxyBeanMethods = false)
@Import({
  KafkaVariants.Listeners.class,
  KafkaVariants.RetryableListener.class,
  KafkaVariants.Forwarder.class,
  KafkaVariants.TransactionalListener.class
})
class KafkaVariants {
  static class Listeners {
    private final Ledger ledger;

    Listeners(Ledger ledger) {
      this.ledger = ledger;
    }

    @KafkaListener(id = "handler", topics = "handler", errorHandler = "ignoreFailure")
    @KafkaListener(id = "share", topics = "share", containerFactory = "createShareFactory")
    @KafkaListener(
        id = "evicted",
        topics = "evicted",
        autoStartup = "false",
        properties = {"max.poll.interval.ms=1000", "heartbeat.interval.ms=200"})
    @RepeatExecuteLimit(name = "variant", keys = "#message", durationTime = 600)
    void consumeRecord(String message) {
      ledger.process(message);
    }

    @KafkaListener(
        id = "share-manual",
        topics = "share-manual",
        containerFactory = "createManualShareFactory")
    @RepeatExecuteLimit(name = "variant", keys = "#record.value", durationTime = 600)
    void acknowledgeShared(
        ConsumerRecord<String, String> record, ShareAcknowledgment acknowledgment) {
      ledger.process(record.value());
      acknowledgment.acknowledge();
    }

    @KafkaListener(
        id = "manual",
        topics = "manual",
        autoStartup = "false",
        containerFactory = "createManualFactory")
    @RepeatExecuteLimit(name = "variant", keys = "#message", durationTime = 600)
    void acknowledgeRecord(String message, Acknowledgment acknowledgment) {
      try {
        ledger.process(message);
        acknowledgment.acknowledge();
      } catch (IllegalArgumentException _) {
        acknowledgment.nack(Duration.ZERO);
      }
    }

    @KafkaListener(
        id = "batch",
        topics = "batch",
        batch = "true",
        autoStartup = "false",
        containerFactory = "createManualFactory")
    @RepeatExecuteLimit(
        name = "variant",
        forEach = "#messages",
        keys = "#element",
        durationTime = 600,
        onDuplicate = OnDuplicate.SKIP)
    void acknowledgeBatch(List<String> messages, Acknowledgment acknowledgment) {
      for (int i = 0; i < messages.size(); i++) {
        try {
          ledger.process(messages.get(i));
        } catch (IllegalArgumentException _) {
          acknowledgment.nack(i, Duration.ZERO);
          return;
        }
      }
      acknowledgment.acknowledge();
    }

    @KafkaListener(id = "indexed", topics = "indexed", batch = "true", autoStartup = "false")
    @KafkaListener(id = "rejected", topics = "rejected", batch = "true", autoStartup = "false")
    @RepeatExecuteLimit(
        name = "variant",
        forEach = "#messages",
        keys = "#element",
        durationTime = 600,
        onDuplicate = OnDuplicate.SKIP)
    void reportFailedIndex(List<String> messages) {
      for (int i = 0; i < messages.size(); i++) {
        try {
          ledger.process(messages.get(i));
        } catch (IllegalArgumentException failure) {
          throw new BatchListenerFailedException("not processed", failure, i);
        }
      }
    }
  }

  static class RetryableListener {
    private final Ledger ledger;

    RetryableListener(Ledger ledger) {
      this.ledger = ledger;
    }

    @RetryableTopic(kafkaTemplate = "kafkaTemplate")
    @KafkaListener(id = "retryable", topics = "retryable")
    @RepeatExecuteLimit(name = "variant", keys = "#message", durationTime = 600)
    public void consumeRecord(String message) {
      ledger.process(message);
    }

    @DltHandler
    public void consumeDeadLetter(String message) {
      ledger.deadLetters.add(message);
    }
  }

  static class Forwarder {
    private final Ledger ledger;

    Forwarder(Ledger ledger) {
      this.ledger = ledger;
    }

    @RepeatExecuteLimit(
        name = "forward",
        keys = "#message",
        durationTime = 600,
        onDuplicate = OnDuplicate.SKIP)
    void forwardMessage(String message, KafkaTemplate<Object, Object> template) {
      ledger.process(message);
      template.send("output", message);
    }
  }

  static class TransactionalListener {
    private final Ledger ledger;
    private final Forwarder forwarder;
    private final KafkaTemplate<Object, Object> template;

    TransactionalListener(Ledger ledger, Forwarder forwarder, TransactionalProducers producers) {
      this.ledger = ledger;
      this.forwarder = forwarder;
      this.template = new KafkaTemplate<>(producers.factory());
    }

    @KafkaListener(
        id = "transactional",
        topics = "transactional",
        batch = "true",
        autoStartup = "false",
        containerFactory = "createTransactionalFactory")
    void forwardBatch(List<String> messages) {
      messages.forEach(message -> forwarder.forwardMessage(message, template));
    }

    @KafkaListener(id = "output", topics = "output", properties = "isolation.level=read_committed")
    void consumeOutput(String message) {
      ledger.deliveries.add(message);
    }
  }

  /** Hides the factory from Boot, whose own template must not become transactional. */
  record TransactionalProducers(DefaultKafkaProducerFactory<Object, Object> factory)
      implements AutoCloseable {
    @Override
    public void close() {
      factory.destroy();
    }
  }

  @Bean
  TransactionalProducers createTransactionalProducers(ProducerFactory<Object, Object> defaults) {
    var factory =
        new DefaultKafkaProducerFactory<Object, Object>(defaults.getConfigurationProperties());
    factory.setTransactionIdPrefix("shop-");
    return new TransactionalProducers(factory);
  }

  @Bean
  ConcurrentKafkaListenerContainerFactory<Object, Object> createTransactionalFactory(
      ConsumerFactory<Object, Object> consumers, TransactionalProducers producers) {
    var factory = new ConcurrentKafkaListenerContainerFactory<Object, Object>();
    factory.setConsumerFactory(consumers);
    factory
        .getContainerProperties()
        .setKafkaAwareTransactionManager(new KafkaTransactionManager<>(producers.factory()));
    return factory;
  }

  @Bean
  ConcurrentKafkaListenerContainerFactory<Object, Object> createManualFactory(
      ConsumerFactory<Object, Object> consumers) {
    var factory = new ConcurrentKafkaListenerContainerFactory<Object, Object>();
    factory.setConsumerFactory(consumers);
    factory.getContainerProperties().setAckMode(AckMode.MANUAL);
    factory.getContainerProperties().setPollTimeout(200); // The pause after a nack lasts one poll.
    return factory;
  }

  @Bean
  ShareKafkaListenerContainerFactory<String, String> createShareFactory(
      @Value("${spring.kafka.bootstrap-servers}") String servers) {
    return new ShareKafkaListenerContainerFactory<>(
        new DefaultShareConsumerFactory<>(
            Map.of(
                "bootstrap.servers",
                servers,
                "key.deserializer",
                StringDeserializer.class,
                "value.deserializer",
                StringDeserializer.class)));
  }

  @Bean
  ShareKafkaListenerContainerFactory<String, String> createManualShareFactory(
      @Value("${spring.kafka.bootstrap-servers}") String servers) {
    var factory = createShareFactory(servers);
    factory.getContainerProperties().setShareAckMode(ShareAckMode.MANUAL);
    return factory;
  }

  @Bean
  DefaultErrorHandler createErrorHandler(Ledger ledger) {
    return new DefaultErrorHandler(
        (record, _) -> ledger.deadLetters.add((String) record.value()), new FixedBackOff(0, 1));
  }

  @Bean
  KafkaListenerErrorHandler ignoreFailure(Ledger ledger) {
    return (_, failure) -> {
      ledger.handledErrors.add(failure.toString());
      return null;
    };
  }
}
