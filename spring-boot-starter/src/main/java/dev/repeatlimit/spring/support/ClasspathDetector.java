package dev.repeatlimit.spring.support;

import org.springframework.util.ClassUtils;

/** Which optional libraries are on the class path. */
public final class ClasspathDetector {
  public static final boolean HAS_TRANSACTIONS =
      isPresent("org.springframework.transaction.support.TransactionSynchronization");
  public static final boolean HAS_JDBC =
      isPresent("org.springframework.jdbc.datasource.ConnectionHolder");
  public static final boolean HAS_SECURITY =
      isPresent("org.springframework.security.core.context.SecurityContextHolder");
  public static final boolean HAS_REACTOR = isPresent("reactor.core.publisher.Mono");
  public static final boolean HAS_SERVLET = isPresent("jakarta.servlet.http.HttpServletRequest");
  public static final boolean HAS_MOCKITO = isPresent("org.mockito.Mockito");
  public static final boolean HAS_KAFKA =
      isPresent("org.springframework.kafka.listener.MessageListenerContainer");
  public static final boolean HAS_RABBIT =
      isPresent("org.springframework.amqp.rabbit.listener.MessageListenerContainer");
  public static final boolean HAS_JMS =
      isPresent("org.springframework.jms.listener.MessageListenerContainer")
          && isPresent("jakarta.jms.Message");
  public static final boolean HAS_CLOUD_STREAM =
      isPresent("org.springframework.cloud.stream.binder.Binder");
  public static final boolean HAS_ROCKETMQ =
      isPresent("org.apache.rocketmq.client.consumer.MQPushConsumer");

  private ClasspathDetector() {}

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, ClasspathDetector.class.getClassLoader());
  }
}
