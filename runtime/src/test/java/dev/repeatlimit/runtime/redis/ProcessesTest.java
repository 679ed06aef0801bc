package dev.repeatlimit.runtime.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.runtime.Fixture;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.OperationBuilder;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.ConcurrentTasks;
import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.Polling;
import dev.repeatlimit.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

class ProcessesTest {
  @AutoClose private final RedisServer redis = RedisServer.start();

  @Test
  void threeJvms_sameKeys_runEachOnce() {
    List<ChildProcess> instances =
        Stream.generate(() -> ChildProcess.startJvm(CompetingCaller.class, redis.getUrl()))
            .limit(3)
            .toList();
    instances.forEach(instance -> instance.awaitOutput("ready"));
    instances.forEach(instance -> instance.sendLine("go"));
    List<String> runs =
        instances.stream()
            .flatMap(instance -> instance.awaitExit().lines())
            .filter(line -> line.startsWith("ran "))
            .toList();
    assertThat(runs).hasSize(10_000).doesNotHaveDuplicates();
  }

  @Test
  @Tag("slow")
  void heap_afterMillionKeys_isWithinCacheLimit() {
    String output = ChildProcess.startJvm(MillionKeys.class, redis.getUrl()).awaitExit();
    assertThat(redis.command("DBSIZE")).isEqualTo("1000000");
    assertThat(Long.parseLong(output.replaceAll("(?s).*grew (-?\\d+).*", "$1")))
        .isLessThan(16 << 20);
  }

  @Test
  @Tag("slow")
  void virtualThreads_oneCarrier_areNotPinned() {
    // With one carrier, a caller that waited pinned would keep the first call from ever ending.
    List<String> oneCarrier =
        List.of(
            "-Djdk.virtualThreadScheduler.parallelism=1",
            "-Djdk.virtualThreadScheduler.maxPoolSize=1");
    assertThat(
            ChildProcess.startJvm(
                    Executables.findJdkTool("java"),
                    oneCarrier,
                    VirtualCallers.class,
                    redis.getUrl())
                .awaitExit())
        .contains("runs 1");
  }

  private static void onRedis(String url, Scenario work) throws Exception {
    RedissonClient client = Redisson.create(RedisServer.createConfig(url));
    try (Idempotency instance =
        Idempotency.builder(RedissonStore.create(client))
            .storeTimeout(Duration.ofSeconds(30))
            .build()) {
      work.run(instance.operation("op").duration(Duration.ofMinutes(10)));
    } finally {
      client.shutdown(0, 1, SECONDS);
    }
  }

  private interface Scenario {
    void run(OperationBuilder<Object> operation) throws Exception;
  }

  public static final class CompetingCaller {
    public static void main(String[] arguments) throws Exception {
      onRedis(
          arguments[0],
          builder -> {
            Operation<Object> operation = builder.build();
            System.out.println("ready");
            System.in.read();
            ConcurrentTasks.runConcurrently(
                16,
                thread ->
                    () -> {
                      for (int i = 0; i < 10_000; i++) {
                        int key = (i + thread / 2 * 1250) % 10_000;
                        ConcurrentTasks.captureOutcome(() ->
                            operation.call(Key.of(key), () -> System.out.printf("ran %d%n", key)));
                      }
                      return null;
                    });
          });
    }

    private CompetingCaller() {}
  }

  public static final class MillionKeys {
    public static void main(String[] arguments) throws Exception {
      onRedis(
          arguments[0],
          builder -> {
            Operation<Object> operation = builder.build();
            long before = 0;
            for (int start = 0; start < 1_000_000; start += 2000) {
              IntStream.range(start, start + 2000)
                  .mapToObj(i -> operation.callAsync(Key.of(i), () -> completedFuture(i)))
                  .toList()
                  .forEach(CompletableFuture::join);
              before = start == 0 ? usedHeap() : before; // After the client has made its buffers.
            }
            System.out.println("grew " + (usedHeap() - before));
          });
    }

    private static long usedHeap() {
      for (int i = 0; i < 4; i++) {
        System.gc(); // Only every fourth run of this collector leaves no dead objects.
      }
      return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private MillionKeys() {}
  }

  public static final class VirtualCallers {
    public static void main(String[] arguments) throws Exception {
      onRedis(
          arguments[0],
          builder -> {
            Operation<Object> operation =
                builder.skipDuplicates().waitFor(Duration.ofSeconds(20)).build();
            Executor virtual =
                (Executor)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            AtomicInteger runs = new AtomicInteger();
            Runnable work = () -> Polling.sleepMillis(200L * runs.incrementAndGet());
            Stream.generate(() ->
                    CompletableFuture.runAsync(() -> operation.run(Fixture.KEY, work), virtual))
                .limit(500)
                .toList()
                .forEach(CompletableFuture::join);
            System.out.println("runs " + runs);
          });
    }

    private VirtualCallers() {}
  }
}
