package dev.repeatlimit.bench.jmh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.bench.guards.PurchaseService;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Store;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.springframework.jdbc.core.JdbcTemplate;

/** First calls on the SQL store, and as one INSERT and one UPDATE on the same table. */
@State(Scope.Benchmark)
public class SqlBenchmark {
  private static final byte[] LOCK_RECORD = "1|run|0123456789abcdef".getBytes(UTF_8);
  private static final byte[] COMPLETION_RECORD = "1|done|0123456789abcdef".getBytes(UTF_8);

  private PurchaseService service;
  private FeatureService features;
  private JdbcTemplate statements;

  @Setup
  public void setUp(ServerState server) {
    Store store = server.createStore();
    service = GuardImplementation.createWrapper(Idempotency.create(store));
    features = FeatureService.createWrapper(store);
    statements = new JdbcTemplate(server.createPool());
  }

  @Benchmark
  public void callStore(KeyGenerator keys) {
    keys.callOnce(service::callWithDuration);
  }

  @Benchmark
  public void callStoreWithShortDuration(KeyGenerator keys) {
    keys.callOnce(features::callWithShortDuration);
  }

  @Benchmark
  public void callPlainStatements(KeyGenerator keys) {
    Purchase order = keys.nextPurchase();
    byte[] key =
        ("plain:createOrder:" + order.getUserId() + ":" + order.getProgramId()).getBytes(UTF_8);
    long now = System.currentTimeMillis();
    statements.update(
        "INSERT INTO repeatlimit_record VALUES (?, ?, ?)", key, LOCK_RECORD, now + 30_000);
    order.run();
    statements.update(
        "UPDATE repeatlimit_record SET record_value = ?, expires_at = ? WHERE record_key = ?",
        COMPLETION_RECORD,
        now + 3_600_000,
        key);
  }
}
