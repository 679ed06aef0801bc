package dev.repeatlimit.bench.jmh;

import com.zaxxer.hikari.HikariDataSource;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.jdbc.JdbcStore;
import dev.repeatlimit.runtime.redis.RedissonStore;
import dev.repeatlimit.testing.DatabaseServer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** The server that the runner has started for a benchmark. */
@State(Scope.Benchmark)
public class ServerState {
  private static final int POOL_SIZE = 10; // Hikari's default.
  private static final List<RedissonClient> clients = new CopyOnWriteArrayList<>();
  private static final List<Runnable> closeActions = new CopyOnWriteArrayList<>();

  /** A Redis, JDBC or HTTP URL, or Redis URLs after "cluster:" or "replicated:". */
  @Param("")
  public String url;

  /**
   * Empties Redis and closes all clients and pools. This is no JMH tear-down, because JMH spins
   * during one and would starve a blocked virtual thread.
   */
  public static void disconnectAll() {
    clients.stream().limit(1).forEach(client -> client.getKeys().flushallParallel());
    clients.forEach(RedissonClient::shutdown);
    clients.clear();
    closeActions.forEach(Runnable::run);
    closeActions.clear();
  }

  /** Returns the SQL store for a JDBC URL, and the Redis store for any other. */
  Store createStore() {
    if (!url.startsWith("jdbc:")) {
      return RedissonStore.create(createClient());
    }
    JdbcStore store = JdbcStore.create(createPool()).createTable();
    closeActions.add(store::close);
    return store;
  }

  DataSource createPool() {
    HikariDataSource pool = DatabaseServer.createPool(url, POOL_SIZE);
    closeActions.add(pool::close);
    return pool;
  }

  RedissonClient createClient() {
    Config config = new Config();
    if (url.startsWith("cluster:")) {
      config.useClusterServers().addNodeAddress(url.substring("cluster:".length()));
    } else if (url.startsWith("replicated:")) {
      config
          .useReplicatedServers()
          .addNodeAddress(url.substring("replicated:".length()).split(",", 0));
    } else {
      config.useSingleServer().setAddress(url);
    }
    RedissonClient client = Redisson.create(config);
    clients.add(client);
    return client;
  }
}
