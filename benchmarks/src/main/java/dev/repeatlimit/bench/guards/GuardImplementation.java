package dev.repeatlimit.bench.guards;

import com.baomidou.lock.DefaultLockFailureStrategy;
import com.baomidou.lock.DefaultLockKeyBuilder;
import com.baomidou.lock.LockTemplate;
import com.baomidou.lock.aop.LockAnnotationAdvisor;
import com.baomidou.lock.aop.LockInterceptor;
import com.baomidou.lock.executor.RedissonLockExecutor;
import com.baomidou.lock.spring.boot.autoconfigure.Lock4jProperties;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.redis.RedissonStore;
import dev.repeatlimit.testing.RespConnection;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.springframework.aop.aspectj.annotation.AspectJProxyFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** A way to guard {@link PurchaseService}. */
public enum GuardImplementation {
  REPEATLIMIT,
  REPEATLIMIT_NO_DURATION,
  PLAIN_API,
  SPRING_BEAN,
  CLASSIC,
  LOCK4J,
  TWO_SCRIPTS,
  SET_NX,
  BLOCKING_SOCKET,
  BATCHED_SOCKET,
  BATCHED_REDISSON,
  BATCHED_REDISSON_NO_DURATION;

  static final int DURATION_SECONDS = 3600;

  public boolean writesCompletionRecord() {
    return this != REPEATLIMIT_NO_DURATION
        && this != LOCK4J
        && this != BATCHED_REDISSON_NO_DURATION;
  }

  /** Returns the guarded method on {@code client}, with default settings. */
  public Consumer<Purchase> createGuardedMethod(RedissonClient client) {
    return switch (this) {
      case REPEATLIMIT -> createWrapper(createIdempotency(client))::callWithDuration;
      case REPEATLIMIT_NO_DURATION -> createWrapper(createIdempotency(client))::callWithoutDuration;
      case PLAIN_API -> new PlainApiGuard(client);
      case SPRING_BEAN -> createSpringBean(client)::callWithDuration;
      case CLASSIC -> createClassicProxy(client)::callWithAspect;
      case LOCK4J -> createLock4jProxy(client)::callWithLock4j;
      case TWO_SCRIPTS -> new TwoScriptGuard(client);
      case SET_NX ->
          order ->
              runIfClaimed(
                  client
                      .getBucket("nx:" + order.getKey(), StringCodec.INSTANCE)
                      .setIfAbsent("1", Duration.ofSeconds(DURATION_SECONDS)),
                  order);
      case BLOCKING_SOCKET -> createBlockingSocketGuard(client);
      case BATCHED_SOCKET -> new SocketBatchingBaseline(getRedisPort(client));
      case BATCHED_REDISSON, BATCHED_REDISSON_NO_DURATION ->
          new RedissonBatchingBaseline(client, writesCompletionRecord());
    };
  }

  public static PurchaseService createWrapper(Idempotency idempotency) {
    return PurchaseServiceIdempotent.wrap(new PurchaseService(), idempotency);
  }

  private static Idempotency createIdempotency(RedissonClient client) {
    return Idempotency.create(RedissonStore.create(client));
  }

  private static PurchaseService createSpringBean(RedissonClient client) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    context.registerBean(RedissonClient.class, () -> client);
    context.register(
        PurchaseService.class, dev.repeatlimit.spring.RepeatLimitAutoConfiguration.class);
    context.refresh();
    return context.getBean(PurchaseService.class);
  }

  private static PurchaseService createClassicProxy(RedissonClient client) {
    AspectJProxyFactory proxy = new AspectJProxyFactory(new PurchaseService());
    proxy.addAspect(new ClassicAspect(client));
    return proxy.getProxy();
  }

  private static PurchaseService createLock4jProxy(RedissonClient client) {
    Lock4jProperties properties = new Lock4jProperties();
    properties.setRetryInterval(0L);
    LockTemplate template = new LockTemplate();
    template.setProperties(properties);
    template.setExecutors(List.of(new RedissonLockExecutor(client)));
    LockInterceptor interceptor =
        new LockInterceptor(
            template,
            List.of(new DefaultLockKeyBuilder(new DefaultListableBeanFactory())),
            List.of(new DefaultLockFailureStrategy()),
            properties);
    try {
      template.afterPropertiesSet();
      interceptor.afterPropertiesSet();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    AspectJProxyFactory proxy = new AspectJProxyFactory(new PurchaseService());
    proxy.addAdvisor(new LockAnnotationAdvisor(interceptor, 0));
    return proxy.getProxy();
  }

  /** The returned guard is not thread-safe. */
  private static Consumer<Purchase> createBlockingSocketGuard(RedissonClient client) {
    RespConnection redis = new RespConnection(getRedisPort(client));
    return order -> {
      String key = "socket:" + order.getKey();
      runIfClaimed(redis.call("SET", key, "run", "NX", "EX", "30").equals("OK"), order);
      redis.call("SET", key, "done", "EX", "" + DURATION_SECONDS);
    };
  }

  private static int getRedisPort(RedissonClient client) {
    return URI.create(client.getConfig().useSingleServer().getAddress()).getPort();
  }

  private static void runIfClaimed(boolean claimed, Purchase order) {
    if (!claimed) {
      throw new DuplicateRejectedException();
    }
    order.run();
  }
}
