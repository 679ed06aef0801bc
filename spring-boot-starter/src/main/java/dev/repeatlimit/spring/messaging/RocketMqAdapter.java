package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.CallerContext;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.core.annotation.MergedAnnotation;

/** RocketMQ's push consumer. Any exception makes the broker redeliver the message after a delay. */
final class RocketMqAdapter implements BrokerAdapter {
  private static final String CONTAINER_CLASS =
      "org.apache.rocketmq.spring.support.DefaultRocketMQListenerContainer";

  @Override
  public boolean isContainerClass(String className) {
    return className.startsWith(CONTAINER_CLASS)
        || className.startsWith("org.apache.rocketmq.client.impl.consumer.ConsumeMessage");
  }

  @Override
  public CallerContext.Delivery getDelivery(ApplicationState application) {
    return new RocketMqDelivery(
        application.watchAny(
            application
                .findBeans(Lifecycle.class)
                .filter(bean -> bean.getClass().getName().startsWith(CONTAINER_CLASS))));
  }

  private record RocketMqDelivery(BooleanSupplier stopCondition) implements CallerContext.Delivery {
    @Override
    public boolean isStopping() {
      return stopCondition.getAsBoolean();
    }

    /**
     * Clears the interrupt with which a consumer shuts down. On an interrupted thread, the client
     * does not send a failed message back, but still commits its offset.
     */
    @Override
    public RuntimeException abandon(RuntimeException rejection) {
      var _ = Thread.interrupted();
      return rejection;
    }
  }

  @Override
  public void prepareContainers(
      ConfigurableListableBeanFactory beanFactory, List<GuardedMethod> methods) {
    for (GuardedMethod method : methods) {
      if (method.implementation().getName().equals("onMessage")
          && method
              .findClassAnnotations("RocketMQMessageListener")
              .anyMatch(RocketMqAdapter::retriesWithoutLimit)) {
        throw method.createUnsafeException(
            "has consumeMode ORDERLY and no maxReconsumeTimes, so a permanently rejected message would block its queue for ever. Set maxReconsumeTimes on @RocketMQMessageListener.");
      }
    }
  }

  private static boolean retriesWithoutLimit(MergedAnnotation<?> listener) {
    return listener.getValue("consumeMode").map(Object::toString).orElse("").equals("ORDERLY")
        && listener.getValue("maxReconsumeTimes", Integer.class).orElse(0) < 0;
  }
}
