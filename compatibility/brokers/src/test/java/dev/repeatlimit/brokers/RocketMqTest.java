package dev.repeatlimit.brokers;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.Executables;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.spring.annotation.ConsumeMode;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Import;

/** The listeners allow one redelivery after 1 s, because the default 16 take almost 5 hours. */
class RocketMqTest extends BrokerContract {
  static {
    // A new consumer may otherwise get its queue only after the default 20 s.
    System.setProperty("rocketmq.client.rebalance.waitInterval", "1000");
  }

  private final int port = Executables.findFreePort();
  private final DefaultMQProducer producer = new DefaultMQProducer("test");
  private final DefaultMQPushConsumer deadLetterConsumer = new DefaultMQPushConsumer("dead");
  private ChildProcess server;

  @Import({GuardedListener.class, ServiceCaller.class, PlainListener.class})
  static class Listeners {}

  @RocketMQMessageListener(
      topic = "${prefix}listener",
      consumerGroup = "${prefix}listener",
      maxReconsumeTimes = 1,
      delayLevelWhenNextConsume = 1)
  static class GuardedListener implements RocketMQListener<String> {
    private final Ledger ledger;

    GuardedListener(Ledger ledger) {
      this.ledger = ledger;
    }

    @Override
    @RepeatExecuteLimit(name = "listener", keys = "#message", durationTime = 600)
    public void onMessage(String message) {
      ledger.process(message);
    }
  }

  @RocketMQMessageListener(
      topic = "${prefix}service",
      consumerGroup = "${prefix}service",
      maxReconsumeTimes = 1,
      delayLevelWhenNextConsume = 1)
  static class ServiceCaller implements RocketMQListener<String> {
    private final Ledger ledger;
    private final OrderService orders;

    ServiceCaller(Ledger ledger, OrderService orders) {
      this.ledger = ledger;
      this.orders = orders;
    }

    @Override
    public void onMessage(String message) {
      ledger.deliveries.add(message);
      orders.placeOrder(message);
    }
  }

  @RocketMQMessageListener(
      topic = "${prefix}plain",
      consumerGroup = "${prefix}plain",
      maxReconsumeTimes = 1,
      delayLevelWhenNextConsume = 1)
  static class PlainListener implements RocketMQListener<String> {
    private final Ledger ledger;

    PlainListener(Ledger ledger) {
      this.ledger = ledger;
    }

    @Override
    public void onMessage(String message) {
      ledger.process(message);
    }
  }

  @RocketMQMessageListener(
      topic = "orderly",
      consumerGroup = "orderly",
      consumeMode = ConsumeMode.ORDERLY)
  static class OrderlyListener implements RocketMQListener<String> {
    @Override
    @RepeatExecuteLimit(keys = "#message", durationTime = 600)
    public void onMessage(String message) {}
  }

  @Override
  void startBroker() throws Exception {
    List<String> names =
        PREFIXES.stream().flatMap(prefix -> DESTINATIONS.stream().map(prefix::concat)).toList();
    // A client finds a topic that is created later only at its next route refresh, after 30 s.
    server =
        RocketMqServer.start(
            port,
            names.stream()
                .flatMap(name -> Stream.of(name, "%RETRY%" + name, "%DLQ%" + name))
                .toList());
    producer.setNamesrvAddr("127.0.0.1:" + port);
    producer.setSendMsgTimeout(30_000);
    producer.start();
    deadLetterConsumer.setNamesrvAddr("127.0.0.1:" + port);
    deadLetterConsumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    for (String name : names) {
      deadLetterConsumer.subscribe("%DLQ%" + name, "*");
    }
    deadLetterConsumer.registerMessageListener(
        (MessageListenerConcurrently)
            (messages, _) -> {
              messages.forEach(message ->
                  ledger.deadLetters.add(new String(message.getBody(), StandardCharsets.UTF_8)));
              return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
            });
    deadLetterConsumer.start();
  }

  @Override
  void stopBroker() {
    producer.shutdown();
    deadLetterConsumer.shutdown();
    server.close();
  }

  @Override
  List<String> getBrokerProperties() {
    return List.of("rocketmq.name-server=127.0.0.1:" + port);
  }

  @Override
  Class<?> getListenerConfiguration() {
    return Listeners.class;
  }

  @Override
  void send(String destination, String message) throws Exception {
    producer.send(new Message(destination, message.getBytes(StandardCharsets.UTF_8)));
  }

  @Override
  int getRejectedAttemptCount() {
    return 2;
  }

  @Test
  void startUp_orderlyWithoutRedeliveryLimit_failsWithFix() {
    assertStartUpFails(OrderlyListener.class, "Set maxReconsumeTimes");
  }
}
