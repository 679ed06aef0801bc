package dev.repeatlimit.runtime.jdbc;

import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.Fixture;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.StoreContract;
import dev.repeatlimit.runtime.StoredFormat;
import dev.repeatlimit.testing.ConcurrentTasks;
import dev.repeatlimit.testing.DatabaseServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The store contract, and what is asked of SQL besides, on one database. */
abstract class JdbcContract extends StoreContract {
  private static DatabaseServer server;
  private static String url;
  static HikariDataSource pool;
  static JdbcStore store;

  @AutoClose final Fixture fixture = new Fixture();
  final String id = UUID.randomUUID().toString();
  final Key key = Key.of(id);

  static void connect(DatabaseServer started) {
    server = started;
    connect(started.getUrl());
  }

  static void connect(String to) {
    url = to;
    pool = DatabaseServer.createPool(url, 10);
    store = JdbcStore.create(pool);
    assertThatThrownBy(store.read("k")::join).hasMessageContaining("repeatlimit_record is missing");
    store.createTable().createTable();
    Sql.run(pool, "CREATE TABLE effect (id VARCHAR(40))");
    if (server != null) {
      server.clearLog();
    }
  }

  @AfterAll
  static void stop() {
    store.close();
    pool.close();
    if (server != null) {
      String log = server.log();
      server.close();
      server = null;
      assertThat(log)
          .doesNotContainIgnoringCase("duplicate")
          .doesNotContainIgnoringCase("deadlock");
    }
  }

  @Override
  protected Store store() {
    return store;
  }

  static Connection beginTransaction() throws SQLException {
    Connection connection = pool.getConnection();
    connection.setAutoCommit(false);
    return connection;
  }

  Operation<Object> createOperationOn(Connection connection) {
    return createBuilder(createInstanceOn(connection)).build();
  }

  Idempotency createInstanceOn(Connection connection) {
    return fixture.createInstance(
        createStore(JdbcStore.sameTransaction(pool, Transactions.joining(() -> connection))));
  }

  private final List<JdbcStore> createdStores = new ArrayList<>();

  /** Registers {@code created}, so that its connections are closed after the test. */
  JdbcStore createStore(JdbcStore created) {
    createdStores.add(created);
    return created;
  }

  @AfterEach
  void closeStores() {
    fixture.close();
    createdStores.forEach(JdbcStore::close);
  }

  long countEffects() throws SQLException {
    return Sql.queryLong(pool, "SELECT COUNT(*) FROM effect WHERE id = '" + id + "'");
  }

  void write(Connection connection) {
    Sql.run(connection, "INSERT INTO effect VALUES ('" + id + "')");
  }

  @Test
  void batch_transactionLocksKeyRange_completesOtherRequests() throws SQLException {
    byte[] record = {1};
    List.of("a", "c", "e").forEach(suffix -> store.claim(id + suffix, record, 60_000).join());
    try (Connection locker = beginTransaction();
        PreparedStatement lockRange =
            locker.prepareStatement("DELETE FROM repeatlimit_record WHERE record_key = ?")) {
      lockRange.setBytes(1, (id + "b").getBytes(UTF_8));
      lockRange.executeUpdate();
      List<CompletableFuture<?>> replies = new ArrayList<>();
      store.sendTogether(() -> {
        replies.add(store.claim(id + "bb", record, 60_000));
        replies.add(store.replace(id + "e", record, new byte[] {2}, 60_000));
      });
      assertThat(replies.get(1).join()).isEqualTo(true);
      locker.rollback();
      assertThat(replies.get(0).join()).isNull();
    }
  }

  @Test
  void poolOfOne_usedByMethod_servesAllCalls() throws SQLException {
    try (HikariDataSource one = DatabaseServer.createPool(url, 1)) {
      Operation<Object> operation =
          createBuilder(fixture.createInstance(createStore(JdbcStore.create(one)))).build();
      ConcurrentTasks.runConcurrently(
          12,
          i ->
              () -> {
                operation.run(
                    Key.of(id, i / 2),
                    () -> Sql.run(one, "INSERT INTO effect VALUES ('" + id + "')"));
                return null;
              });
    }
    assertThat(countEffects()).isEqualTo(6);
  }

  @Test
  void serializablePool_concurrentClaims_allSucceed() {
    try (HikariDataSource strict = DatabaseServer.createPool(url, 8)) {
      strict.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
      JdbcStore serializable = JdbcStore.create(strict);
      byte[] lock = {1};

      List<CompletableFuture<Boolean>> calls =
          IntStream.range(0, 2000)
              .mapToObj(i ->
                  serializable
                      .claim(id + i, lock, 60_000)
                      .thenCompose(
                          held -> serializable.replace(id + i, lock, new byte[] {2}, 60_000)))
              .toList();

      assertThat(calls).allMatch(CompletableFuture::join);
      serializable.close();
    }
  }

  @Test
  void purge_expiredRows_deletesThem() throws SQLException {
    store.claim(id, new byte[1], 60_000).join();
    Sql.run(
        pool,
        "INSERT INTO repeatlimit_record VALUES "
            + IntStream.range(0, 1200)
                .mapToObj(i -> "('old" + i + "', 'x', 1)")
                .collect(joining(",")));
    waitUntil(
        "they are gone",
        () -> {
          store.claim(id, new byte[2], 1).join();
          return Sql.queryLong(pool, "SELECT COUNT(*) FROM repeatlimit_record WHERE expires_at = 1")
              == 0;
        });
    assertThat(store.read(id).join().record()).hasSize(1);
  }

  @Test
  void format1Rows_loaded_areRead() {
    StoredFormat.check(fixture, store, "rows-1.sql", line -> Sql.run(pool, line));
  }

  @Test
  @SuppressWarnings("ReferenceEquality")
  void calls_applicationPoolExhausted_succeed() throws SQLException {
    try (HikariDataSource busy = DatabaseServer.createPool(url, 3)) {
      for (DataSource source : List.of(busy, Sql.observeStatements(busy, _ -> {}))) {
        try (JdbcStore own = JdbcStore.create(source)) {
          Operation<Object> operation = createBuilder(fixture.createInstance(own)).build();
          own.read(id).join();
          try (Connection _ = busy.getConnection();
              Connection _ = source == busy ? busy.getConnection() : null;
              Connection _ = source == busy ? busy.getConnection() : null) {
            assertThat(tryCall(operation, Key.of(UUID.randomUUID()))).isEqualTo("ran");
          }
        }
      }
      waitUntil(
          "the reserved connections are returned",
          () -> busy.getHikariPoolMXBean().getActiveConnections() == 0);
    }
  }

  @Test
  void batch_oneRowLockedByOpenTransaction_completesOtherRequests() throws SQLException {
    byte[] lock = {1};
    List<String> keys = IntStream.range(0, 20).mapToObj(i -> id + i).toList();
    keys.forEach(each -> store.claim(each, lock, 60_000).join());
    try (Connection blocker = beginTransaction();
        JdbcStore batching = JdbcStore.create(pool)) {
      batching.initialize("", Fixture.MINUTE);
      try (PreparedStatement statement =
          blocker.prepareStatement(
              "UPDATE repeatlimit_record SET expires_at = expires_at + 1 WHERE record_key = ?")) {
        statement.setBytes(1, keys.get(7).getBytes(UTF_8));
        assertThat(statement.executeUpdate()).isOne();
      }
      Call<Object> uncommitted = createOperationOn(blocker).begin(key);
      List<CompletableFuture<Boolean>> writes = new ArrayList<>();
      List<CompletableFuture<Store.Entry>> claims = new ArrayList<>();
      batching.sendTogether(() -> {
        keys.forEach(each -> writes.add(batching.replace(each, lock, new byte[] {2}, 60_000)));
        Stream.of("repeatlimit:op:" + id, id + "new")
            .forEach(each -> claims.add(batching.claim(each, lock, 60_000)));
      });
      CompletableFuture<Boolean> blocked = writes.remove(/* index= */ 7);
      assertThat(writes).allMatch(CompletableFuture::join);
      assertThat(claims.stream().map(CompletableFuture::join))
          .containsExactly(Store.Entry.UNCOMMITTED, null);
      assertThat(blocked).isNotDone();
      uncommitted.returned(null);
      blocker.commit();
      assertThat(blocked.join()).isTrue();
    }
  }

  @Test
  void connections_afterSuccessAndFailure_keepTheirSettings() throws SQLException {
    List<Connection> opened = new CopyOnWriteArrayList<>();
    DataSource source =
        Sql.createDataSource(() -> {
          Connection connection = DriverManager.getConnection(url);
          connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
          connection.setAutoCommit(false);
          opened.add(connection);
          return connection;
        });
    try (JdbcStore reserving = JdbcStore.create(source)) {
      assertThat(reserving.claim(id, new byte[1], 60_000).join()).isNull();
      assertThatThrownBy(reserving.claim(id + "overflow", new byte[1], Long.MAX_VALUE)::join)
          .isInstanceOf(CompletionException.class);
      waitUntil(
          "all connections have their own settings",
          () -> {
            for (Connection connection : opened) {
              if (connection.getAutoCommit()
                  || connection.getNetworkTimeout() != 0
                  || connection.getTransactionIsolation() != Connection.TRANSACTION_SERIALIZABLE) {
                return false;
              }
            }
            return opened.size() == 2;
          });
    }
  }
}
