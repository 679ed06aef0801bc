package dev.repeatlimit.runtime.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import javax.sql.DataSource;

/**
 * A second, small Hikari pool with the settings of the application's. Loaded only beside Hikari.
 */
final class HikariConnections implements ConnectionSource {
  /** Two concurrent batches and the purge. */
  private static final int POOL_SIZE = 3;

  private static final int MIN_TIMEOUT_MILLIS = 250;

  private final HikariDataSource applicationPool;
  private final HikariDataSource pool = new HikariDataSource();

  HikariConnections(DataSource dataSource) {
    applicationPool = (HikariDataSource) dataSource;
    applicationPool.copyStateTo(pool);
    pool.setPoolName("repeatlimit");
    pool.setMaximumPoolSize(POOL_SIZE);
    pool.setMinimumIdle(0);
    pool.setInitializationFailTimeout(-1);
    pool.setRegisterMbeans(false);
    pool.setMetricRegistry(null);
    pool.setMetricsTrackerFactory(null);
    pool.setHealthCheckRegistry(null);
    pool.setValidationTimeout(1000);
  }

  @Override
  public Connection borrow(int timeoutMillis) throws SQLException {
    if (applicationPool.isClosed()) {
      close();
    }
    if (pool.getConnectionTimeout() != Math.max(MIN_TIMEOUT_MILLIS, timeoutMillis)) {
      pool.setConnectionTimeout(Math.max(MIN_TIMEOUT_MILLIS, timeoutMillis));
    }
    // The application may rotate its credentials at run time.
    if (!Objects.equals(pool.getPassword(), applicationPool.getPassword())
        || !Objects.equals(pool.getUsername(), applicationPool.getUsername())) {
      pool.setUsername(applicationPool.getUsername());
      pool.setPassword(applicationPool.getPassword());
      if (pool.isRunning()) {
        pool.getHikariPoolMXBean().softEvictConnections();
      }
    }
    return pool.getConnection();
  }

  @Override
  public void release(Connection connection, boolean failure) throws SQLException {
    connection.close();
  }

  @Override
  public void close() {
    pool.close();
  }
}
