package dev.repeatlimit.brokers;

import static dev.repeatlimit.testing.Polling.waitUntil;

import dev.repeatlimit.testing.KafkaServer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** One Kafka broker. Each topic has one partition, and a group of the same name. */
abstract class KafkaContract extends BrokerContract {
  Admin admin;
  private KafkaServer broker;
  private KafkaProducer<String, String> producer;

  @Override
  void startBroker() throws Exception {
    broker = KafkaServer.start();
    Map<String, Object> properties = Map.of("bootstrap.servers", broker.getAddress());
    admin = Admin.create(properties);
    producer = new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
    createTopics(
        PREFIXES.stream().flatMap(prefix -> DESTINATIONS.stream().map(prefix::concat)).toList());
  }

  void createTopics(List<String> names) throws Exception {
    admin
        .createTopics(names.stream().map(name -> new NewTopic(name, 1, (short) 1)).toList())
        .all()
        .get();
  }

  @Override
  void stopBroker() {
    producer.close();
    admin.close();
    broker.close();
  }

  /** A static member replaces a killed one at once, and not after the session timeout. */
  @Override
  List<String> getBrokerProperties() {
    return List.of(
        "spring.kafka.bootstrap-servers=" + broker.getAddress(),
        "spring.kafka.consumer.auto-offset-reset=earliest",
        "spring.kafka.consumer.fetch-max-wait=50ms",
        "spring.kafka.consumer.properties.group.instance.id=member");
  }

  @Override
  void send(String destination, String message) throws Exception {
    producer.send(new ProducerRecord<>(destination, message)).get();
  }

  void awaitCommittedOffset(String topic, long offset) {
    waitUntil(
        "offset " + offset + " of " + topic + " is committed",
        () ->
            admin
                    .listConsumerGroupOffsets(topic)
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .get(new TopicPartition(topic, 0))
                    .offset()
                == offset);
  }
}
