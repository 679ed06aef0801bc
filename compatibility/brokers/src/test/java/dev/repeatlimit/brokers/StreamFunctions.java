package dev.repeatlimit.brokers;

import dev.repeatlimit.RepeatExecuteLimit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;

/** The listeners of {@link BrokerContract} as Spring Cloud Stream functions. */
class StreamFunctions {
  static class GuardedConsumer implements Consumer<String> {
    private final Ledger ledger;

    GuardedConsumer(Ledger ledger) {
      this.ledger = ledger;
    }

    @Override
    @RepeatExecuteLimit(name = "listener", keys = "#message", durationTime = 600)
    public void accept(String message) {
      ledger.process(message);
    }
  }

  /** Returns the bindings, each with the {@code consumerProperties} of {@code binder}. */
  static List<String> createProperties(String binder, String... consumerProperties) {
    List<String> properties =
        new ArrayList<>(
            List.of(
                "spring.cloud.function.definition=listener;service;plain",
                "spring.cloud.stream.default-binder=" + binder));
    for (String name : BrokerContract.DESTINATIONS) {
      String binding = "bindings." + name + "-in-0.";
      properties.add("spring.cloud.stream." + binding + "destination=${prefix}" + name);
      properties.add("spring.cloud.stream." + binding + "group=${prefix}" + name);
      properties.add("spring.cloud.stream." + binding + "content-type=text/plain");
      properties.add("spring.cloud.stream." + binding + "consumer.back-off-initial-interval=10");
      for (String property : consumerProperties) {
        properties.add("spring.cloud.stream." + binder + "." + binding + "consumer." + property);
      }
    }
    return properties;
  }

  @Bean("listener")
  GuardedConsumer createGuardedConsumer(Ledger ledger) {
    return new GuardedConsumer(ledger);
  }

  @Bean("service")
  Consumer<String> createServiceCaller(Ledger ledger, OrderService orders) {
    return message -> {
      ledger.deliveries.add(message);
      orders.placeOrder(message);
    };
  }

  @Bean("plain")
  Consumer<String> createPlainConsumer(Ledger ledger) {
    return ledger::process;
  }
}
