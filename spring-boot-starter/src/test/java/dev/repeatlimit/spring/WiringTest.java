package dev.repeatlimit.spring;

import static dev.repeatlimit.spring.TestApplications.assertGuarded;
import static dev.repeatlimit.spring.TestApplications.createInMemory;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener;
import dev.repeatlimit.testing.RedisServer;
import jakarta.annotation.PostConstruct;
import jakarta.validation.constraints.NotNull;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.CommandLineRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.event.EventListener;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.beanvalidation.MethodValidationPostProcessor;

/** However a bean is declared or reached, its callers meet the guard. */
class WiringTest {
  interface Orders {
    @RepeatExecuteLimit(keys = "#id", durationTime = 60)
    void create(int id);
  }

  @Service("web")
  static class WebOrders implements Orders {
    @Override
    public void create(int id) {}
  }

  @Service("phone")
  static class PhoneOrders implements Orders {
    @Override
    public void create(int id) {}
  }

  record Users(
      @Qualifier("web") Orders qualified,
      Orders phone,
      List<Orders> list,
      Map<String, Orders> map,
      WebOrders concrete) {}

  @Test
  void injection_anyStyle_isGuarded() {
    createInMemory(WebOrders.class, PhoneOrders.class)
        .withBean(Users.class)
        .run(context -> {
          Users users = context.getBean(Users.class);
          assertGuarded(() -> users.qualified().create(1));
          assertGuarded(() -> users.phone().create(1));
          assertGuarded(() -> users.concrete().create(2));
          assertThat(users.list())
              .hasSize(2)
              .allSatisfy(orders -> assertGuarded(() -> orders.create(3)));
          assertThat(users.map())
              .containsOnlyKeys("web", "phone")
              .allSatisfy((name, orders) -> assertGuarded(() -> orders.create(4)));
        });
  }

  static class Plain implements InitializingBean, DisposableBean, CommandLineRunner {
    private final List<String> calls = new ArrayList<>(List.of("new"));

    @RepeatExecuteLimit(keys = "#id", durationTime = 60)
    void pay(int id) {}

    @PostConstruct
    void start() {
      calls.add("postConstruct");
    }

    @Override
    public void afterPropertiesSet() {
      calls.add("init");
    }

    @Override
    public void destroy() {
      calls.add("destroy");
    }

    @Override
    public void run(String... arguments) {
      calls.add("run");
    }

    List<String> calls() {
      return calls;
    }
  }

  @Test
  void lifecycleCallbacks_guardedBean_runOnce() {
    createInMemory(Plain.class)
        .run(context -> {
          Plain plain = context.getBean(Plain.class);
          assertGuarded(() -> plain.pay(1));
          context.getBean(CommandLineRunner.class).run();
          context.close();
          assertThat(plain.calls())
              .containsExactly("new", "postConstruct", "init", "run", "destroy");
        });
  }

  static class Factories {
    @Bean
    Orders made() {
      return new WebOrders();
    }

    @Bean
    Orders lambda() {
      return id -> {};
    }

    @Bean
    Orders alias(Orders made) {
      return made;
    }

    @Bean
    Orders byHand(Idempotency idempotency) {
      return new WiringTest_OrdersIdempotent(id -> {}, idempotency);
    }

    @Bean
    Orders client() {
      return ProxyFactory.getProxy(
          Orders.class,
          (org.aopalliance.intercept.MethodInterceptor)
              call -> call.getMethod().getName().equals("create") ? null : call.proceed());
    }

    @Bean
    @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    PhoneOrders scoped() {
      return new PhoneOrders();
    }

    @Bean
    FactoryBean<Orders> produced() {
      return new FactoryBean<>() {
        @Override
        public Orders getObject() {
          return new PhoneOrders();
        }

        @Override
        public Class<?> getObjectType() {
          return Orders.class;
        }
      };
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"made", "lambda", "alias", "byHand", "client", "scoped", "produced"})
  void factoryBeans_anyKind_areGuardedOnce(String name) {
    createInMemory(Factories.class)
        .run(context -> assertGuarded(() -> context.getBean(name, Orders.class).create(1)));
  }

  @EnableScheduling
  static class Jobs {
    private final AtomicInteger ticks = new AtomicInteger();
    private final List<String> events = new ArrayList<>();

    @Scheduled(fixedDelay = 5)
    @RepeatExecuteLimit(
        name = "tick",
        keys = {},
        durationTime = 60,
        onDuplicate = OnDuplicate.SKIP)
    void tick() {
      ticks.incrementAndGet();
    }

    @EventListener
    @RepeatExecuteLimit(keys = "#event", durationTime = 60, onDuplicate = OnDuplicate.SKIP)
    void on(String event) {
      events.add(event);
    }

    int ticks() {
      return ticks.get();
    }

    List<String> events() {
      return events;
    }
  }

  @Test
  void scheduledAndEventListenerMethods_duplicate_areSkipped() {
    AtomicInteger skippedTicks = new AtomicInteger();
    createInMemory(Jobs.class)
        .withBean(
            IdempotencyListener.class,
            () ->
                (operation, event) ->
                    skippedTicks.addAndGet(
                        operation.equals("tick") && event == IdempotencyListener.Event.SKIPPED
                            ? 1
                            : 0))
        .run(context -> {
          Stream.of("a", "b", "a").forEach(context::publishEvent);
          waitUntil("the job has fired again", () -> skippedTicks.get() > 2);
          assertThat(context.getBean(Jobs.class).ticks()).isOne();
          assertThat(context.getBean(Jobs.class).events()).containsExactly("a", "b");
        });
  }

  @Aspect
  @EnableAspectJAutoProxy
  @org.springframework.core.annotation.Order(Integer.MIN_VALUE + 10)
  static class Counting {
    final AtomicInteger calls = new AtomicInteger();

    @Around("execution(void hit(int)) || execution(void create(int))")
    Object count(ProceedingJoinPoint call) throws Throwable {
      calls.incrementAndGet();
      return call.proceed();
    }
  }

  @Test
  void aspect_jdkProxiesConfigured_runsInsideGuard() {
    createInMemory(WebOrders.class, Counting.class)
        .run(context -> {
          assertGuarded(() -> context.getBean(WebOrders.class).create(1));
          assertThat(context.getBean(Counting.class).calls).hasValue(1);
        });
  }

  @Async
  static class Mailer {
    @RepeatExecuteLimit(keys = "#id", durationTime = 60)
    CompletableFuture<String> send(int id) {
      return completedFuture(Thread.currentThread().getName());
    }
  }

  @EnableAsync
  @EnableScheduling
  static class Asynchronous {}

  @Test
  void asyncClass_futureCompletes_isDone() {
    createInMemory(Mailer.class, Asynchronous.class)
        .run(context -> {
          Mailer mailer = context.getBean(Mailer.class);
          assertThat(mailer.send(1).join()).isNotEqualTo(Thread.currentThread().getName());
          assertThatThrownBy(mailer.send(1)::join).hasCauseInstanceOf(AlreadyDoneException.class);
        });
  }

  @Validated
  static class Signups {
    @RepeatExecuteLimit(keys = "#mail", durationTime = 60)
    public void add(@NotNull String mail) {}
  }

  @Test
  void validation_invalidArgument_runsBeforeGuard() {
    createInMemory(Signups.class)
        .withBean(MethodValidationPostProcessor.class)
        .run(context -> {
          Signups signups = context.getBean(Signups.class);
          assertThatThrownBy(() -> signups.add(null))
              .isInstanceOf(jakarta.validation.ConstraintViolationException.class);
          assertGuarded(() -> signups.add("a"));
        });
  }

  static class Tenants {
    static final ThreadLocal<String> current = new ThreadLocal<>();

    @RepeatExecuteLimit(keys = {})
    CompletableFuture<String> who() {
      return completedFuture(current.get() + " " + org.slf4j.MDC.get("trace"));
    }
  }

  @Test
  void asyncMethod_otherThread_seesCallerThreadLocals() {
    TaskDecorator decorator =
        task -> {
          String tenant = Tenants.current.get();
          return () -> {
            Tenants.current.set(tenant);
            task.run();
            Tenants.current.remove();
          };
        };
    try (RedisServer redis = RedisServer.start()) {
      TestApplications.createRunner(Tenants.class)
          .withBean(TaskDecorator.class, () -> decorator)
          .withPropertyValues("spring.data.redis.url=" + redis.getUrl())
          .run(context -> {
            Tenants.current.set("acme");
            org.slf4j.MDC.put("trace", "7");
            assertThat(context.getBean(Tenants.class).who().join()).isEqualTo("acme 7");
          });
    } finally {
      Tenants.current.remove();
      org.slf4j.MDC.clear();
    }
  }
}
