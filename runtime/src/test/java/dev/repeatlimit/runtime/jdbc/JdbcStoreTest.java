package dev.repeatlimit.runtime.jdbc;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.testing.DatabaseServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class JdbcStoreTest {
  @Nested
  class OnH2 extends JdbcTransactionContract {
    @BeforeAll
    static void start() {
      connect("jdbc:h2:mem:contract");
    }
  }

  @Nested
  @Tag("slow")
  class OnPostgresql extends JdbcTransactionContract {
    @BeforeAll
    static void start() {
      connect(DatabaseServer.startPostgresql());
    }

    @Test
    void claim_newOrExistingKey_isOneStatement() throws SQLException {
      List<String> statements = new CopyOnWriteArrayList<>();
      JdbcStore store = JdbcStore.create(Sql.observeStatements(pool, statements::add));

      assertThat(store.claim("one statement", new byte[] {1}, 60_000).join()).isNull();
      assertThat(store.claim("one statement", new byte[] {2}, 60_000).join().record())
          .containsExactly(1);

      assertThat(statements).filteredOn(sql -> sql.contains("record_value")).hasSize(2);
    }

    @Test
    void purge_manyLiveRows_usesExpiryIndex() throws SQLException {
      addLiveRows();
      Sql.run(pool, "ANALYZE repeatlimit_record");

      try (Connection connection = pool.getConnection()) {
        assertThat(Sql.text(connection, "EXPLAIN (FORMAT JSON) " + PostgresqlDialect.PURGE))
            .contains("repeatlimit_record_expiry");
      }
    }

    @Test
    void purge_tableLockedByVacuum_proceeds() throws SQLException {
      truncateTable();
      addLiveRows();
      Sql.run(pool, "INSERT INTO repeatlimit_record VALUES ('old', 'x', 1)");
      try (Connection maintenance = pool.getConnection()) {
        maintenance.setAutoCommit(false);
        Sql.run(maintenance, "LOCK repeatlimit_record IN SHARE UPDATE EXCLUSIVE MODE");

        JdbcStore.create(pool).claim("maintenance", new byte[1], 60_000).join();

        waitUntil(
            "the purge has run",
            () -> {
              assertThat(Sql.queryLong(pool, "SELECT COUNT(*) FROM pg_locks WHERE NOT granted"))
                  .isZero();
              return Sql.queryLong(
                      pool, "SELECT COUNT(*) FROM repeatlimit_record WHERE expires_at = 1")
                  == 0;
            });
      }
    }

    private void truncateTable() {
      Sql.run(pool, "ALTER TABLE repeatlimit_record SET (autovacuum_enabled = false)");
      Sql.run(pool, "TRUNCATE repeatlimit_record");
      Sql.run(pool, "VACUUM ANALYZE repeatlimit_record");
    }

    private void addLiveRows() {
      Sql.run(
          pool,
          "INSERT INTO repeatlimit_record SELECT uuid_send(gen_random_uuid()), 'x', 1e15 + random() * 1e6 FROM generate_series(1, 20000)");
    }

    @Test
    void claim_afterTableGrowth_usesIndex() throws SQLException {
      truncateTable();
      try (Connection connection = pool.getConnection()) {
        Sql.run(
            connection, "PREPARE find AS SELECT * FROM repeatlimit_record WHERE record_key = 'k'");
        assertThat(Sql.text(connection, "EXPLAIN EXECUTE find")).startsWith("Seq Scan");

        addLiveRows();

        waitUntil(
            "the plan uses the index",
            () -> {
              store().claim("rush", new byte[1], 60_000).join();
              return Sql.text(connection, "EXPLAIN EXECUTE find").startsWith("Index Scan");
            });
      }
    }
  }

  @Nested
  @Tag("slow")
  class OnMariadb extends JdbcTransactionContract {
    @BeforeAll
    static void start() {
      connect(DatabaseServer.startMariadb());
    }
  }

  @Nested
  @Tag("slow")
  class OnMysql extends JdbcTransactionContract {
    @BeforeAll
    static void start() {
      connect(DatabaseServer.startMysql());
    }
  }
}
