package dev.repeatlimit.spring.bean;

import dev.repeatlimit.runtime.Idempotency;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.redisson.api.RedissonClient;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Orders bean destruction: executors first, because they may still start guarded calls; then {@link
 * Idempotency}, which waits for running calls; then the connection pools and Redis clients.
 */
public final class ShutdownOrder implements ApplicationListener<ContextClosedEvent> {
  private final ConfigurableListableBeanFactory beanFactory;

  public ShutdownOrder(ConfigurableListableBeanFactory beanFactory) {
    this.beanFactory = beanFactory;
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    List<String> instanceNames = findSingletonNames(Idempotency.class::isInstance);
    for (String instanceName : instanceNames) {
      findSingletonNames(Executor.class::isInstance)
          .forEach(name -> beanFactory.registerDependentBean(instanceName, name));
      findSingletonNames(bean -> bean instanceof DataSource || bean instanceof RedissonClient)
          .forEach(name -> beanFactory.registerDependentBean(name, instanceName));
    }
  }

  private List<String> findSingletonNames(Predicate<Object> filter) {
    return Arrays.stream(beanFactory.getSingletonNames())
        .filter(name -> filter.test(beanFactory.getSingleton(name)))
        .toList();
  }
}
