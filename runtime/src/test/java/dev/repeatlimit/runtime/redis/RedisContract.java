package dev.repeatlimit.runtime.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.StoreContract;
import dev.repeatlimit.testing.RedisServer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterAll;
import org.redisson.api.RedissonClient;

/** The store contract on one server. */
abstract class RedisContract extends StoreContract {
  private static final Deque<Runnable> stops = new ArrayDeque<>();
  private static Store store;

  static void connect(RedissonClient client, Runnable stopServers) {
    stops.push(stopServers);
    stops.push(() -> client.shutdown(0, 1, SECONDS));
    store = RedissonStore.create(client);
  }

  static void connect(RedisServer server) {
    connect(server.createClient(), server::close);
  }

  @AfterAll
  static void stop() {
    while (!stops.isEmpty()) {
      stops.pop().run();
    }
  }

  @Override
  protected Store store() {
    return store;
  }
}
