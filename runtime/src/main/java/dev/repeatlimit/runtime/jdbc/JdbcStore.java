package dev.repeatlimit.runtime.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.batch.RequestBatcher;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Stores records in the table {@code repeatlimit_record}. Concurrent calls share statements and
 * commits. The store has its own connections: a second pool of three beside a {@code
 * HikariDataSource}, or else two that it reserves from the data source until it is closed.
 */
public final class JdbcStore implements Store, AutoCloseable {
  private static final int DDL_TIMEOUT_MILLIS = 30_000;

  private final Database database;
  private final SqlBatchSender sender;
  private final TableMaintenance maintenance;
  private final @Nullable Transactions transactions;

  private JdbcStore(DataSource dataSource, @Nullable Transactions transactions) {
    this.database = new Database(requireNonNull(dataSource, "dataSource"));
    this.sender = new SqlBatchSender(database);
    this.maintenance = new TableMaintenance(database);
    this.transactions = transactions;
  }

  /** Returns a store whose records commit independently of the caller, as they do in Redis. */
  public static JdbcStore create(DataSource dataSource) {
    return new JdbcStore(dataSource, null);
  }

  /**
   * Returns a store whose records commit or roll back with the call's own writes, so that those
   * happen exactly once. Asynchronous methods and operations that can block a key are guarded as by
   * {@link #create}, because their records must outlive a transaction.
   */
  public static JdbcStore sameTransaction(DataSource dataSource, Transactions transactions) {
    return new JdbcStore(dataSource, requireNonNull(transactions, "transactions"));
  }

  /** Runs the DDL, which leaves an existing table unchanged. */
  public JdbcStore createTable() {
    try {
      return database.run(
          DDL_TIMEOUT_MILLIS,
          (dialect, session) -> {
            session.connection.setAutoCommit(true);
            for (String sql : readResource(dialect.getDdlResource()).strip().split(";", 0)) {
              session.execute(sql);
            }
            return this;
          });
    } catch (SQLException e) {
      throw new IllegalStateException("cannot create repeatlimit_record: " + e.getMessage(), e);
    }
  }

  private static String readResource(String name) {
    try (InputStream input = requireNonNull(JdbcStore.class.getResourceAsStream(name))) {
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void initialize(String keyPrefix, Duration timeout) {
    database.setTimeout(timeout);
  }

  @Override
  public CompletableFuture<@Nullable Entry> claim(String key, byte[] record, long ttlMillis) {
    maintenance.scheduleIfDue();
    return sender.submit(SqlRequest.createClaim(key, record, ttlMillis));
  }

  @Override
  public CompletableFuture<Boolean> replace(
      String key, byte[] expected, byte[] record, long ttlMillis) {
    return sender.submit(new SqlRequest(SqlRequest.Kind.REPLACE, key, expected, record, ttlMillis));
  }

  @Override
  public CompletableFuture<Boolean> remove(String key, byte[] expected) {
    return sender.submit(new SqlRequest(SqlRequest.Kind.REMOVE, key, expected, expected, 0));
  }

  @Override
  public CompletableFuture<@Nullable Entry> read(String key) {
    return sender.submit(SqlRequest.createRead(key));
  }

  @Override
  public void sendTogether(Runnable requests) {
    RequestBatcher.sendTogether(requests);
  }

  @Override
  public @Nullable Enlistment enlist(String key) {
    if (transactions == null || !transactions.isAvailable()) {
      return null;
    }
    maintenance.scheduleIfDue();
    return new JdbcEnlistment(database, sender, transactions, key);
  }

  /** Closes the store's own connections. Close every {@code Idempotency} that uses it first. */
  @Override
  public void close() {
    database.close();
  }
}
