package dev.repeatlimit.runtime.jdbc;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Borrows two connections from the application's data source, and keeps them until they break. */
final class ReservedConnections implements ConnectionSource {
  private static final Logger log =
      LoggerFactory.getLogger("dev.repeatlimit.runtime.jdbc.JdbcStore");
  private static final int CONNECTION_COUNT = 2;
  private static final long MAX_UNVALIDATED_NANOS = MILLISECONDS.toNanos(500);

  private record IdleConnection(Connection connection, long idleSince) {}

  private final DataSource dataSource;
  private final BlockingDeque<IdleConnection> idleConnections = new LinkedBlockingDeque<>();
  private final Semaphore unreserved = new Semaphore(CONNECTION_COUNT);
  private volatile @Nullable SQLException lastFailure;
  private volatile boolean closed;

  ReservedConnections(DataSource dataSource) {
    this.dataSource = dataSource;
    reserveMissing();
  }

  /**
   * In the background, because the application's pool may block while another connection is idle.
   */
  private void reserveMissing() {
    while (!closed && unreserved.tryAcquire()) {
      Thread.ofVirtual()
          .name("repeatlimit-jdbc")
          .start(() -> {
            try {
              release(dataSource.getConnection(), false);
            } catch (SQLException | RuntimeException failure) {
              lastFailure =
                  failure instanceof SQLException sqlFailure
                      ? sqlFailure
                      : new SQLException(failure);
              unreserved.release();
            }
          });
    }
  }

  @Override
  public Connection borrow(int timeoutMillis) throws SQLException {
    long deadline = System.nanoTime() + MILLISECONDS.toNanos(timeoutMillis);
    while (true) {
      reserveMissing();
      IdleConnection idle;
      try {
        idle = idleConnections.pollLast(deadline - System.nanoTime(), NANOSECONDS);
      } catch (InterruptedException interrupt) {
        Thread.currentThread().interrupt();
        throw new SQLTransientConnectionException(
            "interrupted while waiting for a connection", interrupt);
      }
      if (idle == null) {
        throw requireNonNullElseGet(
            lastFailure,
            () ->
                new SQLTransientConnectionException(
                    "no connection within " + timeoutMillis + " ms"));
      } else if (System.nanoTime() - idle.idleSince() < MAX_UNVALIDATED_NANOS
          || idle.connection().isValid(1)) {
        lastFailure = null;
        return idle.connection();
      }
      discard(idle.connection());
    }
  }

  @Override
  public void release(Connection connection, boolean failure) throws SQLException {
    if (failure && !connection.isValid(1)) {
      discard(connection);
      return;
    }
    idleConnections.add(new IdleConnection(connection, System.nanoTime()));
    if (closed) {
      close();
    }
  }

  private void discard(Connection connection) {
    try {
      connection.close();
    } catch (SQLException failure) {
      log.debug("Closing a reserved connection failed with SQL state {}", failure.getSQLState());
    }
    unreserved.release();
  }

  @Override
  public void close() {
    closed = true;
    Stream.generate(idleConnections::poll)
        .takeWhile(Objects::nonNull)
        .forEach(idle -> discard(idle.connection()));
  }
}
