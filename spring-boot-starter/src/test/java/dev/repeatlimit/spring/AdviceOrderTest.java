package dev.repeatlimit.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Status;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.constraints.NotNull;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.AbstractAdvisingBeanPostProcessor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopContext;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.beanvalidation.MethodValidationPostProcessor;

/**
 * The guard has a fixed position among the advice of a guarded method, and changes no other order.
 */
class AdviceOrderTest {
  private static final List<String> calls = new CopyOnWriteArrayList<>();

  @Retention(RetentionPolicy.RUNTIME)
  @interface Retried {}

  /** Ordered and positioned like the post-processor of Spring's {@code @Retryable}. */
  @SuppressWarnings("serial")
  static class RetryPostProcessor extends AbstractBeanFactoryAwareAdvisingPostProcessor {
    RetryPostProcessor() {
      setOrder(LOWEST_PRECEDENCE - 1);
      setBeforeExistingAdvisors(true);
      advisor =
          new DefaultPointcutAdvisor(
              AnnotationMatchingPointcut.forMethodAnnotation(Retried.class),
              (MethodInterceptor)
                  invocation -> {
                    try {
                      return ((ProxyMethodInvocation) invocation).invocableClone().proceed();
                    } catch (ArithmeticException _) {
                      return invocation.proceed();
                    }
                  });
    }
  }

  @EnableAsync
  static class AsyncConfiguration {
    @Bean
    static RetryPostProcessor retryPostProcessor() {
      return new RetryPostProcessor();
    }

    @Bean
    static MethodValidationPostProcessor validationPostProcessor() {
      return new MethodValidationPostProcessor();
    }
  }

  @Validated
  static class Webhooks {
    private final AtomicInteger attemptCount = new AtomicInteger();

    @Async
    @Retried
    public CompletableFuture<Integer> send(@NotNull String url) {
      return completedFuture(failFirstAttempt());
    }

    int failFirstAttempt() {
      return 2 / (attemptCount.incrementAndGet() - 1);
    }
  }

  static class GuardedWebhooks extends Webhooks {
    @Async
    @Retried
    @RepeatExecuteLimit(
        keys = "T(java.lang.Thread).currentThread().name",
        name = "send",
        durationTime = 60)
    public CompletableFuture<Integer> sendOnce(@NotNull String url) {
      return completedFuture(failFirstAttempt());
    }
  }

  private static List<String> getAdviceNames(Object bean) {
    return Arrays.stream(((Advised) bean).getAdvisors())
        .map(advisor ->
            advisor.getClass().getSimpleName() + advisor.getAdvice().getClass().getSimpleName())
        .toList();
  }

  private static Map<String, Object> describeApplication(ApplicationContextRunner runner) {
    Map<String, Object> description = new TreeMap<>();
    runner
        .withUserConfiguration(AsyncConfiguration.class, Webhooks.class)
        .run(context -> {
          context
              .getBeansOfType(AbstractAdvisingBeanPostProcessor.class)
              .forEach((name, processor) -> description.put(name, processor.getOrder()));
          Webhooks webhooks = context.getBean(Webhooks.class);
          description.put("advice", getAdviceNames(webhooks));
          description.put("result", webhooks.send("url").join());
        });
    return description;
  }

  @Test
  void starter_noGuardedBean_changesNoAdvice() {
    assertThat(describeApplication(TestApplications.createInMemory()))
        .isEqualTo(describeApplication(new ApplicationContextRunner()))
        .containsEntry("result", 2);
  }

  @Test
  void unguardedMethod_ofGuardedBean_keepsItsAdviceOrder() {
    TestApplications.createInMemory(AsyncConfiguration.class, GuardedWebhooks.class)
        .run(context -> {
          Webhooks webhooks = context.getBean(Webhooks.class);
          assertThat(webhooks.send("url").join()).isEqualTo(2);
          assertThatThrownBy(webhooks.send(null)::join)
              .hasCauseInstanceOf(ConstraintViolationException.class);
        });
  }

  @Test
  void guardedMethod_asyncRetriedAndValidated_validatesThenGuardsOnCallerThread() {
    TestApplications.createInMemory(AsyncConfiguration.class, GuardedWebhooks.class)
        .run(context -> {
          GuardedWebhooks webhooks = context.getBean(GuardedWebhooks.class);
          assertThatThrownBy(() -> webhooks.sendOnce(null))
              .isInstanceOf(ConstraintViolationException.class);
          assertThat(webhooks.sendOnce("url").join()).isEqualTo(2);
          assertThat(
                  context
                      .getBean(Idempotency.class)
                      .status("send", Thread.currentThread().getName()))
              .isEqualTo(Status.DONE);
        });
  }

  interface Orders {
    void create(int id);

    default void createTwice(int id) {
      create(id);
      create(id);
    }
  }

  static class DefaultOrders implements Orders {
    @Override
    @RepeatExecuteLimit(keys = "#id", durationTime = 60, onDuplicate = OnDuplicate.SKIP)
    public void create(int id) {
      calls.add("create " + id);
    }

    public void createThroughCurrentProxy(int id) {
      ((Orders) AopContext.currentProxy()).create(id);
    }
  }

  private static MethodInterceptor createRecorder(String name) {
    return invocation -> {
      calls.add(name + " " + invocation.getMethod().getName());
      return invocation.proceed();
    };
  }

  @BeforeEach
  void clearCalls() {
    calls.clear();
  }

  @Test
  void defaultMethod_callsGuardedMethod_isAdvisedAndGuarded() {
    TestApplications.createInMemory(DefaultOrders.class)
        .run(context -> {
          Orders orders = context.getBean(Orders.class);
          orders.create(0);
          ((Advised) orders).addAdvice(createRecorder("added"));
          orders.createTwice(1);
          assertThat(calls)
              .containsExactly("create 0", "added createTwice", "added create", "create 1");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"modifiable", "frozen", "nested"})
  void currentProxy_existingProxy_isGuarded(String kind) {
    ProxyFactory factory = new ProxyFactory(new DefaultOrders());
    factory.setProxyTargetClass(true);
    factory.setExposeProxy(true);
    factory.addAdvice(createRecorder("advice"));
    factory.setFrozen(kind.equals("frozen"));
    ProxyFactory outer = new ProxyFactory(factory.getProxy());
    outer.setProxyTargetClass(true);
    TestApplications.createInMemory()
        .withBean(
            DefaultOrders.class,
            () -> (DefaultOrders) (kind.equals("nested") ? outer : factory).getProxy())
        .run(context -> {
          context.getBean(DefaultOrders.class).createThroughCurrentProxy(1);
          context.getBean(DefaultOrders.class).createThroughCurrentProxy(1);
          assertThat(calls).containsOnlyOnce("advice create", "create 1");
        });
  }

  interface Remover<T> {
    void remove(T id);
  }

  interface OrderRemover extends Remover<Long> {
    @Override
    @RepeatExecuteLimit(keys = "#id", durationTime = 60)
    void remove(Long id);
  }

  @Test
  void jdkProxy_calledThroughGenericSupertype_isGuarded() {
    TestApplications.createInMemory()
        .withBean(
            OrderRemover.class,
            () -> ProxyFactory.getProxy(OrderRemover.class, (MethodInterceptor) _ -> null))
        .run(context -> {
          Remover<Long> remover = context.getBean(OrderRemover.class);
          TestApplications.assertGuarded(() -> remover.remove(1L));
        });
  }

  static class Receiver implements Consumer<String> {
    @Override
    @RepeatExecuteLimit(keys = "#id", durationTime = 60)
    public void accept(String id) {}
  }

  @Test
  void defaultMethod_ofJdkInterface_callsGuardedMethod() {
    TestApplications.createInMemory(Receiver.class)
        .run(context ->
            TestApplications.assertGuarded(
                () -> context.getBean(Receiver.class).andThen(calls::add).accept("a")));
  }
}
