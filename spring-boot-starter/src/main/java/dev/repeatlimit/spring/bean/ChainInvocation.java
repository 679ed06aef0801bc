package dev.repeatlimit.spring.bean;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ReflectiveMethodInvocation;

/** Spring's invocation of a list of interceptors, which ends in {@code joinPoint}. */
final class ChainInvocation extends ReflectiveMethodInvocation {
  /** Receives the arguments as the last interceptor left them. */
  interface JoinPoint {
    @Nullable Object invoke(@Nullable Object[] arguments) throws Throwable;
  }

  private final JoinPoint joinPoint;

  ChainInvocation(
      Object proxy,
      @Nullable Object target,
      Method method,
      @Nullable Object[] arguments,
      List<Object> interceptors,
      JoinPoint joinPoint) {
    super(
        proxy, target, method, arguments, target == null ? null : target.getClass(), interceptors);
    this.joinPoint = joinPoint;
  }

  @Override
  protected @Nullable Object invokeJoinpoint() throws Throwable {
    return joinPoint.invoke(getArguments());
  }
}
