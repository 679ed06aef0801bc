package dev.repeatlimit.spring.messaging;

import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessagingException;
import org.springframework.messaging.SubscribableChannel;
import org.springframework.messaging.support.ChannelInterceptor;
import org.springframework.messaging.support.InterceptableChannel;

/**
 * Keeps a transient rejection out of the error channels of Spring Cloud Stream. A binding catches
 * every failure, and its error channel would dead-letter the message.
 */
record StreamErrorBypass() implements ChannelInterceptor {
  private static final String CHANNEL_CLASS =
      "org.springframework.cloud.stream.binder.BinderErrorChannel";

  /** Adds this interceptor to each error channel of {@code application} that lacks it. */
  static synchronized void install(ApplicationState application) {
    StreamErrorBypass bypass = new StreamErrorBypass();
    application
        .getBeansByNameSuffix(SubscribableChannel.class, ".errors")
        .forEach(channel -> {
          if (channel.getClass().getName().equals(CHANNEL_CLASS)
              && channel instanceof InterceptableChannel interceptable
              && !interceptable.getInterceptors().contains(bypass)) {
            interceptable.addInterceptor(0, bypass);
          }
        });
  }

  /** Passes the failure on to the container, as if there were no binding. */
  @Override
  public Message<?> preSend(Message<?> message, MessageChannel channel) {
    if (message.getPayload() instanceof Throwable failure && Rejections.isTransient(failure)) {
      for (Throwable cause : Rejections.getCauseChain(failure).toList()) {
        if (cause instanceof Error error) {
          throw error;
        }
      }
      throw new MessagingException(
          "The message is redelivered after a transient rejection", failure);
    }
    return message;
  }
}
