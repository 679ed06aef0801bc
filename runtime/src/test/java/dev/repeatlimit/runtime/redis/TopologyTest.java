package dev.repeatlimit.runtime.redis;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.Fixture;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.StoreUnavailableException;
import dev.repeatlimit.testing.RedisCluster;
import dev.repeatlimit.testing.RedisServer;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

@Tag("slow")
class TopologyTest {
  private final Fixture fixture = new Fixture();
  private RedissonClient client;

  @AfterEach
  void stop() {
    fixture.close();
    client.shutdown(0, 1, SECONDS);
  }

  private Idempotency createInstance() {
    return fixture.createInstance(RedissonStore.create(client));
  }

  @Test
  void sentinel_failover_keepsRecords() {
    try (RedisServer master = RedisServer.start();
        RedisServer replica = master.startReplica();
        RedisServer sentinel = RedisServer.startSentinel(master, "shop")) {
      waitUntil(
          "the sentinel knows the replica",
          () ->
              sentinel.command("SENTINEL", "REPLICAS", "shop").contains("master-link-status\nok"));
      Config config = new Config();
      config
          .useSentinelServers()
          .setMasterName("shop")
          .setCheckSentinelsList(false)
          .addSentinelAddress(sentinel.getUrl());
      client = Redisson.create(config);
      failOver(master, replica);
    }
  }

  @Test
  void cluster_failover_keepsRecords() {
    try (RedisCluster cluster = new RedisCluster()) {
      RedisServer master = cluster.getInitialOwner(cluster.getSlot("repeatlimit:op:k"));
      RedisServer replica = cluster.addReplicaOf(master);
      client = cluster.createClient();
      failOver(master, replica);
    }
  }

  private void failOver(RedisServer master, RedisServer replica) {
    Operation<Object> operation = createBuilder(createInstance()).build();
    Idempotency other = createInstance();
    IntStream.range(0, 100).forEach(i -> operation.run(Key.of(i), () -> {}));
    Call<Object> running = operation.begin(KEY);
    master.process().kill();
    waitUntil(
        "the replica is promoted",
        () -> replica.command("INFO", "replication").contains("role:master"));
    waitUntil(
        "the lock is seen",
        () -> tryCall(createBuilder(other).build(), KEY).equals(InProgressException.class));
    running.returned(null);
    waitUntil("the flag is written", () -> other.status("op", "k") == Status.DONE);
    assertThat(
            IntStream.range(0, 100).mapToObj(i -> tryCall(createBuilder(other).build(), Key.of(i))))
        .containsOnly(AlreadyDoneException.class);
    assertThat(fixture.events).doesNotContain(Event.LEASE_LOST);
  }

  @Test
  void cluster_oneMasterDown_servesOtherMasters() {
    try (RedisCluster cluster = new RedisCluster()) {
      client = cluster.createClient();
      Map<Boolean, List<Integer>> onDead =
          IntStream.range(0, 300)
              .boxed()
              .collect(
                  Collectors.partitioningBy(i ->
                      cluster
                          .getInitialOwner(cluster.getSlot("repeatlimit:op:" + i))
                          .equals(cluster.master(0))));
      Operation<Object> operation =
          createBuilder(
                  fixture.createInstance(
                      RedissonStore.create(client), b -> b.lease(Duration.ofSeconds(2))))
              .build();
      Call<Object> running = operation.begin(Key.of(onDead.get(false).removeFirst()));
      cluster.master(0).process().suspend();
      Function<Integer, CompletableFuture<String>> call =
          i -> operation.callAsync(Key.of(i), () -> completedFuture("ran"));
      List<CompletableFuture<String>> stuck = onDead.get(true).stream().map(call).toList();
      assertThat(onDead.get(false).stream().map(call).toList())
          .allMatch(healthy -> healthy.join().equals("ran"));
      assertThat(stuck).noneMatch(CompletableFuture::isDone);
      assertThat(stuck)
          .allSatisfy(refused ->
              assertThatThrownBy(refused::join)
                  .hasCauseInstanceOf(StoreUnavailableException.class));
      running.returned(null);
      assertThat(fixture.events).containsOnly(Event.SUCCEEDED, Event.STORE_UNAVAILABLE);
    }
  }

  @Test
  void claim_redirected_waitsForReplicaOfNewMaster() {
    try (RedisCluster cluster = new RedisCluster()) {
      RedisServer healthy = cluster.master(0);
      RedisServer lagging = cluster.master(1);
      RedisServer alone = cluster.master(2);
      cluster.addReplicaOf(healthy);
      RedisServer stalled = cluster.addReplicaOf(lagging);
      client = cluster.createClient();
      Store store = RedissonStore.create(client);
      Iterator<String> keys = IntStream.iterate(0, i -> i + 1).mapToObj(i -> "key" + i).iterator();
      Function<RedisServer, String> newKeyOn =
          master ->
              Stream.generate(keys::next)
                  .filter(key -> cluster.getInitialOwner(cluster.getSlot(key)).equals(master))
                  .findFirst()
                  .orElseThrow();
      Function<String, CompletableFuture<?>> claim =
          key -> store.claim(key, new byte[] {1}, 60_000);
      Consumer<String> assertRefused =
          key ->
              assertThatThrownBy(claim.apply(key)::join)
                  .hasMessageContaining("no replica confirmed");
      Stream.of(healthy, lagging, alone).map(newKeyOn).map(claim).forEach(CompletableFuture::join);
      stalled.command("CLIENT", "PAUSE", "600000", "WRITE");

      for (RedisServer from : List.of(healthy, alone)) {
        String key = newKeyOn.apply(from);
        cluster.moveSlot(cluster.getSlot(key), from, lagging, () -> assertRefused.accept(key));
        assertRefused.accept(key);
      }
      // A client that has only met a master with no replica, and has just counted remote.
      String first = newKeyOn.apply(alone);
      String counting = newKeyOn.apply(alone);
      cluster.moveSlot(
          cluster.getSlot(first),
          alone,
          lagging,
          () -> {
            Store fresh = RedissonStore.create(client);
            fresh.claim(counting, new byte[] {1}, 60_000).join();
            assertThatThrownBy(fresh.claim(first, new byte[] {1}, 60_000)::join)
                .hasMessageContaining("no replica confirmed");
          });
      String arriving = newKeyOn.apply(alone);
      cluster.moveSlot(
          cluster.getSlot(arriving),
          alone,
          healthy,
          () -> assertThat(claim.apply(arriving).join()).isNull());
      String leaving = newKeyOn.apply(lagging);
      String staying = newKeyOn.apply(lagging);
      cluster.moveSlot(
          cluster.getSlot(leaving),
          lagging,
          alone,
          () -> {
            assertThat(claim.apply(leaving).join()).isNull();
            assertRefused.accept(staying);
          });
    }
  }

  @Test
  void cluster_reshardedUnderLoad_runsEachKeyOnce() {
    try (RedisCluster cluster = new RedisCluster()) {
      cluster.addReplicaOf(cluster.master(1));
      client = cluster.createClient();
      Map<Integer, Integer> runs = new ConcurrentHashMap<>();

      List<Operation<Object>> instances =
          Stream.generate(() ->
                  createBuilder(createInstance()).skipDuplicates().waitFor(Fixture.MINUTE).build())
              .limit(2)
              .toList();
      for (int round = 0; round < 30; round++) {
        int first = round * 20;
        Runnable calls =
            () ->
                IntStream.range(0, 40)
                    .mapToObj(i ->
                        instances
                            .get(i % 2)
                            .callAsync(
                                Key.of(first + i / 2),
                                () -> completedFuture(runs.merge(first + i / 2, 1, Integer::sum))))
                    .toList()
                    .forEach(CompletableFuture::join);
        int slot = cluster.getSlot("repeatlimit:op:" + (first + 10));
        RedisServer from = cluster.getInitialOwner(slot);
        cluster.moveSlot(
            slot,
            from,
            cluster.master(from.equals(cluster.master(1)) ? 2 : 1),
            round % 2 == 0 ? calls : () -> {});
        calls.run();
      }
      assertThat(runs.values()).hasSize(600).containsOnly(1);
      assertThat(fixture.events).containsOnly(Event.SUCCEEDED, Event.SKIPPED);
    }
  }
}
