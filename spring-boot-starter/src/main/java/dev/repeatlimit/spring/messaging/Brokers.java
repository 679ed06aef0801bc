package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.spring.support.ClasspathDetector;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** The adapters of the brokers on the class path, and the one that runs the current thread. */
public final class Brokers {
  static final List<BrokerAdapter> ADAPTERS = createAdapters();

  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  /** Code that only forwards a message, so that nothing is left undone when a listener returns. */
  private static final List<String> DISPATCH_PACKAGES =
      List.of(
          "dev.repeatlimit.spring.bean.",
          "dev.repeatlimit.spring.messaging.",
          "org.springframework.",
          "io.micrometer.",
          "io.opentelemetry.");

  private Brokers() {}

  private static List<BrokerAdapter> createAdapters() {
    List<BrokerAdapter> adapters = new ArrayList<>();
    if (ClasspathDetector.HAS_KAFKA) {
      adapters.add(new KafkaAdapter());
    }
    if (ClasspathDetector.HAS_RABBIT) {
      adapters.add(new RabbitAdapter());
    }
    if (ClasspathDetector.HAS_JMS) {
      adapters.add(new JmsAdapter());
    }
    if (ClasspathDetector.HAS_ROCKETMQ) {
      adapters.add(new RocketMqAdapter());
    }
    return List.copyOf(adapters);
  }

  /** Returns the delivery that the current thread is processing, or null. */
  public static CallerContext.@Nullable Delivery findDelivery(
      Supplier<Optional<ListenerLifecycle>> lifecycle) {
    Consumer consumer = findConsumer();
    return consumer == null
        ? null
        : lifecycle.get().map(found -> found.getDelivery(consumer.adapter())).orElse(null);
  }

  /**
   * The container that runs the current thread.
   *
   * @param isDirect whether no application code is between the container and the current call
   */
  record Consumer(BrokerAdapter adapter, boolean isDirect) {}

  /** Reads the stack, which finds any container without a change to it. Not for the fast path. */
  static @Nullable Consumer findConsumer() {
    return ADAPTERS.isEmpty()
        ? null
        : STACK.walk(frames -> findConsumer(frames.iterator())).orElse(null);
  }

  private static Optional<Consumer> findConsumer(Iterator<StackWalker.StackFrame> frames) {
    boolean isDirect = true;
    while (frames.hasNext()) {
      Class<?> type = frames.next().getDeclaringClass();
      for (BrokerAdapter adapter : ADAPTERS) {
        if (adapter.isContainerClass(type.getName())) {
          return Optional.of(new Consumer(adapter, isDirect));
        }
      }
      isDirect = isDirect && isDispatchClass(type);
    }
    return Optional.empty();
  }

  private static boolean isDispatchClass(Class<?> type) {
    return DISPATCH_PACKAGES.stream().anyMatch(type.getName()::startsWith)
        || type.getName().contains(ClassUtils.CGLIB_CLASS_SEPARATOR + "SpringCGLIB")
        || Proxy.isProxyClass(type);
  }
}
