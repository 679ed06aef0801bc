package dev.repeatlimit.spring;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener;
import dev.repeatlimit.runtime.ResultCodec;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.jackson.JacksonCodec;
import dev.repeatlimit.spring.actuate.ActuatorConfiguration;
import dev.repeatlimit.spring.bean.GuardingPostProcessor;
import dev.repeatlimit.spring.bean.ShutdownOrder;
import dev.repeatlimit.spring.context.LazyCompositeListener;
import dev.repeatlimit.spring.context.ReactiveSpringCallerContext;
import dev.repeatlimit.spring.context.SpringCallerContext;
import dev.repeatlimit.spring.messaging.ListenerLifecycle;
import dev.repeatlimit.spring.store.StoreFactory;
import dev.repeatlimit.spring.support.ClasspathDetector;
import dev.repeatlimit.spring.support.RepeatLimitProperties;
import dev.repeatlimit.spring.transaction.SpringTransactions;
import dev.repeatlimit.spring.web.ProblemDetailAdvice;
import dev.repeatlimit.spring.web.ResponseCodec;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.server.WebFilter;

/**
 * Guards annotated beans. A bean of type {@link Idempotency}, {@link Store}, {@link ResultCodec} or
 * {@link CallerContext} replaces the default; each {@link IdempotencyListener} bean receives every
 * event.
 */
@AutoConfiguration
@EnableConfigurationProperties(RepeatLimitProperties.class)
@Import({
  ActuatorConfiguration.MeterConfiguration.class,
  ActuatorConfiguration.EndpointConfiguration.class,
  ActuatorConfiguration.HealthOnBoot3.class,
  ActuatorConfiguration.HealthOnBoot4.class
})
public final class RepeatLimitAutoConfiguration {
  RepeatLimitAutoConfiguration() {}

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static GuardingPostProcessor repeatLimitPostProcessor(
      ConfigurableListableBeanFactory beanFactory) {
    return new GuardingPostProcessor(beanFactory);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static BeanPostProcessor repeatLimitAdvisorSorter() {
    return GuardingPostProcessor.createAdvisorSorter();
  }

  @Bean
  static ShutdownOrder repeatLimitShutdownOrder(ConfigurableListableBeanFactory beanFactory) {
    return new ShutdownOrder(beanFactory);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class WebFluxConfiguration {
    @Bean
    WebFilter repeatLimitExchangeFilter() {
      return ReactiveSpringCallerContext.createExchangeFilter();
    }
  }

  @Bean
  ListenerLifecycle repeatLimitListenerLifecycle(
      ConfigurableListableBeanFactory beanFactory, GuardingPostProcessor guards) {
    return new ListenerLifecycle(
        beanFactory,
        () ->
            guards.getGuardedBeans().values().stream()
                .map(GuardingPostProcessor.GuardedBean::guardedClass)
                .toList());
  }

  @Bean
  StoreFactory repeatLimitStores(ApplicationContext context) {
    return new StoreFactory(context);
  }

  @Bean
  @ConditionalOnMissingBean({Store.class, Idempotency.class})
  Store repeatLimitStore(StoreFactory stores, RepeatLimitProperties properties) {
    return stores.create(properties);
  }

  @Bean
  @ConditionalOnMissingBean
  CallerContext repeatLimitCallerContext(ApplicationContext context) {
    boolean webFlux =
        context
            .getClass()
            .getSimpleName()
            .contains("ReactiveWeb") /* Its interface moved in Boot 4. */;
    return ClasspathDetector.HAS_REACTOR
        ? ReactiveSpringCallerContext.create(context, webFlux)
        : new SpringCallerContext(context, webFlux);
  }

  @Bean
  @ConditionalOnMissingBean
  Idempotency idempotency(
      Store store,
      CallerContext caller,
      RepeatLimitProperties properties,
      Environment environment,
      ObjectProvider<ResultCodec> codec,
      ObjectProvider<IdempotencyListener> listeners) {
    Idempotency.Builder builder =
        Idempotency.builder(store)
            .lease(properties.lease())
            .storeTimeout(properties.storeTimeout())
            .maxResultBytes(Math.toIntExact(properties.maxResultSize().toBytes()))
            .shutdownTimeout(properties.shutdownTimeout())
            .readFormat1Keys(properties.readFormat1Keys())
            .callerContext(caller)
            .codec(
                new ResponseCodec(
                    SingletonSupplier.of(() -> codec.getIfAvailable(JacksonCodec::create))))
            .listener(new LazyCompositeListener(listeners));
    Stream.of(properties.namespace(), environment.getProperty("spring.application.name"))
        .filter(StringUtils::hasText)
        .findFirst()
        .ifPresent(builder::namespace);
    return builder.build();
  }

  @Bean
  @ConditionalOnWebApplication
  ProblemDetailAdvice repeatLimitProblemResponses() {
    return new ProblemDetailAdvice();
  }

  @Bean
  SmartInitializingSingleton repeatLimitTransactionCheck(
      GuardingPostProcessor guards, RepeatLimitProperties properties) {
    return () -> {
      if (properties.jdbc().sameTransaction()) {
        Assert.state(
            properties.store() == RepeatLimitProperties.StoreType.JDBC,
            "repeatlimit.jdbc.same-transaction needs repeatlimit.store=jdbc");
        guards
            .getGuardedBeans()
            .values()
            .forEach(bean -> SpringTransactions.checkJoinable(bean.guardedClass()));
      }
    };
  }
}
