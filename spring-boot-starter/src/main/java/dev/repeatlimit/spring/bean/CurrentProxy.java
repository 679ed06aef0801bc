package dev.repeatlimit.spring.bean;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopContext;
import org.springframework.util.ReflectionUtils;

/**
 * Sets {@link AopContext#currentProxy} for an asynchronous guarded method, which starts after the
 * proxy's own invocation has returned. Spring has no public setter.
 */
final class CurrentProxy {
  private static final Method SETTER =
      requireNonNull(ReflectionUtils.findMethod(AopContext.class, "setCurrentProxy", Object.class));

  static {
    ReflectionUtils.makeAccessible(SETTER);
  }

  private CurrentProxy() {}

  static @Nullable Object proceedWith(Object proxy, MethodInvocation invocation) throws Throwable {
    Object previousProxy = SETTER.invoke(null, proxy);
    try {
      return invocation.proceed();
    } finally {
      SETTER.invoke(null, previousProxy);
    }
  }
}
