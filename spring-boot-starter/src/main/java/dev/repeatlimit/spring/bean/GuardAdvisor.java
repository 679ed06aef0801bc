package dev.repeatlimit.spring.bean;

import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.internal.call.CallScope;
import dev.repeatlimit.spring.messaging.ListenerCall;
import dev.repeatlimit.spring.support.ClasspathDetector;
import dev.repeatlimit.spring.support.GuardedClass;
import dev.repeatlimit.spring.support.WrapperClass;
import dev.repeatlimit.spring.transaction.MethodTransactionObserver;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.TargetSource;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AdvisedSupport;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.util.ClassUtils;

/**
 * The first advisor of a guarded bean's proxy. A guarded method passes through the outer advice,
 * the generated wrapper and the inner advice, and then reaches the proxy's target. All other
 * methods keep the proxy's own advice chain.
 */
public final class GuardAdvisor extends StaticMethodMatcherPointcut
    implements PointcutAdvisor, MethodInterceptor {
  /** The interceptors of one method, computed from the given advisors of the proxy. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Route(Advisor[] advisors, @Nullable Method annotatedMethod, AdviceChain chain) {}

  private final GuardedClass guardedClass;
  private final Map<Method, Route> routes = new ConcurrentHashMap<>();
  private final Map<Method, Method> invokedMethods = new ConcurrentHashMap<>();
  private final Advised proxy;
  private final Object wrapper;

  GuardAdvisor(
      Advised proxy,
      GuardedClass guardedClass,
      WrapperClass wrapperClass,
      Idempotency idempotency) {
    this.proxy = proxy;
    this.guardedClass = guardedClass;
    Class<?> wrappedType = wrapperClass.wrappedType();
    this.wrapper =
        wrapperClass.createWrapper(
            createDelegateFactory(wrappedType, this::invokeInnerChain)
                .getProxy(wrappedType.getClassLoader()),
            idempotency);
  }

  /** Returns the guard of {@code bean} or of a proxy behind it, or null if there is none. */
  public static @Nullable GuardAdvisor find(@Nullable Object bean) {
    if (!(bean instanceof Advised advised)) {
      return null;
    }
    for (Advisor advisor : advised.getAdvisors()) {
      if (advisor instanceof GuardAdvisor guard) {
        return guard;
      }
    }
    return find(AopProxyUtils.getSingletonTarget(bean));
  }

  /** The wrapper's delegate has no target: {@code interceptor} handles every call. */
  static ProxyFactory createDelegateFactory(Class<?> wrappedType, MethodInterceptor interceptor) {
    ProxyFactory factory = new ProxyFactory();
    factory.setTargetClass(wrappedType);
    factory.setProxyTargetClass(true);
    factory.setOpaque(true);
    factory.addAdvice(new DelegateInterceptor(interceptor));
    return factory;
  }

  /** A named class, because Spring keys its generated proxy classes by the class of the advice. */
  private record DelegateInterceptor(MethodInterceptor interceptor) implements MethodInterceptor {
    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
      return interceptor.invoke(invocation);
    }
  }

  Object getWrapper() {
    return wrapper;
  }

  /**
   * Moves this advisor before those that later post-processors inserted, such as {@code @Async}.
   */
  void moveToFirstIndex() {
    if (proxy.indexOf((Advisor) this) > 0) {
      proxy.removeAdvisor(this);
      proxy.addAdvisor(0, this);
    }
  }

  @Override
  public Pointcut getPointcut() {
    return this;
  }

  @Override
  public Advice getAdvice() {
    return this;
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return guardedClass.findAnnotatedMethod(method) != null
        || guardedClass.isUncheckedDefaultMethod(method);
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    Method method = invocation.getMethod();
    Route route = getRoute(method);
    Method annotatedMethod = route.annotatedMethod();
    ChainInvocation.JoinPoint joinPoint =
        annotatedMethod == null
            ? arguments ->
                DefaultMethods.invoke(proxy, guardedClass.getImplementation(method), arguments)
            : arguments ->
                ListenerCall.invoke(
                    guardedClass,
                    annotatedMethod,
                    arguments,
                    () ->
                        AopUtils.invokeJoinpointUsingReflection(
                            wrapper, annotatedMethod, arguments));
    return new ChainInvocation(
            proxy,
            invocation.getThis(),
            method,
            invocation.getArguments(),
            route.chain().outer(),
            joinPoint)
        .proceed();
  }

  /** Handles the wrapper's call to its delegate, which may come later and on another thread. */
  private @Nullable Object invokeInnerChain(MethodInvocation invocation) throws Throwable {
    Method method = invokedMethods.computeIfAbsent(invocation.getMethod(), this::getProxyMethod);
    ListenerCall call = ListenerCall.startMethod();
    TargetSource targetSource = proxy.getTargetSource();
    Object target = targetSource.getTarget();
    try {
      ChainInvocation inner =
          new ChainInvocation(
              proxy,
              target,
              method,
              call == null
                  ? invocation.getArguments()
                  : call.translateArguments(invocation.getArguments()),
              getRoute(method).chain().inner(),
              arguments -> {
                if (call == null) {
                  return AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
                }
                call.checkResult(null); // Retry advice must not settle the message again.
                return call.checkResult(
                    AopUtils.invokeJoinpointUsingReflection(target, method, arguments));
              });
      inner.setUserAttribute(CallScope.class.getName(), CallScope.getCurrent());
      Object result =
          proxy.isExposeProxy() ? CurrentProxy.proceedWith(proxy, inner) : inner.proceed();
      // Checked again, because advice may have caught the exception.
      return call == null ? result : call.checkResult(result);
    } catch (Throwable failure) {
      if (call != null) {
        call.onMethodFailure();
      }
      throw failure;
    } finally {
      if (target != null && !targetSource.isStatic()) {
        targetSource.releaseTarget(target);
      }
    }
  }

  /** Returns the declaration of {@code method} that the proxy shows to its advice. */
  private Method getProxyMethod(Method method) {
    return proxy.isProxyTargetClass() && AopUtils.isCglibProxy(proxy)
        ? guardedClass.getImplementation(method)
        : ClassUtils.getInterfaceMethodIfPossible(method, guardedClass.type());
  }

  /** An application can change the advisors of a proxy at any time. */
  private Route getRoute(Method method) {
    Advisor[] advisors = proxy.getAdvisors();
    Route route = routes.get(method);
    if (route == null || !Arrays.equals(route.advisors(), advisors)) {
      route = createRoute(method, advisors);
      routes.put(method, route);
    }
    return route;
  }

  private Route createRoute(Method method, Advisor[] advisors) {
    AdvisedSupport laterAdvice = new AdvisedSupport();
    laterAdvice.setInterfaces(proxy.getProxiedInterfaces());
    laterAdvice.setPreFiltered(proxy.isPreFiltered());
    laterAdvice.addAdvisors(
        List.of(advisors).subList(proxy.indexOf((Advisor) this) + 1, advisors.length));
    List<Object> interceptors =
        new ArrayList<>(
            laterAdvice.getInterceptorsAndDynamicInterceptionAdvice(
                method, proxy.getTargetClass()));
    Method annotatedMethod = guardedClass.findAnnotatedMethod(method);
    if (annotatedMethod == null) {
      return new Route(advisors, null, new AdviceChain(interceptors, List.of()));
    }
    if (ClasspathDetector.HAS_TRANSACTIONS) {
      MethodTransactionObserver.insertInto(interceptors);
    }
    return new Route(advisors, annotatedMethod, AdviceChain.split(interceptors));
  }

  @Override
  public String toString() {
    return "GuardAdvisor for " + guardedClass.type().getName();
  }
}
