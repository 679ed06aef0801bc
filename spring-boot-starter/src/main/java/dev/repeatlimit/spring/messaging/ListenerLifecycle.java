package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.spring.support.ClasspathDetector;
import dev.repeatlimit.spring.support.GuardedClass;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;

/** Connects the broker adapters to the start-up, the events and the shutdown of an application. */
public final class ListenerLifecycle
    implements SmartLifecycle, ApplicationListener<ApplicationEvent> {
  private final ConfigurableListableBeanFactory beanFactory;
  private final Supplier<List<GuardedClass>> guardedClasses;
  private final ApplicationState state;
  private volatile boolean running;

  public ListenerLifecycle(
      ConfigurableListableBeanFactory beanFactory, Supplier<List<GuardedClass>> guardedClasses) {
    this.beanFactory = beanFactory;
    this.guardedClasses = guardedClasses;
    this.state = new ApplicationState(beanFactory);
  }

  /**
   * Returns the delivery of the current thread, which is about to wait in {@code adapter}'s
   * container.
   */
  CallerContext.Delivery getDelivery(BrokerAdapter adapter) {
    if (ClasspathDetector.HAS_CLOUD_STREAM) {
      StreamErrorBypass.install(state);
    }
    return adapter.getDelivery(state);
  }

  /** After the containers were created, and before they start. */
  @Override
  public int getPhase() {
    return Integer.MIN_VALUE;
  }

  @Override
  public void start() {
    List<GuardedMethod> methods =
        guardedClasses.get().stream().flatMap(GuardedMethod::listAll).toList();
    if (!methods.isEmpty()) {
      Brokers.ADAPTERS.forEach(adapter -> adapter.prepareContainers(beanFactory, methods));
    }
    running = true;
  }

  @Override
  public void stop() {
    running = false;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public void onApplicationEvent(ApplicationEvent event) {
    state.onApplicationEvent(event);
    Brokers.ADAPTERS.forEach(adapter -> adapter.onEvent(event));
  }

  /** Adapters identify a consumer by the thread that publishes its events. */
  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }
}
