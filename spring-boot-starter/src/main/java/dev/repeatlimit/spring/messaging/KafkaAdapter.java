package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.CallerContext;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationEvent;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.event.ConsumerStartingEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.converter.ConversionException;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Spring for Apache Kafka, with consumer groups and share groups. */
final class KafkaAdapter implements BrokerAdapter {
  /** Null before Spring for Apache Kafka 4. */
  private static final @Nullable Method SHARE_ACKNOWLEDGE = findShareAcknowledgeMethod();

  private static final ThreadLocal<@Nullable MessageListenerContainer> CURRENT_CONTAINER =
      new ThreadLocal<>();
  private final KafkaTransactionObserver transactions = new KafkaTransactionObserver();

  private static @Nullable Method findShareAcknowledgeMethod() {
    String className = "org.springframework.kafka.support.ShareAcknowledgment";
    ClassLoader loader = KafkaAdapter.class.getClassLoader();
    return ClassUtils.isPresent(className, loader)
        ? ClassUtils.getMethod(ClassUtils.resolveClassName(className, loader), "acknowledge")
        : null;
  }

  @Override
  public boolean isContainerClass(String className) {
    return className.startsWith("org.springframework.kafka.listener.");
  }

  /** A container publishes both events on the consumer's thread. */
  @Override
  public void onEvent(ApplicationEvent event) {
    if (event instanceof ConsumerStartingEvent
        && event.getSource() instanceof MessageListenerContainer container) {
      CURRENT_CONTAINER.set(container);
      transactions.observe(container.getContainerProperties());
    } else if (event instanceof ConsumerStoppedEvent) {
      CURRENT_CONTAINER.remove();
      transactions.stopObserving();
    }
  }

  @Override
  public CallerContext.Delivery getDelivery(ApplicationState application) {
    MessageListenerContainer container = CURRENT_CONTAINER.get();
    return new KafkaDelivery(
        container == null ? application.watchAny(Stream.empty()) : () -> !container.isRunning());
  }

  private record KafkaDelivery(BooleanSupplier stopCondition) implements CallerContext.Delivery {
    @Override
    public boolean isStopping() {
      return stopCondition.getAsBoolean();
    }

    @Override
    public RuntimeException abandon(RuntimeException rejection) {
      if (isStopping()) {
        throw new ConsumerStoppedError(rejection);
      }
      return rejection;
    }
  }

  /**
   * Ends a stopping consumer without a commit. An exception would reach error handlers and
   * recoverers, which can commit the record or reject it.
   */
  private static final class ConsumerStoppedError extends Error {
    private static final long serialVersionUID = 1;

    ConsumerStoppedError(RuntimeException rejection) {
      super(
          "The container stopped while a guarded call was waiting. The record is not committed, and will be redelivered",
          rejection,
          true,
          false);
    }
  }

  @Override
  public Throwable createNoRetryCause(boolean mayBeAcknowledged) {
    return new NotRetryableException();
  }

  /** Error handlers, rollback processors and retry topics all treat the superclass as fatal. */
  private static final class NotRetryableException extends ConversionException {
    private static final long serialVersionUID = 1;

    @SuppressWarnings("NullAway") // The superclass has no constructor without a cause.
    NotRetryableException() {
      super("A redelivery would be rejected again", null);
    }
  }

  @Override
  public @Nullable Acknowledger findAcknowledger(ListenerArguments arguments) {
    return Stream.concat(
            arguments.findAll(Object.class), arguments.findHeaders(KafkaHeaders.ACKNOWLEDGMENT))
        .flatMap(candidate -> Stream.ofNullable(toAcknowledger(candidate)))
        .findFirst()
        .orElse(null);
  }

  private static @Nullable Acknowledger toAcknowledger(Object candidate) {
    Method shareAcknowledge = SHARE_ACKNOWLEDGE;
    if (candidate instanceof Acknowledgment acknowledgment) {
      return acknowledgment::acknowledge;
    }
    return shareAcknowledge != null && shareAcknowledge.getDeclaringClass().isInstance(candidate)
        ? () -> ReflectionUtils.invokeMethod(shareAcknowledge, candidate)
        : null;
  }

  @Override
  public Set<String> getNackMethodNames(Object argument) {
    return toAcknowledger(argument) == null ? Set.of() : Set.of("nack", "release", "reject");
  }

  @Override
  public Object translateArgument(Object argument, FilteredBatch batch) {
    return argument instanceof Acknowledgment acknowledgment
        ? new FilteredAcknowledgment(acknowledgment, batch)
        : argument;
  }

  @Override
  public Throwable translateFailure(Throwable failure, FilteredBatch batch) {
    BatchListenerFailedException indexed =
        Rejections.getCauseChain(failure)
            .filter(BatchListenerFailedException.class::isInstance)
            .map(BatchListenerFailedException.class::cast)
            .findFirst()
            .orElse(null);
    if (indexed == null) {
      return failure;
    }
    ConsumerRecord<?, ?> record = indexed.getRecord();
    int newIndex = record == null ? indexed.getIndex() : batch.newElements().indexOf(record);
    RejectedElement rejected = batch.findRejectedBefore(newIndex);
    if (rejected != null) {
      RuntimeException elementFailure = createElementFailure(rejected);
      elementFailure.addSuppressed(failure);
      return elementFailure;
    }
    return record != null || batch.getOriginalIndex(newIndex) == newIndex
        ? failure
        : new BatchListenerFailedException(
            "The index includes the elements that the guard removed",
            failure,
            batch.getOriginalIndex(newIndex));
  }

  /**
   * The container commits the earlier records, recovers this one, and redelivers the later ones.
   */
  @Override
  public RuntimeException createElementFailure(RejectedElement element) {
    if (element.rejection().getCause() == null) {
      element.rejection().initCause(new NotRetryableException());
    }
    return new BatchListenerFailedException(
        "The guard rejected this element", element.rejection(), element.index());
  }

  @Override
  public @Nullable BrokerTransaction findTransaction() {
    return transactions.findCurrent();
  }

  /** Covers the transient rejections that a wait does not prevent, such as those of a future. */
  @Override
  public void prepareContainers(
      ConfigurableListableBeanFactory beanFactory, List<GuardedMethod> methods) {
    beanFactory.getBeanProvider(KafkaListenerEndpointRegistry.class).stream()
        .flatMap(registry -> registry.getListenerContainers().stream())
        .forEach(container -> {
          if (container instanceof AbstractMessageListenerContainer<?, ?> configurable) {
            installRedelivery(configurable);
          } else {
            ShareRedelivery.install(container);
          }
        });
  }

  private static <K, V> void installRedelivery(AbstractMessageListenerContainer<K, V> container) {
    CommonErrorHandler handler = container.getCommonErrorHandler();
    AfterRollbackProcessor<? super K, ? super V> processor = container.getAfterRollbackProcessor();
    boolean isTransactional =
        KafkaTransactionObserver.getTransactionManager(container.getContainerProperties()) != null;
    if (isTransactional && !(processor instanceof RedeliveryRollbackProcessor)) {
      container.setAfterRollbackProcessor(new RedeliveryRollbackProcessor<>(processor));
    }
    if (handler == null && !isTransactional) {
      handler = new DefaultErrorHandler(); // The container's own default.
    }
    if (handler != null && !(handler instanceof RedeliveryErrorHandler)) {
      container.setCommonErrorHandler(new RedeliveryErrorHandler(handler, isTransactional));
    }
  }
}
