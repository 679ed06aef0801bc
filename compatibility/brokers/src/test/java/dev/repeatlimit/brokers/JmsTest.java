package dev.repeatlimit.brokers;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.testing.Executables;
import jakarta.jms.JMSContext;
import java.util.List;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.springframework.jms.annotation.JmsListener;

class JmsTest extends BrokerContract {
  private final String url = "tcp://127.0.0.1:" + Executables.findFreePort();
  private final EmbeddedActiveMQ server = new EmbeddedActiveMQ();
  private ActiveMQConnectionFactory connections;

  static class Listeners {
    private final Ledger ledger;
    private final OrderService orders;

    Listeners(Ledger ledger, OrderService orders) {
      this.ledger = ledger;
      this.orders = orders;
    }

    @JmsListener(destination = "${prefix}listener")
    @RepeatExecuteLimit(name = "listener", keys = "#message", durationTime = 600)
    void consumeGuarded(String message, jakarta.jms.Message original) {
      ledger.process(message);
    }

    @JmsListener(destination = "${prefix}service")
    void callService(String message) {
      ledger.deliveries.add(message);
      orders.placeOrder(message);
    }

    @JmsListener(destination = "${prefix}plain")
    void consumePlain(String message) {
      ledger.process(message);
    }

    @JmsListener(destination = "dead")
    void consumeDeadLetter(String message) {
      ledger.deadLetters.add(message);
    }
  }

  @Override
  void startBroker() throws Exception {
    ConfigurationImpl configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(Executables.createTempDirectory().toFile());
    configuration
        .setPersistenceEnabled(false)
        .setSecurityEnabled(false)
        .setMaxDiskUsage(-1)
        .addAcceptorConfiguration("tcp", url)
        .addQueueConfiguration(QueueConfiguration.of("dead").setRoutingType(RoutingType.ANYCAST))
        .addAddressSetting(
            "#", new AddressSettings().setDeadLetterAddress(SimpleString.of("dead")));
    server.setConfiguration(configuration).start();
    connections = new ActiveMQConnectionFactory(url);
  }

  @Override
  void stopBroker() throws Exception {
    connections.close();
    server.stop();
  }

  @Override
  List<String> getBrokerProperties() {
    return List.of("spring.artemis.broker-url=" + url);
  }

  @Override
  Class<?> getListenerConfiguration() {
    return Listeners.class;
  }

  @Override
  void send(String destination, String message) {
    try (JMSContext context = connections.createContext()) {
      context.createProducer().send(context.createQueue(destination), message);
    }
  }

  /** JMS has no means to reject a message, so it gets Artemis's {@code max-delivery-attempts}. */
  @Override
  int getRejectedAttemptCount() {
    return 10;
  }

  @Test
  void startUp_sessionAcknowledgesOnReceipt_failsWithFix() {
    assertStartUpFails(
        Listeners.class, "session.transacted=true", "spring.jms.listener.session.transacted=false");
  }
}
