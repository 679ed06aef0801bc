package dev.repeatlimit.runtime.redis;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.repeatlimit.runtime.Fixture;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.testing.FaultProxy;
import dev.repeatlimit.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A server of its own for one test: "local" reaches it through a proxy, and "remote" directly. */
abstract class RedisTestBase {
  static final Duration TIMEOUT = Duration.ofSeconds(1);

  final Fixture fixture = new Fixture();
  final RedisServer redis = RedisServer.start();
  final FaultProxy proxy = new FaultProxy(redis.getPort());
  private final List<RedissonClient> clients = new ArrayList<>();
  final Idempotency local =
      fixture.createInstance(createStore(proxy.getRedisUrl()), b -> b.storeTimeout(TIMEOUT));
  final Idempotency remote = fixture.createInstance(createStore(redis.getUrl()));
  final Operation<Object> operation = Fixture.createBuilder(local).build();

  final Store createStore(String url) {
    return RedissonStore.create(createClient(RedisServer.createConfig(url)));
  }

  final RedissonClient createClient(Config config) {
    config.setNettyThreads(4).useSingleServer().setConnectionMinimumIdleSize(2);
    clients.add(Redisson.create(config));
    return clients.get(clients.size() - 1);
  }

  @BeforeEach
  void warmUp() {
    waitUntil(
        "a call works",
        () -> Fixture.tryCall(local.operation("warm").build(), Fixture.KEY).equals("ran"));
    remote.status("warm", "k");
    fixture.events.clear();
  }

  void awaitStatus(Status status) {
    waitUntil("the key is " + status, () -> remote.status("op", "k") == status);
  }

  @AfterEach
  void stop() throws IOException {
    fixture.close();
    clients.forEach(client -> client.shutdown(0, 1, SECONDS));
    proxy.close();
    redis.close();
  }
}
