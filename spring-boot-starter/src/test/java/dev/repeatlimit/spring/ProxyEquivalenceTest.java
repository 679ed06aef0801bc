package dev.repeatlimit.spring;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.RepeatExecuteLimit;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.AopContext;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.event.EventListener;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.context.junit.jupiter.web.SpringJUnitWebConfig;
import org.springframework.test.util.AopTestUtils;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/**
 * One application has each bean twice: guarded, and behind a plain Spring proxy. Both must agree.
 */
@SpringJUnitWebConfig(ProxyEquivalenceTest.Application.class)
@TestPropertySource(properties = "repeatlimit.store=memory")
class ProxyEquivalenceTest {
  @Retention(RetentionPolicy.RUNTIME)
  @interface RequiresLogin {}

  /** Selects the beans that get a plain Spring proxy. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Proxied {}

  @Retention(RetentionPolicy.RUNTIME)
  @interface Marker {}

  abstract static class Subject {
    private String label = "real";
    final AtomicInteger tickCount = new AtomicInteger();
    final List<String> events = new CopyOnWriteArrayList<>();

    public abstract String create(String id);

    public abstract Subject getSelf(int id);

    public abstract CompletableFuture<Object> getCurrentProxyAsync(int id);

    public abstract void runAsAdministrator(int id);

    public String getLabel() {
      return label;
    }

    public Object getCurrentProxy() {
      return AopContext.currentProxy();
    }

    public int getTickCount() {
      return tickCount.get();
    }

    public List<String> getEvents() {
      return events;
    }
  }

  record OrderEvent(String id) {}

  @Marker
  @RestController
  @RequestMapping("/guarded")
  static class Guarded extends Subject {
    @Override
    @RequiresLogin
    @GetMapping("/create")
    @RepeatExecuteLimit(keys = "#id")
    public String create(@Marker @RequestParam String id) {
      return "created";
    }

    @RequiresLogin
    @GetMapping("/list")
    public String list() {
      return "orders";
    }

    @Override
    @RepeatExecuteLimit(keys = "#id")
    @SuppressWarnings("repeatlimit:bypass")
    public Subject getSelf(int id) {
      return this;
    }

    @Override
    @RepeatExecuteLimit(keys = "#id")
    public CompletableFuture<Object> getCurrentProxyAsync(int id) {
      return completedFuture(AopContext.currentProxy());
    }

    @Override
    @PreAuthorize("hasRole('ADMIN')")
    @RepeatExecuteLimit(keys = "#id")
    public void runAsAdministrator(int id) {}

    @Scheduled(fixedDelay = 20)
    @RepeatExecuteLimit(keys = {})
    void tick() {
      tickCount.incrementAndGet();
    }

    @EventListener
    @RepeatExecuteLimit(keys = "#event")
    void onOrder(OrderEvent event) {
      events.add(event.id());
    }
  }

  @Marker
  @RestController
  @RequestMapping("/plain")
  static class Plain extends Subject {
    @Override
    @RequiresLogin
    @GetMapping("/create")
    public String create(@Marker @RequestParam String id) {
      return "created";
    }

    @RequiresLogin
    @GetMapping("/list")
    public String list() {
      return "orders";
    }

    @Override
    public Subject getSelf(int id) {
      return this;
    }

    @Override
    public CompletableFuture<Object> getCurrentProxyAsync(int id) {
      return completedFuture(AopContext.currentProxy());
    }

    @Override
    @PreAuthorize("hasRole('ADMIN')")
    public void runAsAdministrator(int id) {}

    @Scheduled(fixedDelay = 20)
    void tick() {
      tickCount.incrementAndGet();
    }

    @EventListener
    void onOrder(OrderEvent event) {
      events.add(event.id());
    }
  }

  /** Has no advice but the guard or the plain proxy's, is in a cycle, and is spied or scoped. */
  abstract static class Counter {
    private int count;

    int increment(int id) {
      return ++count;
    }

    abstract Object getCyclicReference();
  }

  @RequiresLogin
  @RestController
  static class GuardedCounter extends Counter {
    @Autowired(required = false)
    private GuardedPeer peer;

    @Override
    @GetMapping("/guarded/increment")
    @RepeatExecuteLimit(keys = "#id")
    int increment(@RequestParam int id) {
      return super.increment(id);
    }

    @Override
    Object getCyclicReference() {
      return peer.counter;
    }
  }

  @Proxied
  @RequiresLogin
  @RestController
  static class PlainCounter extends Counter {
    @Autowired(required = false)
    private PlainPeer peer;

    @Override
    @GetMapping("/plain/increment")
    int increment(@RequestParam int id) {
      return super.increment(id);
    }

    @Override
    Object getCyclicReference() {
      return peer.counter;
    }
  }

  static class GuardedPeer {
    @Autowired GuardedCounter counter;
  }

  static class PlainPeer {
    @Autowired PlainCounter counter;
  }

  static class GuardedCart implements IntUnaryOperator {
    private int count;

    @Override
    @RepeatExecuteLimit(keys = "#id")
    public int applyAsInt(int id) {
      return ++count;
    }
  }

  @Proxied
  static class PlainCart implements IntUnaryOperator {
    private int count;

    @Override
    public int applyAsInt(int id) {
      return ++count;
    }
  }

  @EnableWebMvc
  @EnableScheduling
  @EnableMethodSecurity
  @EnableAspectJAutoProxy(proxyTargetClass = true, exposeProxy = true)
  @ImportAutoConfiguration(RepeatLimitAutoConfiguration.class)
  @Import({
    Guarded.class,
    Plain.class,
    GuardedCounter.class,
    PlainCounter.class,
    GuardedPeer.class,
    PlainPeer.class
  })
  static class Application implements WebMvcConfigurer {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor plainAdvisor() {
      return new DefaultPointcutAdvisor(
          new AnnotationMatchingPointcut(Proxied.class),
          (MethodInterceptor) MethodInvocation::proceed);
    }

    @Bean
    @Scope(value = "request", proxyMode = ScopedProxyMode.TARGET_CLASS)
    GuardedCart guardedCart() {
      return new GuardedCart();
    }

    @Bean
    @Scope(value = "request", proxyMode = ScopedProxyMode.TARGET_CLASS)
    PlainCart plainCart() {
      return new PlainCart();
    }

    @Bean
    GuardedCart guardedSpy() {
      return new GuardedCart();
    }

    @Bean
    PlainCart plainSpy() {
      return new PlainCart();
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
      registry.addInterceptor(
          new HandlerInterceptor() {
            @Override
            public boolean preHandle(
                HttpServletRequest request, HttpServletResponse response, Object handler) {
              Method method = ((HandlerMethod) handler).getMethod();
              boolean denied =
                  method.isAnnotationPresent(RequiresLogin.class)
                      || method.getDeclaringClass().isAnnotationPresent(RequiresLogin.class);
              response.setStatus(denied ? 401 : 200);
              return !denied;
            }
          });
    }
  }

  @Autowired WebApplicationContext context;

  @MockitoSpyBean("guardedSpy")
  GuardedCart guardedSpy;

  @MockitoSpyBean("plainSpy")
  PlainCart plainSpy;

  @ParameterizedTest
  @ValueSource(strings = {"create?id=1", "list", "increment?id=1"})
  void handlerInterceptor_annotatedRoute_deniesAccess(String route) throws Exception {
    MockMvc mvc = MockMvcBuilders.webAppContextSetup(context).build();
    for (String prefix : List.of("/plain/", "/guarded/")) {
      assertThat(
              mvc.perform(MockMvcRequestBuilders.get(prefix + route))
                  .andReturn()
                  .getResponse()
                  .getStatus())
          .as(prefix)
          .isEqualTo(401);
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {Plain.class, Guarded.class})
  void handlerMethod_anyLevel_showsAnnotations(Class<?> type) {
    HandlerMethod handler =
        context.getBean(RequestMappingHandlerMapping.class).getHandlerMethods().values().stream()
            .filter(method ->
                method.getBeanType() == type && method.getMethod().getName().equals("create"))
            .findFirst()
            .orElseThrow()
            .createWithResolvedBean();
    assertThat(handler.getMethod().getDeclaringClass()).isEqualTo(type).hasAnnotation(Marker.class);
    assertThat(handler.getMethod().isAnnotationPresent(RequiresLogin.class)).isTrue();
    assertThat(handler.getMethod().getParameters()[0].isAnnotationPresent(Marker.class)).isTrue();
    assertThat(context.getBeansWithAnnotation(Marker.class).values())
        .contains(context.getBean(type));
  }

  @ParameterizedTest
  @ValueSource(classes = {Plain.class, Guarded.class, PlainCounter.class, GuardedCounter.class})
  void aopUtilities_proxy_reachUserClassInOneStep(Class<?> type) {
    Object bean = context.getBean(type);
    assertThat(AopUtils.isCglibProxy(bean)).isTrue();
    assertThat(
            List.<Class<?>>of(
                AopUtils.getTargetClass(bean),
                AopProxyUtils.ultimateTargetClass(bean),
                ClassUtils.getUserClass(bean),
                AopProxyUtils.getSingletonTarget(bean).getClass(),
                AopTestUtils.getTargetObject(bean).getClass(),
                AopTestUtils.getUltimateTargetObject(bean).getClass()))
        .containsOnly(type);
  }

  @ParameterizedTest
  @ValueSource(classes = {Plain.class, Guarded.class})
  void proxyIdentity_returnedOrExposed_isTheBean(Class<Subject> type) {
    Subject bean = context.getBean(type);
    assertThat(bean.getSelf(1)).isSameAs(bean);
    assertThat(bean.getCurrentProxy()).isSameAs(bean);
    assertThat(bean.getCurrentProxyAsync(1).join()).isSameAs(bean);
    ReflectionTestUtils.setField(bean, "label", "stub");
    assertThat(bean.getLabel()).isEqualTo("stub");
  }

  @ParameterizedTest
  @ValueSource(classes = {Plain.class, Guarded.class})
  void annotationDrivenFeatures_onProxy_apply(Class<Subject> type) {
    Subject bean = context.getBean(type);
    waitUntil("the job has run twice", () -> bean.getTickCount() >= 2);
    context.publishEvent(new OrderEvent(type.getName()));
    assertThat(bean.getEvents()).containsOnlyOnce(type.getName());
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken("user", "", "ROLE_USER"));
    try {
      assertThatThrownBy(() -> bean.runAsAdministrator(1))
          .isInstanceOf(AccessDeniedException.class);
    } finally {
      SecurityContextHolder.clearContext();
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {PlainCounter.class, GuardedCounter.class})
  void circularReference_injectedEarly_isTheBean(Class<Counter> type) {
    assertThat(context.getBean(type).getCyclicReference()).isSameAs(context.getBean(type));
  }

  @ParameterizedTest
  @ValueSource(strings = {"plainCart", "guardedCart"})
  void scopedBean_newRequest_hasNewState(String name) {
    IntUnaryOperator cart = context.getBean(name, IntUnaryOperator.class);
    assertThat(List.of(cart.applyAsInt(1), cart.applyAsInt(2))).containsExactly(1, 2);
    RequestContextHolder.setRequestAttributes(
        new ServletRequestAttributes(new MockHttpServletRequest()));
    assertThat(cart.applyAsInt(3)).isOne();
  }

  @Test
  void spyBean_stubbedAndVerified_seesCallsThroughProxy() {
    Map.<String, IntUnaryOperator>of("plainSpy", plainSpy, "guardedSpy", guardedSpy)
        .forEach((name, spy) -> {
          Mockito.doReturn(42).when(spy).applyAsInt(7);
          assertThat(context.getBean(name, IntUnaryOperator.class).applyAsInt(7)).isEqualTo(42);
          Mockito.verify(spy).applyAsInt(7);
        });
  }
}
