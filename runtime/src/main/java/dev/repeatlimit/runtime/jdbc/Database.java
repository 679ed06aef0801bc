package dev.repeatlimit.runtime.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The database of one store: its own connections, its dialect and its timeout. */
final class Database implements AutoCloseable {
  /** SQL that runs on one of the store's connections. */
  interface Action<T extends @Nullable Object> {
    T run(Dialect dialect, SqlSession session) throws SQLException;
  }

  /** JDBC blocks, and callers must be able to time out. Idle threads end by themselves. */
  final Executor executor =
      Executors.newCachedThreadPool(
          Thread.ofPlatform()
              .name("repeatlimit-jdbc")
              .daemon()
              .inheritInheritableThreadLocals(false)
              .factory());

  private final ConnectionSource connections;
  private volatile @Nullable Dialect dialect;
  private volatile @Nullable String catalog;
  private volatile boolean isLocated;
  private volatile int timeoutMillis = 3000;

  Database(DataSource dataSource) {
    // A subclass may choose its connection by the calling thread, which a copy would not.
    connections =
        dataSource.getClass().getName().equals("com.zaxxer.hikari.HikariDataSource")
            ? new HikariConnections(dataSource)
            : new ReservedConnections(dataSource);
  }

  int getTimeoutMillis() {
    return timeoutMillis;
  }

  void setTimeout(Duration timeout) {
    timeoutMillis = Math.clamp(timeout.toMillis(), 1, Integer.MAX_VALUE / 2);
  }

  /** Runs {@code action}, and returns its connection exactly as it was borrowed. */
  <T extends @Nullable Object> T run(int actionTimeoutMillis, Action<T> action)
      throws SQLException {
    Connection connection = connections.borrow(actionTimeoutMillis);
    boolean failed = true;
    try (SqlSession session = new SqlSession(connection, actionTimeoutMillis)) {

      T result = action.run(getDialect(connection), session);
      failed = false;
      return result;
    } finally {
      connections.release(connection, failed);
    }
  }

  Dialect getDialect(Connection connection) throws SQLException {
    Dialect known = dialect;
    if (known == null) {
      String product = connection.getMetaData().getDatabaseProductName();
      known =
          switch (product) {
            case "PostgreSQL" -> new PostgresqlDialect();
            case "MySQL", "MariaDB" -> new MysqlDialect();
            case "H2" -> new H2Dialect();
            default ->
                throw new IllegalArgumentException(
                    "JdbcStore supports PostgreSQL, MySQL, MariaDB and H2, not " + product);
          };
      dialect = known;
    }
    return known;
  }

  /**
   * Throws if the caller's {@code connection} is to another database than the store's connections.
   */
  void requireSameCatalog(Connection connection) throws SQLException {
    String expected = catalog;
    if (!isLocated) {
      expected =
          run(
              timeoutMillis,
              (ownDialect, session) -> {
                ownDialect.locateTable(session);
                return session.connection.getCatalog();
              });
      catalog = expected;
      isLocated = true;
    }
    String actual = connection.getCatalog();
    if (!Objects.equals(expected, actual)) {
      throw new IllegalStateException(
          "the transaction is on the database "
              + actual
              + ", but the store's own connections are on "
              + expected
              + ", so one key would have a record in each. Give the store a DataSource that does not route");
    }
  }

  @Override
  public void close() {
    connections.close();
  }
}
