package dev.repeatlimit.bench.jmh;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.guards.PurchaseService;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.jdbc.JdbcStore;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import dev.repeatlimit.testing.DatabaseServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** First calls on a store whose size has just changed by orders of magnitude. */
public class LoadChangeBenchmark {
  @Benchmark
  public void callAfterLoadSpike(ExpiringStore store, KeyGenerator keys) {
    keys.callOnce(store.purchases::callWithoutDuration);
  }

  @Benchmark
  public void callAfterIdlePeriod(VacuumedTable store, KeyGenerator keys) {
    keys.callOnce(store.purchases::callWithDuration);
  }

  /** An in-memory store whose half a million keys are about to expire. */
  @State(Scope.Benchmark)
  public static class ExpiringStore {
    private PurchaseService purchases;

    @Setup
    public void fillStore() {
      InMemoryStore store = InMemoryStore.create();
      for (int i = 0; i < 500_000; i++) {
        store.claim("spike:" + i, new byte[1], 1000).join();
      }
      purchases = GuardImplementation.createWrapper(Idempotency.create(store));
    }
  }

  /** A table that autovacuum has found empty. */
  @State(Scope.Benchmark)
  public static class VacuumedTable {
    private PurchaseService purchases;

    @Setup
    public void vacuumTable(ServerState server) throws SQLException {
      DataSource pool = DatabaseServer.createPool(server.url, 10);
      purchases =
          GuardImplementation.createWrapper(
              Idempotency.create(JdbcStore.create(pool).createTable()));
      try (Connection connection = pool.getConnection();
          Statement statement = connection.createStatement()) {
        statement.execute("VACUUM ANALYZE repeatlimit_record");
      }
    }
  }
}
