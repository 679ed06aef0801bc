package dev.repeatlimit.spring.bean;

import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.wrapper.IdempotentWrapper;
import dev.repeatlimit.spring.support.ClasspathDetector;
import dev.repeatlimit.spring.support.GuardedClass;
import dev.repeatlimit.spring.support.MockDetector;
import dev.repeatlimit.spring.support.WrapperClass;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.SpringProxy;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/** Adds a {@link GuardAdvisor} to the proxy of each bean that has guarded methods. */
public final class GuardingPostProcessor
    implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton, Ordered {
  /** A bean that has been guarded. */
  public record GuardedBean(GuardedClass guardedClass, List<String> operationNames) {}

  private final ConfigurableListableBeanFactory beanFactory;
  private final Map<String, Object> earlyTargets = new ConcurrentHashMap<>();
  private final Map<String, GuardedBean> guardedBeans = new ConcurrentSkipListMap<>();

  public GuardingPostProcessor(ConfigurableListableBeanFactory beanFactory) {
    this.beanFactory = beanFactory;
  }

  /** Returns a post-processor without an order, which therefore runs after all advice was added. */
  public static BeanPostProcessor createAdvisorSorter() {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String beanName) {
        GuardAdvisor guard = GuardAdvisor.find(bean);
        if (guard != null) {
          guard.moveToFirstIndex();
        }
        return bean;
      }
    };
  }

  /** After auto-proxying, and before the post-processors that register jobs and listeners. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 1;
  }

  /** Returns the guarded beans by name. */
  public Map<String, GuardedBean> getGuardedBeans() {
    return guardedBeans;
  }

  /** Lets Spring AOT generate both proxy classes at build time. */
  @Override
  public Class<?> determineBeanType(Class<?> beanClass, String beanName) {
    GuardedClass guardedClass = GuardedClass.find(beanClass);
    if (guardedClass == null || beanClass.isInterface()) {
      return beanClass;
    }
    Class<?> wrappedType = guardedClass.requireWrapperClass(beanName).wrappedType();
    // Generated classes are numbered, so this order must be the one at run time.
    Class<?> proxyClass =
        SpringProxy.class.isAssignableFrom(beanClass)
            ? beanClass
            : BeanProxies.createFactory(beanClass).getProxyClass(beanClass.getClassLoader());
    var _ =
        GuardAdvisor.createDelegateFactory(wrappedType, MethodInvocation::proceed)
            .getProxyClass(wrappedType.getClassLoader());
    return proxyClass;
  }

  /** Keeps a guarded bean injectable by its class where other advice would use a JDK proxy. */
  @Override
  public boolean postProcessAfterInstantiation(Object bean, String beanName) {
    if (beanFactory.containsBeanDefinition(beanName)
        && GuardedClass.find(bean.getClass()) != null
        && WrapperClass.findFor(ClassUtils.getUserClass(bean)).isPresent()) {
      beanFactory
          .getBeanDefinition(beanName)
          .setAttribute(AutoProxyUtils.PRESERVE_TARGET_CLASS_ATTRIBUTE, true);
    }
    return true;
  }

  @Override
  public Object getEarlyBeanReference(Object bean, String beanName) {
    earlyTargets.put(beanName, BeanProxies.getUltimateTarget(bean));
    return addGuard(bean, beanName);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (earlyTargets.remove(beanName) != bean) {
      return addGuard(bean, beanName);
    }
    // In a cycle, Spring substitutes the early reference only after it has registered listeners.
    GuardedClass guardedClass = findUnguardedClass(bean);
    if (guardedClass != null && guardedClass.hasRegisteredMethod()) {
      throw new IllegalStateException(
          "Bean '%s' is in a dependency cycle, so Spring would call its scheduled or listening @RepeatExecuteLimit method without the guard. Break the cycle, or inject this bean @Lazy."
              .formatted(beanName));
    }
    return bean;
  }

  private Object addGuard(Object bean, String beanName) {
    GuardedClass guardedClass = findUnguardedClass(bean);
    if (guardedClass == null) {
      return bean;
    }
    WrapperClass wrapperClass = guardedClass.requireWrapperClass(beanName);
    Advised proxy = BeanProxies.getModifiableProxy(bean);
    BeanProxies.requireInterception(proxy, guardedClass, beanName);
    BeanProxies.exposeOnlyOutermostProxy(proxy);
    if (beanFactory.containsBeanDefinition(beanName) && !(bean instanceof Advised)) {
      // As for any auto-proxied bean: @EventListener methods are searched in this class.
      beanFactory
          .getMergedBeanDefinition(beanName)
          .setAttribute(AutoProxyUtils.ORIGINAL_TARGET_CLASS_ATTRIBUTE, bean.getClass());
    }
    GuardAdvisor guard =
        new GuardAdvisor(proxy, guardedClass, wrapperClass, getIdempotency(beanName));
    proxy.addAdvisor(0, guard);
    guardedBeans.put(
        beanName,
        new GuardedBean(guardedClass, wrapperClass.getOperationNames(guard.getWrapper())));
    return proxy;
  }

  /** Returns null if {@code bean} needs no guard. A scoped proxy's target is guarded by itself. */
  private static @Nullable GuardedClass findUnguardedClass(Object bean) {
    Object target = BeanProxies.getUltimateTarget(bean);
    // A repository or a client is a proxy with an annotated interface that its target lacks.
    GuardedClass guardedClass =
        Optional.ofNullable(GuardedClass.find(target.getClass()))
            .orElseGet(() -> GuardedClass.find(bean.getClass()));
    return guardedClass == null
            || target instanceof IdempotentWrapper
            || bean instanceof ScopedObject
            || GuardAdvisor.find(bean) != null
            || (ClasspathDetector.HAS_MOCKITO && MockDetector.isMock(target))
        ? null
        : guardedClass;
  }

  /** Registers {@code beanName} as a dependent, so that it is destroyed before the result. */
  private Idempotency getIdempotency(String beanName) {
    NamedBeanHolder<Idempotency> idempotency = beanFactory.resolveNamedBean(Idempotency.class);
    beanFactory.registerDependentBean(idempotency.getBeanName(), beanName);
    return idempotency.getBeanInstance();
  }

  /** Fails start-up for a bean that was not post-processed, or that would fail on first use. */
  @Override
  public void afterSingletonsInstantiated() {
    beanFactory
        .getBeanNamesIterator()
        .forEachRemaining(name -> {
          Object singleton = beanFactory.getSingleton(name);
          if (singleton == null) {
            checkUninstantiatedBean(name);
          } else if (findUnguardedClass(singleton) != null) {
            throw new IllegalStateException(
                "Bean '%s' has @RepeatExecuteLimit methods, but it was created before beans could be guarded. Declare it with @Bean or @Component, and inject it @Lazy into any BeanPostProcessor that needs it."
                    .formatted(name));
          }
        });
  }

  private void checkUninstantiatedBean(String name) {
    Class<?> type =
        beanFactory.getMergedBeanDefinition(name).isAbstract()
            ? null
            : beanFactory.getType(name, false);
    GuardedClass guardedClass = type == null ? null : GuardedClass.find(type);
    if (guardedClass != null && !Modifier.isAbstract(guardedClass.type().getModifiers())) {
      var _ = guardedClass.requireWrapperClass(name);
    }
  }
}
