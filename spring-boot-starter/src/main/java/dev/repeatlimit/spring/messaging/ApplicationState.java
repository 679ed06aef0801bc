package dev.repeatlimit.spring.messaging;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;

/** What a waiting listener needs from its application: the beans, and whether it is closing. */
final class ApplicationState implements ApplicationListener<ApplicationEvent> {
  private final ConfigurableListableBeanFactory beanFactory;

  /** Includes those of child contexts, such as a binder's, whose events reach the parent. */
  private final Set<ConfigurableListableBeanFactory> beanFactories = ConcurrentHashMap.newKeySet();

  private volatile boolean closing;

  ApplicationState(ConfigurableListableBeanFactory beanFactory) {
    this.beanFactory = beanFactory;
    beanFactories.add(beanFactory);
  }

  @Override
  public void onApplicationEvent(ApplicationEvent event) {
    if (event instanceof ContextRefreshedEvent
        && event.getSource() instanceof ConfigurableApplicationContext context) {
      beanFactories.add(context.getBeanFactory());
    } else if (event instanceof ContextClosedEvent
        && event.getSource() instanceof ConfigurableApplicationContext context) {
      if (context.getBeanFactory().equals(beanFactory)) {
        closing = true;
      } else {
        beanFactories.remove(context.getBeanFactory());
      }
    }
  }

  /** Returns the existing singletons of {@code type}. */
  <T> Stream<T> findBeans(Class<T> type) {
    return beanFactories.stream()
        .flatMap(factory ->
            Arrays.stream(factory.getBeanNamesForType(type, false, false))
                .map(factory::getSingleton))
        .filter(type::isInstance)
        .map(type::cast);
  }

  /**
   * Returns the beans of {@code type} whose name ends in {@code suffix}, and creates missing ones.
   */
  <T> Stream<T> getBeansByNameSuffix(Class<T> type, String suffix) {
    return beanFactories.stream()
        .flatMap(factory ->
            Arrays.stream(factory.getBeanNamesForType(type, false, false))
                .filter(name -> name.endsWith(suffix))
                .map(name -> factory.getBean(name, type)));
  }

  /**
   * Returns the stop condition for a thread of one of {@code candidates}, or of an unknown
   * container. A closing application is not enough while a candidate runs, because that one would
   * consume the message again and use up its deliveries.
   */
  BooleanSupplier watchAnyState(Stream<BooleanSupplier> candidates) {
    List<BooleanSupplier> running = candidates.filter(BooleanSupplier::getAsBoolean).toList();
    return () ->
        running.isEmpty() ? closing : !running.stream().allMatch(BooleanSupplier::getAsBoolean);
  }

  /** As {@link #watchAnyState}, with the running state of each container. */
  BooleanSupplier watchAny(Stream<? extends Lifecycle> containers) {
    return watchAnyState(containers.map(container -> container::isRunning));
  }
}
