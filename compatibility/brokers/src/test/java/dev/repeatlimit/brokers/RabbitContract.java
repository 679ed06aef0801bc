package dev.repeatlimit.brokers;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import dev.repeatlimit.testing.RabbitServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** RabbitMQ with quorum queues that have a dead-letter queue. */
abstract class RabbitContract extends BrokerContract {
  private RabbitServer server;
  private Connection connection;
  private Channel channel;

  @Override
  void startBroker() throws Exception {
    server = RabbitServer.start();
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(server.getPort());
    connection = factory.newConnection();
    channel = connection.createChannel();
    channel.confirmSelect();
    channel.queueDeclare("dead", true, false, false, null);
    channel.basicConsume(
        "dead",
        true,
        (_, delivery) ->
            ledger.deadLetters.add(new String(delivery.getBody(), StandardCharsets.UTF_8)),
        _ -> {});
    for (String prefix : PREFIXES) {
      for (String destination : DESTINATIONS) {
        declareQueue(prefix + destination);
      }
    }
  }

  void declareQueue(String name) throws IOException {
    channel.queueDeclare(
        name,
        true,
        false,
        false,
        Map.of(
            "x-queue-type",
            "quorum",
            "x-dead-letter-exchange",
            "",
            "x-dead-letter-routing-key",
            "dead"));
  }

  @Override
  void stopBroker() {
    connection.abort();
    server.close();
  }

  @Override
  List<String> getBrokerProperties() {
    return List.of("spring.rabbitmq.host=127.0.0.1", "spring.rabbitmq.port=" + server.getPort());
  }

  @Override
  void send(String destination, String message) throws Exception {
    channel.basicPublish(
        "",
        destination,
        MessageProperties.PERSISTENT_TEXT_PLAIN,
        message.getBytes(StandardCharsets.UTF_8));
    channel.waitForConfirmsOrDie();
  }
}
