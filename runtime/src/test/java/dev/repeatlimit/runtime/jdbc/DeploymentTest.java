package dev.repeatlimit.runtime.jdbc;

import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.repeatlimit.runtime.Fixture;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.StoreUnavailableException;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.ConcurrentTasks;
import dev.repeatlimit.testing.DatabaseServer;
import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.FaultProxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * PostgreSQL behind a pooler or a failing network, and with a locked table or missing privileges.
 */
@Tag("slow")
class DeploymentTest {
  @AutoClose private static final DatabaseServer server = DatabaseServer.startPostgresql();

  @AutoClose
  private static final HikariDataSource pool = DatabaseServer.createPool(server.getUrl(), 4);

  @AutoClose private static final JdbcStore store = JdbcStore.create(pool).createTable();

  private static Key createKey() {
    return Key.of(UUID.randomUUID());
  }

  private static Idempotency createInstance(Store store) {
    return Idempotency.builder(store).storeTimeout(Duration.ofSeconds(1)).build();
  }

  @Test
  void pgBouncer_serializableDefault_keepsIsolationOfOtherTransactions() throws SQLException {
    int port = Executables.findFreePort();
    Sql.run(pool, "ALTER DATABASE postgres SET default_transaction_isolation = serializable");
    try (ChildProcess _ = server.startPgBouncer(port);
        HikariDataSource pooled =
            DatabaseServer.createPool(server.getUrlOnPort(port) + "&prepareThreshold=0", 4);
        JdbcStore behindPooler = JdbcStore.create(pooled)) {
      waitUntil("PgBouncer accepts connections", () -> Sql.queryLong(pooled, "SELECT 1") == 1);
      Operation<Object> operation = createBuilder(Idempotency.create(behindPooler)).build();
      List<Object> settings =
          ConcurrentTasks.runConcurrently(
              4,
              _ ->
                  () -> {
                    Set<String> seen = new HashSet<>();
                    for (int i = 0; i < 50; i++) {
                      operation.run(createKey(), () -> {});
                      try (Connection connection = pooled.getConnection()) {
                        seen.add(
                            Sql.text(
                                connection,
                                "SELECT concat_ws(' ', current_setting('transaction_isolation'), current_setting('statement_timeout'), current_setting('enable_seqscan'))"));
                      }
                    }
                    return seen;
                  });
      assertThat(settings).containsOnly(Set.of("serializable 0 on"));
    } finally {
      Sql.run(pool, "ALTER DATABASE postgres RESET default_transaction_isolation");
    }
  }

  @Test
  void claimInTransaction_tableLocked_timesOutAndLeavesTransactionUsable() throws SQLException {
    try (Connection locker = pool.getConnection();
        Connection caller = pool.getConnection();
        JdbcStore joining = JdbcStore.sameTransaction(pool, Transactions.joining(() -> caller))) {
      Operation<Object> operation = createBuilder(createInstance(joining)).build();
      locker.setAutoCommit(false);
      caller.setAutoCommit(false);
      Sql.run(caller, "SET LOCAL statement_timeout = '5min'");
      Sql.run(locker, "LOCK TABLE repeatlimit_record");
      assertThatThrownBy(() -> operation.begin(createKey()))
          .isInstanceOf(StoreUnavailableException.class)
          .hasMessageContaining("57014");
      locker.rollback();
      assertThat(tryCall(operation, createKey())).isEqualTo("ran");
      assertThat(Sql.text(caller, "SHOW statement_timeout")).isEqualTo("5min");
      assertThat(caller.getNetworkTimeout()).isZero();
    }
  }

  @Test
  void requests_networkSilent_timeOutAndRecover() throws Exception {
    try (FaultProxy proxy = new FaultProxy(server.getPort());
        HikariDataSource proxied =
            DatabaseServer.createPool(server.getUrlOnPort(proxy.getPort()), 2);
        Connection caller = proxied.getConnection();
        JdbcStore joining =
            JdbcStore.sameTransaction(proxied, Transactions.joining(() -> caller))) {
      Operation<Object> inTransaction = createBuilder(createInstance(joining)).build();
      Operation<Object> outside =
          createBuilder(createInstance(joining)).outsideCallersTransaction().build();
      caller.setAutoCommit(false);
      assertThat(List.of(tryCall(inTransaction, createKey()), tryCall(outside, createKey())))
          .containsOnly("ran");
      proxy.partition(true);
      assertThat(List.of(tryCall(inTransaction, createKey()), tryCall(outside, createKey())))
          .containsOnly(StoreUnavailableException.class);
      waitUntil(
          "no thread is blocked on a socket",
          () ->
              Thread.getAllStackTraces().entrySet().stream()
                  .noneMatch(thread ->
                      thread.getKey().getName().equals("repeatlimit-jdbc")
                          && Arrays.toString(thread.getValue()).contains("processResults")));
      proxy.breakConnections();
      proxy.partition(false);
      waitUntil("calls succeed again", () -> tryCall(outside, createKey()).equals("ran"));
    }
  }

  @Test
  void callInTransaction_newKey_addsTwoRoundTrips() throws SQLException {
    List<String> statements = new ArrayList<>();
    try (Connection caller = Sql.observeStatements(pool, statements::add).getConnection();
        JdbcStore joining = JdbcStore.sameTransaction(pool, Transactions.joining(() -> caller))) {
      caller.setAutoCommit(false);
      assertThat(
              tryCall(
                  createBuilder(Idempotency.create(joining)).build(),
                  Key.of(Map.of("id", UUID.randomUUID()))))
          .isEqualTo("ran");
    }
    assertThat(statements).hasSize(2);
  }

  @Test
  void claimInTransaction_onOtherDatabase_isRejected() throws SQLException {
    try (Connection caller =
            DriverManager.getConnection(server.getUrl().replace("/postgres?", "/template1?"));
        JdbcStore joining = JdbcStore.sameTransaction(pool, Transactions.joining(() -> caller))) {
      caller.setAutoCommit(false);
      assertThatThrownBy(
              () -> createBuilder(Idempotency.create(joining)).build().begin(createKey()))
          .hasMessageContaining("the transaction is on the database template1");
    }
  }

  @Test
  void claimInTransaction_tableInOtherSchema_isRejected() throws SQLException {
    Sql.run(
        pool,
        "CREATE SCHEMA tenant; CREATE SCHEMA empty; CREATE TABLE tenant.repeatlimit_record (LIKE repeatlimit_record INCLUDING ALL)");
    try (Connection caller = DriverManager.getConnection(server.getUrl());
        JdbcStore joining = JdbcStore.sameTransaction(pool, Transactions.joining(() -> caller))) {
      Operation<Object> operation = createBuilder(Idempotency.create(joining)).build();
      caller.setAutoCommit(false);
      Sql.run(caller, "SET search_path = empty, public");
      assertThat(tryCall(operation, createKey())).isEqualTo("ran");
      Sql.run(caller, "SET search_path = tenant, public");
      assertThatThrownBy(() -> operation.begin(createKey()))
          .hasMessageContaining("in the schema tenant");
    }
  }

  @Test
  void requests_credentialsRotated_useNewRole() {
    Sql.run(pool, "CREATE ROLE expiring LOGIN; GRANT ALL ON repeatlimit_record TO expiring");
    try (HikariDataSource rotating =
        DatabaseServer.createPool(server.getUrl().replace("?user=test", ""), 1)) {
      rotating.setUsername("expiring");
      try (JdbcStore own = JdbcStore.create(rotating)) {
        assertThat(own.read("absent").join()).isNull();
        rotating.setUsername("test");
        Sql.run(pool, "DROP OWNED BY expiring; DROP ROLE expiring");
        assertThat(own.read("absent").join()).isNull();
      }
    }
  }

  @Test
  void purge_noDeletePrivilege_isLogged() {
    Sql.run(
        pool,
        "CREATE ROLE limited LOGIN; GRANT SELECT, INSERT, UPDATE ON repeatlimit_record TO limited");
    try (HikariDataSource limited =
            DatabaseServer.createPool(server.getUrl().replace("user=test", "user=limited"), 1);
        JdbcStore restricted = JdbcStore.create(limited)) {
      assertThat(
              Fixture.captureLog(logged -> {
                restricted.claim("purge", new byte[1], 1).join();
                waitUntil("the warning", () -> logged.get().contains("cannot be deleted"));
              }))
          .contains("42501");
    }
    assertThat(store.read("absent").join()).isNull();
  }
}
