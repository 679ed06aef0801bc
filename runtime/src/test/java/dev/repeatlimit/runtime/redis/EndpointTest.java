package dev.repeatlimit.runtime.redis;

import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.sleepMillis;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Fixture;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.internal.redis.EndpointProbe;
import dev.repeatlimit.runtime.internal.redis.RedissonScriptClient;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.ConcurrentTasks;
import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.RedisServer;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** One endpoint that is not one plain Redis: a sharding proxy, a slot check, or a name mapper. */
@Tag("slow")
class EndpointTest {
  private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
  private static final int KEY_COUNT = 400;

  private final Fixture fixture = new Fixture();
  private RedissonClient client;

  @AfterEach
  void shutDown() {
    fixture.close();
    client.shutdown(0, 1, SECONDS);
  }

  /** Sends each key through two instances, from concurrent threads so that requests are batched. */
  private void assertEachKeyRunsOnce(Config config, String tenant) {
    client = client == null ? Redisson.create(config) : client;
    for (Object expected : List.of("ran", AlreadyDoneException.class)) {
      Operation<Object> operation =
          createBuilder(fixture.createInstance(RedissonStore.create(client))).build();
      List<Object> outcomes =
          ConcurrentTasks.runConcurrently(
              16,
              thread ->
                  () -> {
                    TENANT.set(tenant);
                    return IntStream.range(0, KEY_COUNT)
                        .filter(i -> i % 16 == thread)
                        .mapToObj(i -> tryCall(operation, Key.of(i)))
                        .distinct()
                        .toList();
                  });
      assertThat(outcomes).containsOnly(List.of(expected));
    }
    assertThat(fixture.events).noneMatch(IdempotencyListener.Event::isIncident);
  }

  @Test
  void shardingProxy_concurrentCalls_runEachKeyOnce() {
    int port = Executables.findFreePort();
    try (RedisServer first = RedisServer.start();
        RedisServer second = RedisServer.start();
        ChildProcess _ = RedisServer.startShardingProxy(port, first, second)) {
      assertEachKeyRunsOnce(RedisServer.createConfig("redis://127.0.0.1:" + port), "");
      assertThat(List.of(first, second))
          .allMatch(
              shard -> shard.command("KEYS", "repeatlimit:op:*").lines().count() > KEY_COUNT / 10);
    }
  }

  @Test
  void shardingProxy_hashTagInPrefix_isNotTakenForUnsharded() {
    int port = Executables.findFreePort();
    try (RedisServer server = RedisServer.start();
        ChildProcess _ = RedisServer.startShardingProxy(port, server)) {
      client = Redisson.create(RedisServer.createConfig("redis://127.0.0.1:" + port));
      for (String prefix : List.of("tenant:repeatlimit", "{tenant}:repeatlimit")) {
        EndpointProbe probe = new EndpointProbe(new RedissonScriptClient(client));
        probe.setKeyPrefix(prefix);
        assertThat(probe.probeSharding().join()).isTrue();
        assertThat(probe.isUnsharded()).isEqualTo(prefix.startsWith("tenant"));
      }
    }
  }

  @Test
  void shardingProxy_shardEvictsOrHasReplica_isRefusedWithFix() {
    int port = Executables.findFreePort();
    try (RedisServer first = RedisServer.start();
        RedisServer second =
            RedisServer.start("--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru");
        ChildProcess _ = RedisServer.startShardingProxy(port, first, second)) {
      client = Redisson.create(RedisServer.createConfig("redis://127.0.0.1:" + port));
      assertThatThrownBy(() -> Idempotency.create(RedissonStore.create(client)))
          .hasMessageContaining("allkeys-lru");
      try (RedisServer _ = first.startReplica();
          RedisServer _ = second.startReplica()) {
        assertThatThrownBy(() -> Idempotency.create(RedissonStore.create(client).allowEviction()))
            .hasMessageContaining("set the replica wait to 0");
        Idempotency unreplicated =
            fixture.createInstance(RedissonStore.create(client, Duration.ZERO).allowEviction());
        waitUntil(
            "a call runs",
            () -> tryCall(createBuilder(unreplicated).build(), Key.of(1)).equals("ran"));
      }
    }
  }

  @Test
  void slotCheckingEndpoint_concurrentCalls_runEachKeyOnce() {
    try (RedisServer server = RedisServer.start("--cluster-enabled", "yes")) {
      server.command("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
      waitUntil(
          "the cluster is up",
          () -> server.command("CLUSTER", "INFO").contains("cluster_state:ok"));
      assertEachKeyRunsOnce(RedisServer.createConfig(server.getUrl()), "");
    }
  }

  @Test
  void nameMapper_readsThreadLocal_isAppliedOnceOnCallingThread()
      throws ReflectiveOperationException {
    try (RedisServer server = RedisServer.start()) {
      Config config = RedisServer.createConfig(server.getUrl());
      setTenantMapper(config);
      assertEachKeyRunsOnce(config, "a");
      assertEachKeyRunsOnce(config, "b");
      TENANT.set("a");
      createBuilder(
              fixture.createInstance(
                  RedissonStore.create(client), b -> b.lease(Duration.ofMillis(900))))
          .build()
          .run(Key.of("renewed"), () -> sleepMillis(1500));
      TENANT.remove();
      assertThat(fixture.events).noneMatch(IdempotencyListener.Event::isIncident);
      assertThat(server.command("KEYS", "*").lines())
          .hasSize(2 * KEY_COUNT + 1)
          .allMatch(key -> key.matches("[ab]:repeatlimit:op:\\w+"));
    }
  }

  /** By reflection, because the interface and its setter moved between Redisson 3 and 4. */
  private static void setTenantMapper(Config config) throws ReflectiveOperationException {
    Object target =
        Arrays.stream(Config.class.getMethods())
                .anyMatch(method -> method.getName().equals("setNameMapper"))
            ? config
            : config.useSingleServer();
    Method setter =
        Arrays.stream(target.getClass().getMethods())
            .filter(method -> method.getName().equals("setNameMapper"))
            .findFirst()
            .orElseThrow();
    setter.invoke(
        target,
        java.lang.reflect.Proxy.newProxyInstance(
            Config.class.getClassLoader(),
            setter.getParameterTypes(),
            (_, method, arguments) ->
                method.getName().equals("map") && TENANT.get() != null
                    ? TENANT.get() + ":" + arguments[0]
                    : arguments[0]));
  }
}
