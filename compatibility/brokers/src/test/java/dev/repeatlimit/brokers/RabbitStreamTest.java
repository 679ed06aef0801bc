package dev.repeatlimit.brokers;

import java.util.List;

class RabbitStreamTest extends RabbitContract {
  @Override
  Class<?> getListenerConfiguration() {
    return StreamFunctions.class;
  }

  @Override
  List<String> getBrokerProperties() {
    List<String> properties =
        StreamFunctions.createProperties(
            "rabbit",
            "bind-queue=false",
            "declare-exchange=false",
            "queue-name-group-only=true",
            "republish-to-dlq=false");
    properties.addAll(super.getBrokerProperties());
    return properties;
  }

  /** The binder's default {@code max-attempts}. */
  @Override
  int getRejectedAttemptCount() {
    return 3;
  }
}
