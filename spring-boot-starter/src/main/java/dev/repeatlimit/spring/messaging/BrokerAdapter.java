package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.CallerContext;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationEvent;

/** What differs between brokers. An adapter has no state that belongs to one application. */
interface BrokerAdapter {
  /** Whether code of {@code className} passes this broker's messages to listeners. */
  boolean isContainerClass(String className);

  /** Returns the delivery of the current thread, which a container of this broker is running. */
  CallerContext.Delivery getDelivery(ApplicationState application);

  /** Returns a cause that keeps the container from retrying a failure, or null if there is none. */
  default @Nullable Throwable createNoRetryCause(boolean mayBeAcknowledged) {
    return null;
  }

  /** Returns the action that acknowledges for a listener, or null if it received no means to. */
  default @Nullable Acknowledger findAcknowledger(ListenerArguments arguments) {
    return null;
  }

  /** Returns the methods of {@code argument} with which a listener refuses its message. */
  default Set<String> getNackMethodNames(Object argument) {
    return Set.of();
  }

  /** Returns what the method of {@code batch} receives instead of its other {@code argument}. */
  default Object translateArgument(Object argument, FilteredBatch batch) {
    return argument;
  }

  /** Returns what the caller receives instead of the {@code failure} of {@code batch}. */
  default Throwable translateFailure(Throwable failure, FilteredBatch batch) {
    return failure;
  }

  /** Returns an exception that fails only {@code element} of a listener's batch, or null. */
  default @Nullable RuntimeException createElementFailure(RejectedElement element) {
    return null;
  }

  /** Returns the container's transaction on this thread, if Spring does not synchronize with it. */
  default @Nullable BrokerTransaction findTransaction() {
    return null;
  }

  /** Receives each application event, on the thread that published it. */
  default void onEvent(ApplicationEvent event) {}

  /**
   * Runs before containers start, if there is a guarded bean.
   *
   * @throws IllegalStateException if one of {@code methods} is a listener that cannot be made safe
   */
  default void prepareContainers(
      ConfigurableListableBeanFactory beanFactory, List<GuardedMethod> methods) {}

  /** Acknowledges a message as its listener would have. */
  interface Acknowledger {
    void acknowledge() throws Exception;
  }
}
