package dev.repeatlimit.spring.bean;

import dev.repeatlimit.spring.support.GuardedClass;
import dev.repeatlimit.spring.support.WrapperClass;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/** Provides the Spring proxy to which a guard is added. */
final class BeanProxies {
  private BeanProxies() {}

  /** Returns {@code bean} if it is a modifiable proxy, or else a new proxy that behaves like it. */
  static Advised getModifiableProxy(Object bean) {
    if (bean instanceof Advised proxy && !proxy.isFrozen()) {
      return proxy;
    }
    ProxyFactory factory = createFactory(bean.getClass());
    if (bean instanceof Advised frozen) {
      factory.setTargetSource(frozen.getTargetSource());
      factory.setInterfaces(frozen.getProxiedInterfaces());
      factory.setExposeProxy(frozen.isExposeProxy());
      factory.setPreFiltered(frozen.isPreFiltered());
      factory.addAdvisors(frozen.getAdvisors());
    } else {
      factory.setTarget(bean);
    }
    return (Advised) factory.getProxy(bean.getClass().getClassLoader());
  }

  /** Returns a factory for a subclass of {@code beanClass}, if that can forward every method. */
  static ProxyFactory createFactory(Class<?> beanClass) {
    ProxyFactory factory = new ProxyFactory();
    factory.setTargetClass(beanClass);
    if (canSubclass(ClassUtils.getUserClass(beanClass))) {
      factory.setProxyTargetClass(true);
    } else {
      factory.setInterfaces(ClassUtils.getAllInterfacesForClass(beanClass));
    }
    return factory;
  }

  private static boolean canSubclass(Class<?> type) {
    return !Modifier.isFinal(type.getModifiers())
        && !type.isSealed()
        && (WrapperClass.findFor(type).isPresent()
            || Arrays.stream(type.getMethods())
                .noneMatch(method ->
                    Modifier.isFinal(method.getModifiers())
                        && method.getDeclaringClass() != Object.class
                        && ClassUtils.getInterfaceMethodIfPossible(method, type)
                            .getDeclaringClass()
                            .isInterface()));
  }

  /**
   * Makes {@code AopContext.currentProxy()} return {@code proxy}, and no proxy behind the guard.
   */
  static void exposeOnlyOutermostProxy(Advised proxy) {
    for (Object target = AopProxyUtils.getSingletonTarget(proxy);
        target instanceof Advised inner;
        target = AopProxyUtils.getSingletonTarget(inner)) {
      if (inner.isExposeProxy()) {
        inner.setExposeProxy(false);
        proxy.setExposeProxy(true);
      }
    }
  }

  /** Throws unless {@code proxy} intercepts every guarded method that a caller can invoke on it. */
  static void requireInterception(Advised proxy, GuardedClass guardedClass, String beanName) {
    for (Method method : guardedClass.annotatedMethods()) {
      if (AopUtils.isCglibProxy(proxy)
          && Modifier.isFinal(guardedClass.getImplementation(method).getModifiers())) {
        throw new IllegalStateException(
            "Bean '%s' has a class-based proxy, which cannot guard the final method %s(). Remove 'final'."
                .formatted(beanName, method.getName()));
      }
    }
  }

  /** Returns the object behind all proxies of {@code bean}. */
  static Object getUltimateTarget(Object bean) {
    Object target = AopProxyUtils.getSingletonTarget(bean);
    return target == null ? bean : getUltimateTarget(target);
  }
}
