package dev.repeatlimit.brokers;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** A Boot application with the listeners of one test class. */
@EnableAutoConfiguration
@Import(OrderService.class)
class ConsumerApplication {
  static final String PROCESSING_MARKER = "processing started";

  static ConfigurableApplicationContext start(
      Class<?> listeners, Ledger ledger, List<String> properties) {
    return new SpringApplicationBuilder(ConsumerApplication.class, listeners)
        .initializers(context -> context.getBeanFactory().registerSingleton("ledger", ledger))
        .run(properties.stream().map(property -> "--" + property).toArray(String[]::new));
  }

  /** Never finishes a message. The arguments are the listeners' class name and the properties. */
  public static void main(String[] arguments) throws ClassNotFoundException {
    Ledger blocking =
        new Ledger() {
          @Override
          void process(String message) {
            System.out.println(PROCESSING_MARKER);
            new CompletableFuture<Void>().join();
          }
        };
    start(Class.forName(arguments[0]), blocking, List.of(arguments).subList(1, arguments.length));
  }
}
