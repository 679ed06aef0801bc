package dev.repeatlimit.brokers;

import java.util.List;
import org.springframework.context.annotation.Import;
import org.springframework.kafka.annotation.KafkaListener;

class KafkaStreamTest extends KafkaContract {
  @Import(StreamFunctions.class)
  static class Listeners {
    private final Ledger ledger;

    Listeners(Ledger ledger) {
      this.ledger = ledger;
    }

    @KafkaListener(topics = "dead", groupId = "dead", autoStartup = "#{'${prefix}' == 'main-'}")
    void consumeDeadLetter(String message) {
      ledger.deadLetters.add(message);
    }
  }

  @Override
  void startBroker() throws Exception {
    super.startBroker();
    createTopics(List.of("dead"));
  }

  @Override
  Class<?> getListenerConfiguration() {
    return Listeners.class;
  }

  @Override
  List<String> getBrokerProperties() {
    List<String> properties =
        StreamFunctions.createProperties("kafka", "enable-dlq=true", "dlq-name=dead");
    properties.addAll(super.getBrokerProperties());
    return properties;
  }

  /** The binder's default {@code max-attempts}. */
  @Override
  int getRejectedAttemptCount() {
    return 3;
  }
}
