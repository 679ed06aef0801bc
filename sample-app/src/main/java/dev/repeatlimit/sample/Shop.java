package dev.repeatlimit.sample;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;

/**
 * Runs the demo and exits. {@code --serve} starts the web server instead; {@code --redis URL}
 * selects Redis as the store.
 */
@SpringBootApplication(proxyBeanMethods = false)
public final class Shop {
  private Shop() {}

  public static void main(String[] arguments) {
    ConfigurableApplicationContext shop;
    try {
      shop = start(arguments);
    } catch (RuntimeException failure) {
      System.err.println(NestedExceptionUtils.getMostSpecificCause(failure).getMessage());
      System.exit(2);
      return;
    }
    if (List.of(arguments).contains("--serve")) {
      System.out.println(
          "The shop is at http://127.0.0.1:"
              + shop.getEnvironment().getProperty("local.server.port"));
    } else {
      try (shop) {
        shop.getBean(Demo.class).run(System.out);
      }
    }
  }

  static ConfigurableApplicationContext start(String... arguments) {
    List<String> springArguments = new ArrayList<>();
    for (Iterator<String> iterator = List.of(arguments).iterator(); iterator.hasNext(); ) {
      String argument = iterator.next();
      if (argument.equals("--redis") && iterator.hasNext()) {
        springArguments.addAll(
            List.of("--repeatlimit.store=redis", "--spring.data.redis.url=" + iterator.next()));
      } else if (argument.startsWith("--redis=")) {
        springArguments.addAll(
            List.of(
                "--repeatlimit.store=redis",
                argument.replaceFirst("redis", "spring.data.redis.url")));
      } else if (argument.matches("--[a-z-]+\\..*=.*")) {
        springArguments.add(argument);
      } else if (!argument.equals("--serve")) {
        throw new IllegalArgumentException(
            "Cannot use "
                + argument
                + ". The options are --serve, --redis URL and --any.spring.property=value");
      }
    }
    return new SpringApplicationBuilder(Shop.class)
        .web(
            List.of(arguments).contains("--serve")
                ? WebApplicationType.SERVLET
                : WebApplicationType.NONE)
        .run(springArguments.toArray(String[]::new));
  }
}
