package dev.repeatlimit.runtime.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** SQL for the tests' own tables. */
final class Sql {
  private Sql() {}

  static void run(Connection connection, String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  static void run(DataSource source, String sql) {
    try (Connection connection = source.getConnection()) {
      run(connection, sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  static long queryLong(DataSource source, String sql) throws SQLException {
    try (Connection connection = source.getConnection()) {
      return queryLong(connection, sql);
    }
  }

  static long queryLong(Connection connection, String sql) throws SQLException {
    return Long.parseLong(text(connection, sql));
  }

  static String text(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      rows.next();
      return rows.getString(1);
    }
  }

  /** The same connections, which show each statement before they prepare it. */
  static DataSource observeStatements(DataSource source, Consumer<String> watcher) {
    return proxy(
        DataSource.class,
        (self, getConnection, none) -> {
          Connection connection = source.getConnection();
          return proxy(
              Connection.class,
              (own, method, arguments) -> {
                if (method.getName().equals("prepareStatement")) {
                  watcher.accept((String) arguments[0]);
                }
                try {
                  return method.invoke(connection, arguments);
                } catch (java.lang.reflect.InvocationTargetException e) {
                  throw e.getCause();
                }
              });
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(Sql.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  static DataSource createDataSource(Callable<Connection> connect) {
    return proxy(DataSource.class, (_, _, _) -> connect.call());
  }
}
