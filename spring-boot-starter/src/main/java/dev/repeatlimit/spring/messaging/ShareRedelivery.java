package dev.repeatlimit.spring.messaging;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.springframework.aop.support.AopUtils;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Makes a share container release a transiently rejected record, which its default recoverer would
 * discard. Uses reflection, because Spring for Apache Kafka 3 lacks these types.
 */
final class ShareRedelivery {
  private ShareRedelivery() {}

  /** Does nothing unless {@code container} consumes for a share group. */
  static void install(MessageListenerContainer container) {
    Method getter =
        ReflectionUtils.findMethod(container.getClass(), "getShareConsumerRecordRecoverer");
    if (getter == null) {
      return;
    }
    ReflectionUtils.makeAccessible(getter);
    Object recoverer = ReflectionUtils.invokeMethod(getter, container);
    Class<?> type = getter.getReturnType();
    if (recoverer instanceof Installed) {
      return;
    }
    Object releasing =
        Proxy.newProxyInstance(
            Installed.class.getClassLoader(),
            new Class<?>[] {type, Installed.class},
            (_, method, arguments) ->
                method.getName().equals("recover")
                        && Rejections.isTransient((Throwable) arguments[1])
                    ? method.getReturnType().getField("RELEASE").get(null)
                    : AopUtils.invokeJoinpointUsingReflection(recoverer, method, arguments));
    ReflectionUtils.invokeMethod(
        ClassUtils.getMethod(container.getClass(), "setShareConsumerRecordRecoverer", type),
        container,
        releasing);
  }

  /** Marks a recoverer that is already wrapped. */
  private interface Installed {}
}
