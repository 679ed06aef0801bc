package dev.repeatlimit.runtime.redis;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.OutcomeUnknownException;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.StoreUnavailableException;
import dev.repeatlimit.runtime.StoredFormat;
import dev.repeatlimit.testing.Polling;
import dev.repeatlimit.testing.RedisServer;
import dev.repeatlimit.testing.RespConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RedissonClient;

class RedissonStoreTest extends RedisTestBase {
  /** The commands that clients send while the code runs, without those inside scripts. */
  private List<String> recordCommands(Runnable code) {
    try (RespConnection monitor = new RespConnection(redis.getPort())) {
      monitor.call("MONITOR");
      code.run();
      redis.command("ECHO", "the end");
      return Stream.generate(monitor::read)
          .takeWhile(line -> !line.contains("the end"))
          .filter(line -> !line.contains(" lua]") && !line.contains("\"PING\""))
          .map(line -> line.split("\"", 3)[1])
          .toList();
    }
  }

  @Test
  void commandCount_firstCallOrDuplicate_isAtMostTwo() {
    Operation<Object> remoteOperation = createBuilder(remote).build();
    List<Call<Object>> running = new ArrayList<>();
    assertThat(recordCommands(() -> running.add(operation.begin(KEY)))).containsExactly("EVALSHA");
    assertThat(
            recordCommands(
                () -> assertThat(tryCall(operation, KEY)).isEqualTo(InProgressException.class)))
        .isEmpty();
    assertThat(
            recordCommands(() ->
                assertThat(tryCall(remoteOperation, KEY)).isEqualTo(InProgressException.class)))
        .hasSize(1);
    assertThat(recordCommands(() -> running.get(0).returned(null))).containsExactly("EVALSHA");
    assertThat(
            recordCommands(() ->
                assertThat(tryCall(remoteOperation, KEY)).isEqualTo(AlreadyDoneException.class)))
        .hasSize(1);
    assertThat(redis.command("KEYS", "*")).isEqualTo("repeatlimit:op:k");
  }

  @Test
  void batch_oneWrongTypeKey_failsOnlyThatCall() {
    redis.command("LPUSH", "repeatlimit:op:100", "not ours");
    proxy.delayReplies(50);
    List<CompletableFuture<Object>> calls = new ArrayList<>();
    List<String> commands =
        recordCommands(() -> {
          IntStream.range(0, 200)
              .forEach(i ->
                  calls.add(
                      operation
                          .<Object>callAsync(Key.of(i), () -> completedFuture("ran"))
                          .exceptionally(Throwable::getClass)));
          calls.forEach(CompletableFuture::join);
        });
    assertThat(commands).hasSizeLessThan(100);
    assertThat(calls.remove(100).join()).isEqualTo(OutcomeUnknownException.class);
    assertThat(calls.stream().map(CompletableFuture::join)).containsOnly("ran");
  }

  @Test
  void applicationCode_afterReply_neverRunsOnNettyThread() {
    Set<String> threads = ConcurrentHashMap.newKeySet();
    proxy.delayReplies(20);
    Idempotency instance =
        fixture.createInstance(
            createStore(proxy.getRedisUrl()),
            b -> b.listener((name, event) -> threads.add(Thread.currentThread().getName())));
    for (int i = 0; i < 2; i++) { // A success, then a rejection.
      instance
          .operation("op")
          .build()
          .callAsync(KEY, () -> completedFuture(threads.add(Thread.currentThread().getName())))
          .whenComplete((value, failure) -> threads.add(Thread.currentThread().getName()))
          .handle((value, failure) -> 0)
          .join();
      tryCall(createBuilder(remote).build(), KEY);
    }
    assertThat(threads).contains("repeatlimit-worker").noneMatch(name -> name.contains("redisson"));
  }

  @Test
  void renewal_tenThousandCalls_needsNoThreadEach() {
    Idempotency instance =
        fixture.createInstance(
            createStore(redis.getUrl()),
            b -> b.lease(Duration.ofSeconds(3)).storeTimeout(Duration.ofSeconds(30)));
    Operation<Object> slow = createBuilder(instance).build();
    CompletableFuture<String> work = new CompletableFuture<>();
    List<CompletableFuture<String>> calls =
        IntStream.range(0, 10_000)
            .mapToObj(i -> slow.<String>callAsync(Key.of(i), () -> work))
            .toList();
    Polling.sleepMillis(5000);
    assertThat(redis.command("EVAL", "return #redis.call('KEYS', '*')", "0")).isEqualTo("10000");
    assertThat(Thread.activeCount()).isLessThan(200);
    work.complete("ran");
    calls.forEach(CompletableFuture::join);
    assertThat(fixture.events).hasSize(10_000).containsOnly(Event.SUCCEEDED);
  }

  @Test
  void create_evictingPolicyOrDeniedKeys_isRefused() {
    redis.command("CONFIG", "SET", "maxmemory", "100mb", "maxmemory-policy", "volatile-lru");
    assertThatThrownBy(() -> Idempotency.create(createStore(redis.getUrl())))
        .hasMessageContainingAll("maxmemory-policy volatile-lru", "noeviction", "allow-eviction");
    redis.command("ACL", "SETUSER", "default", "resetkeys", "~shop:*");
    assertThatThrownBy(
            () -> Idempotency.builder(createStore(redis.getUrl())).namespace("shop").build())
        .hasMessageContaining("volatile-lru");
    Store accepted =
        RedissonStore.create(createClient(RedisServer.createConfig(redis.getUrl())))
            .allowEviction();
    assertThat(
            tryCall(
                createBuilder(fixture.createInstance(accepted, b -> b.namespace("shop"))).build(),
                KEY))
        .isEqualTo("ran");
    assertThatThrownBy(() -> Idempotency.create(accepted))
        .hasMessageContaining("Allow the keys of the namespace");
  }

  @Test
  void format1Records_loaded_areRead() {
    StoredFormat.check(
        fixture,
        createStore(redis.getUrl()),
        "redis-1.txt",
        line -> redis.command(line.split("\t", 0)));
  }

  @Test
  void write_replicaConnected_waitsForIt() {
    try (RedisServer replica = redis.startReplica()) {
      Operation<Object> confirmed =
          createBuilder(
                  fixture.createInstance(
                      RedissonStore.create(
                          createClient(RedisServer.createConfig(redis.getUrl())),
                          Duration.ofMillis(300))))
              .build();
      Object seen = confirmed.call(KEY, () -> replica.command("GET", "repeatlimit:op:k"));
      assertThat(seen).asString().startsWith("1|run|");
      assertThat(replica.command("GET", "repeatlimit:op:k")).startsWith("1|done|");
      assertThat(recordCommands(() -> tryCall(confirmed, Key.of("next"))))
          .containsExactly("EVALSHA", "WAIT", "EVALSHA", "WAIT");

      replica.command("CLIENT", "PAUSE", "60000", "WRITE");
      assertThatThrownBy(() -> confirmed.begin(Key.of("lagging")))
          .isInstanceOf(StoreUnavailableException.class);
      assertThat(tryCall(createBuilder(remote).build(), KEY)).isEqualTo(AlreadyDoneException.class);
      replica.process().kill();
      waitUntil(
          "the master serves calls alone",
          () -> tryCall(confirmed, Key.of("lagging")).equals("ran"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-wait", "-info", "-@dangerous"})
  void replicaWait_commandForbidden_namesFix(String rule) {
    try (RedisServer replica = redis.startReplica()) {
      redis.command("ACL", "SETUSER", "default", rule);
      RedissonClient client = createClient(RedisServer.createConfig(redis.getUrl()));
      assertThatThrownBy(() -> Idempotency.create(RedissonStore.create(client)))
          .hasMessageContaining("set the replica wait to 0");
      waitUntil(
          "the health check of a running instance fails",
          () -> catchThrowable(remote::checkStore) instanceof StoreUnavailableException);
      if (!rule.equals("-wait")) {
        assertThatThrownBy(() -> Idempotency.create(RedissonStore.create(client, Duration.ZERO)))
            .hasMessageContainingAll("refuses INFO", "allow-eviction");
      }
      assertThat(
              tryCall(
                  createBuilder(
                          fixture.createInstance(
                              RedissonStore.create(client, Duration.ZERO).allowEviction()))
                      .build(),
                  KEY))
          .isEqualTo("ran");
      waitUntil(
          "it is replicated",
          () -> replica.command("GET", "repeatlimit:op:k").startsWith("1|done"));
    }
  }

  @Test
  void write_scriptsFlushedWithReplica_succeeds() {
    try (RedisServer _ = redis.startReplica()) {
      Operation<Object> replicated =
          createBuilder(fixture.createInstance(createStore(redis.getUrl()))).build();
      for (int i = 0; i < 3; i++) {
        assertThat(tryCall(replicated, Key.of(i))).isEqualTo("ran");
        redis.command("SCRIPT", "FLUSH");
      }
    }
  }

  @Test
  void write_replicaStopped_succeedsWithoutIncident() {
    try (RedisServer replica = redis.startReplica()) {
      Operation<Object> replicated =
          createBuilder(
                  fixture.createInstance(
                      createStore(redis.getUrl()), b -> b.storeTimeout(Duration.ofSeconds(10))))
              .build();
      replicated.run(KEY, replica.process()::suspend);
      assertThat(tryCall(replicated, Key.of("next"))).isEqualTo("ran");
      assertThat(fixture.events).containsOnly(Event.SUCCEEDED);
    }
  }

  @Test
  void write_replicaLoading_succeedsWithoutIt() {
    redis.command("EVAL", "for i = 1, 200 do redis.call('SET', i, i) end", "0");
    try (RedisServer replica =
        RedisServer.start(
            "--key-load-delay", "100000", "--loading-process-events-interval-bytes", "1024")) {
      replica.command("REPLICAOF", "127.0.0.1", "" + redis.getPort());
      waitUntil(
          "the master shows the replica",
          () -> redis.command("INFO", "replication").contains("state=online,offset=0"));
      Polling.sleepMillis(150);
      assertThat(
              recordCommands(
                  () -> assertThat(tryCall(createBuilder(remote).build(), KEY)).isEqualTo("ran")))
          .doesNotContain("WAIT");
    }
  }
}
