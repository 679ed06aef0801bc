package dev.repeatlimit.runtime.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/** The store's own connections, for which it never waits behind the application's work. */
interface ConnectionSource extends AutoCloseable {
  /** Returns a connection, or throws if none is available within {@code timeoutMillis}. */
  Connection borrow(int timeoutMillis) throws SQLException;

  /** Takes {@code connection} back. After a {@code failure}, it may be broken. */
  void release(Connection connection, boolean failure) throws SQLException;

  @Override
  void close();
}
