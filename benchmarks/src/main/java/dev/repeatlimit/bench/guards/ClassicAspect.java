package dev.repeatlimit.bench.guards;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.reflect.MethodSignature;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RBucket;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.ExpressionParser;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** The conventional guard: SpEL keys, a local lock, an {@code RLock} and a completion record. */
@Aspect
public class ClassicAspect {
  public static final ExpressionParser PARSER = new SpelExpressionParser();
  private static final ParameterNameDiscoverer NAMES = new DefaultParameterNameDiscoverer();

  @Target(ElementType.METHOD)
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Limit {
    String name();

    String[] keys();

    long durationTime();
  }

  private final RedissonClient client;
  private final Cache<String, ReentrantLock> localLocks =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofHours(2)).build();

  ClassicAspect(RedissonClient client) {
    this.client = client;
  }

  public static String buildKey(
      Limit limit, Method method, Object[] arguments, Function<String, Expression> parser) {
    EvaluationContext context = new MethodBasedEvaluationContext(null, method, arguments, NAMES);
    StringJoiner key = new StringJoiner(":").add(limit.name());
    for (String path : limit.keys()) {
      key.add(String.valueOf(parser.apply(path).getValue(context)));
    }
    return key.toString();
  }

  @Around("@annotation(limit)")
  public @Nullable Object guard(ProceedingJoinPoint call, Limit limit) throws Throwable {
    Method method = ((MethodSignature) call.getSignature()).getMethod();
    String key = buildKey(limit, method, call.getArgs(), PARSER::parseExpression);
    RBucket<String> completionRecord = client.getBucket("repeat_flag:" + key, StringCodec.INSTANCE);
    rejectIf(completionRecord.get() != null);
    ReentrantLock localLock = localLocks.get(key, _ -> new ReentrantLock());
    rejectIf(!localLock.tryLock());
    try {
      RLock lock = client.getLock("repeat_lock:" + key);
      rejectIf(!lock.tryLock(0, TimeUnit.SECONDS));
      try {
        rejectIf(completionRecord.get() != null);
        Object result = call.proceed();
        writeCompletionRecord(completionRecord, limit);
        return result;
      } finally {
        lock.unlock();
      }
    } finally {
      localLock.unlock();
    }
  }

  private static void writeCompletionRecord(RBucket<String> completionRecord, Limit limit) {
    try {
      completionRecord.set("success", Duration.ofSeconds(limit.durationTime()));
    } catch (RuntimeException ignored) {
      // As in typical aspects, the caller receives its result even if this write fails.
    }
  }

  private static void rejectIf(boolean duplicate) {
    if (duplicate) {
      throw new DuplicateRejectedException();
    }
  }
}
