package dev.repeatlimit.spring;

import static dev.repeatlimit.testing.Polling.sleepMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RedissonClient;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import reactor.core.publisher.Mono;

/**
 * Closing the context loses no completion record, and rejects no task that an executor still runs.
 */
class ShutdownTest {
  static class Jobs {
    private final Semaphore started = new Semaphore(0);

    @RepeatExecuteLimit(name = "job", keys = "#id", durationTime = 60)
    void run(String id) {
      started.release();
      sleepMillis(300);
    }

    @RepeatExecuteLimit(name = "job", keys = "#id", durationTime = 60)
    Mono<Long> runLater(String id) {
      started.release();
      return Mono.delay(Duration.ofMillis(1500));
    }

    void awaitStarts(int count) {
      started.acquireUninterruptibly(count);
    }
  }

  static class Infrastructure {
    /** Created first, so that Spring would destroy it last. */
    @Bean
    ThreadPoolTaskExecutor jobExecutor() {
      ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
      executor.setWaitForTasksToCompleteOnShutdown(true);
      executor.setAwaitTerminationSeconds(20);
      return executor;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void close_callsRunningAndQueued_recordsAll(boolean hasClientBean) {
    try (RedisServer redis = RedisServer.start()) {
      ApplicationContextRunner runner =
          TestApplications.createRunner(Infrastructure.class, Jobs.class)
              .withPropertyValues(
                  "spring.data.redis.url=" + redis.getUrl(), "repeatlimit.shutdown-timeout=20s");
      (hasClientBean
              ? runner.withBean(
                  RedissonClient.class,
                  redis::createClient,
                  definition -> definition.setDestroyMethodName("shutdown"))
              : runner)
          .run(context -> {
            Jobs jobs = context.getBean(Jobs.class);
            jobs.runLater("reactive").subscribe();
            List.of("running", "queued")
                .forEach(id ->
                    context.getBean(ThreadPoolTaskExecutor.class).execute(() -> jobs.run(id)));
            jobs.awaitStarts(2);
          });
      assertThat(List.of("reactive", "running", "queued"))
          .allMatch(id -> redis.command("GET", "repeatlimit:job:" + id).startsWith("1|done"));
    }
  }
}
