package dev.repeatlimit.spring.actuate;

import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener;
import dev.repeatlimit.runtime.micrometer.MicrometerListener;
import dev.repeatlimit.spring.bean.GuardingPostProcessor;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/**
 * Metrics, health and the endpoint, each if its library is present. Boot 4 moved the health types.
 */
public final class ActuatorConfiguration {
  private ActuatorConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  public static class MeterConfiguration {
    @Bean
    IdempotencyListener repeatLimitMeters(ObjectProvider<MeterRegistry> registry) {
      Supplier<Optional<MicrometerListener>> meters =
          SingletonSupplier.of(
              () -> Optional.ofNullable(registry.getIfUnique()).map(MicrometerListener::create));
      return (operation, event) ->
          meters.get().ifPresent(listener -> listener.onEvent(operation, event));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.actuate.endpoint.annotation.Endpoint.class)
  public static class EndpointConfiguration {
    @Bean
    GuardsEndpoint repeatLimitEndpoint(GuardingPostProcessor guards) {
      return new GuardsEndpoint(guards);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.actuate.health.AbstractHealthIndicator.class)
  @ConditionalOnProperty(name = "management.health.repeatlimit.enabled", matchIfMissing = true)
  public static class HealthOnBoot3 {
    @Bean
    org.springframework.boot.actuate.health.HealthIndicator repeatlimitHealthIndicator(
        Idempotency idempotency) {
      return new org.springframework.boot.actuate.health.AbstractHealthIndicator() {
        @Override
        protected void doHealthCheck(
            org.springframework.boot.actuate.health.Health.Builder health) {
          idempotency.checkStore();
          health.up();
        }
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.health.contributor.AbstractHealthIndicator.class)
  @ConditionalOnProperty(name = "management.health.repeatlimit.enabled", matchIfMissing = true)
  public static class HealthOnBoot4 {
    @Bean
    org.springframework.boot.health.contributor.HealthIndicator repeatlimitHealthIndicator(
        Idempotency idempotency) {
      return new org.springframework.boot.health.contributor.AbstractHealthIndicator() {
        @Override
        protected void doHealthCheck(
            org.springframework.boot.health.contributor.Health.Builder health) {
          idempotency.checkStore();
          health.up();
        }
      };
    }
  }
}
