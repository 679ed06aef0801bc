package dev.repeatlimit.spring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.runtime.AlreadyDoneException;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;

/** Small applications with the starter and nothing else configured. */
final class TestApplications {
  private TestApplications() {}

  static ApplicationContextRunner createRunner(Class<?>... beans) {
    return new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(RepeatLimitAutoConfiguration.class))
        .withPropertyValues("repeatlimit.shutdown-timeout=0s")
        .withUserConfiguration(beans);
  }

  static ApplicationContextRunner createInMemory(Class<?>... beans) {
    return createRunner(beans).withPropertyValues("repeatlimit.store=memory");
  }

  static void assertGuarded(Runnable call) {
    call.run();
    assertThatThrownBy(call::run).isInstanceOf(AlreadyDoneException.class);
  }

  /** A whole Boot application, on a free loopback port. */
  static ConfigurableApplicationContext startServer(
      Class<?> application, String type, String... properties) {
    return new SpringApplicationBuilder(application)
        .properties(
            "spring.main.web-application-type=" + type,
            "server.address=127.0.0.1",
            "server.port=0",
            "server.shutdown=immediate",
            "repeatlimit.store=memory",
            "spring.autoconfigure.exclude=" + UNUSED)
        .properties(properties)
        .run();
  }

  private static final String UNUSED =
      Stream.of(
              "autoconfigure.r2dbc.R2dbcAutoConfiguration",
              "r2dbc.autoconfigure.R2dbcAutoConfiguration",
              "autoconfigure.jdbc.DataSourceAutoConfiguration",
              "jdbc.autoconfigure.DataSourceAutoConfiguration")
          .map(name -> "org.springframework.boot." + name)
          .collect(joining(","));
}
