package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.CallerContext;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.MessageListenerContainer;

/** Spring JMS. Any exception rolls the session back, and the broker limits the redeliveries. */
final class JmsAdapter implements BrokerAdapter {
  @Override
  public boolean isContainerClass(String className) {
    return className.startsWith("org.springframework.jms.listener.");
  }

  @Override
  public CallerContext.Delivery getDelivery(ApplicationState application) {
    return application.watchAny(
            Stream.concat(
                application.findBeans(MessageListenerContainer.class),
                application
                    .findBeans(JmsListenerEndpointRegistry.class)
                    .flatMap(registry -> registry.getListenerContainers().stream())))
        ::getAsBoolean;
  }

  /** JMS ignores {@code acknowledge} in a transacted or automatically acknowledging session. */
  @Override
  public @Nullable Acknowledger findAcknowledger(ListenerArguments arguments) {
    Message message = arguments.findAll(Message.class).findFirst().orElse(null);
    return message == null ? null : message::acknowledge;
  }

  @Override
  public void prepareContainers(
      ConfigurableListableBeanFactory beanFactory, List<GuardedMethod> methods) {
    EmbeddedValueResolver resolver = new EmbeddedValueResolver(beanFactory);
    List<String> unsafeDestinations =
        beanFactory.getBeanProvider(JmsListenerEndpointRegistry.class).stream()
            .flatMap(registry -> registry.getListenerContainers().stream())
            .flatMap(container ->
                container instanceof DefaultMessageListenerContainer polling
                        && acknowledgesOnReceipt(polling)
                    ? Stream.ofNullable(polling.getDestinationName())
                    : Stream.empty())
            .toList();
    for (GuardedMethod method : methods) {
      if (!unsafeDestinations.isEmpty()
          && method
              .findAnnotations("JmsListener")
              .anyMatch(listener ->
                  unsafeDestinations.contains(
                      resolver.resolveStringValue(listener.getString("destination"))))) {
        throw method.createUnsafeException(
            "has a session that acknowledges each message before the listener runs, so a crash or a shutdown loses it. Set spring.jms.listener.session.transacted=true, or call setSessionTransacted(true) on its container factory.");
      }
    }
  }

  /** A container with a transaction manager has a transacted session, unless the manager is JTA. */
  private static boolean acknowledgesOnReceipt(DefaultMessageListenerContainer container) {
    int mode = container.getSessionAcknowledgeMode();
    return !container.isSessionTransacted()
        && (mode == Session.AUTO_ACKNOWLEDGE || mode == Session.DUPS_OK_ACKNOWLEDGE)
        && new DirectFieldAccessor(container).getPropertyValue("transactionManager") == null;
  }
}
