package dev.repeatlimit.runtime.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Runs SQL on one connection with a network timeout. Closing it restores the connection's settings.
 */
final class SqlSession implements AutoCloseable {
  /** Lets a statement timeout expire first, which leaves the connection usable. */
  private static final int NETWORK_MARGIN_MILLIS = 400;

  /** Reads the current row of a result set. */
  interface RowHandler {
    void handle(ResultSet row) throws SQLException;
  }

  final Connection connection;
  final int timeoutMillis;
  private final int originalNetworkTimeout;
  private final boolean originalAutoCommit;
  private int queryTimeoutSeconds;

  SqlSession(Connection connection, int timeoutMillis) throws SQLException {
    this.connection = connection;
    this.timeoutMillis = timeoutMillis;
    originalAutoCommit = connection.getAutoCommit();
    originalNetworkTimeout = connection.getNetworkTimeout();
    connection.setNetworkTimeout(Runnable::run, timeoutMillis + NETWORK_MARGIN_MILLIS);
  }

  /** Sets the JDBC timeout of the following statements; 0 is none. */
  void setQueryTimeout(int seconds) {
    queryTimeoutSeconds = seconds;
  }

  /** Runs a statement that has no parameters. */
  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  int update(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      return statement.executeUpdate();
    }
  }

  /**
   * Runs one or more statements, and passes the rows of all their result sets to {@code handler}.
   */
  void query(String sql, RowHandler handler, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      for (boolean hasRows = statement.execute();
          hasRows || statement.getUpdateCount() >= 0;
          hasRows = statement.getMoreResults()) {
        ResultSet rows = hasRows ? statement.getResultSet() : null;
        while (rows != null && rows.next()) {
          handler.handle(rows);
        }
      }
    }
  }

  long queryLong(String sql, Object... parameters) throws SQLException {
    long[] value = {0};
    query(sql, row -> value[0] = row.getLong(1), parameters);
    return value[0];
  }

  private PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    try {
      if (queryTimeoutSeconds > 0) {
        statement.setQueryTimeout(queryTimeoutSeconds);
      }
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      return statement;
    } catch (SQLException failure) {
      statement.close();
      throw failure;
    }
  }

  /** Runs {@code sql} to clean up after {@code failure}, which stays the reported exception. */
  void cleanUp(String sql, Exception failure) {
    try {
      execute(sql);
    } catch (SQLException suppressed) {
      failure.addSuppressed(suppressed);
    }
  }

  @Override
  public void close() throws SQLException {
    if (!connection.isClosed()) {
      if (connection.getAutoCommit() != originalAutoCommit) {
        connection.setAutoCommit(originalAutoCommit);
      }
      connection.setNetworkTimeout(Runnable::run, originalNetworkTimeout);
    }
  }
}
