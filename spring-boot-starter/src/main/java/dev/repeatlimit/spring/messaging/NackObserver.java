package dev.repeatlimit.spring.messaging;

import java.lang.reflect.Proxy;
import java.util.Set;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/** Detects that one call of a listener acknowledges its message negatively. */
final class NackObserver {
  private volatile boolean hasNack;

  /** Returns {@code handle}, or a proxy for it that reports calls of {@code nackMethodNames}. */
  Object observe(Object handle, Set<String> nackMethodNames) {
    if (nackMethodNames.isEmpty()) {
      return handle;
    }
    return Proxy.newProxyInstance(
        handle.getClass().getClassLoader(),
        ClassUtils.getAllInterfaces(handle),
        (_, method, arguments) -> {
          if (nackMethodNames.contains(method.getName())) {
            hasNack = true;
          }
          return AopUtils.invokeJoinpointUsingReflection(handle, method, arguments);
        });
  }

  boolean hasNack() {
    return hasNack;
  }
}
