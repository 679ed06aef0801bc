package dev.repeatlimit.runtime.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.DatabaseServer;
import dev.repeatlimit.testing.Polling;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ExactlyOnceTest {
  private static final int KILLS = 100;

  @Test
  void transfers_processKilledAtRandomPoints_applyOnce() throws Exception {
    try (DatabaseServer server = DatabaseServer.startPostgresql();
        HikariDataSource pool = DatabaseServer.createPool(server.getUrl(), 2)) {
      JdbcStore.create(pool).createTable();
      Sql.run(pool, "CREATE TABLE ledger (transfer INT, amount INT)");
      Random random = new Random(5);
      int next = 0;
      for (int kill = 0; kill < KILLS; kill++) {
        try (ChildProcess bank =
            ChildProcess.startJvm(Bank.class, server.getUrl(), next, Integer.MAX_VALUE)) {
          bank.awaitOutput("confirmed");
          Polling.sleepMillis(random.nextInt(20));
          bank.kill();
          // The client retries the first transfer that it has no confirmation of.
          next += (int) bank.output().lines().filter(line -> line.startsWith("confirmed")).count();
        }
      }
      ChildProcess.startJvm(Bank.class, server.getUrl(), 0, next).awaitExit();
      assertThat(Sql.queryLong(pool, "SELECT COUNT(*) FROM ledger")).isEqualTo(2L * (next + 1));
      assertThat(
              Sql.queryLong(
                  pool,
                  "SELECT COUNT(*) FROM (SELECT 1 FROM ledger GROUP BY transfer HAVING COUNT(*) = 2 AND SUM(amount) = 0) whole"))
          .isEqualTo(next + 1L);
    }
  }

  /** Makes the transfers of a range, one after another. */
  public static final class Bank {
    public static void main(String[] arguments) throws SQLException {
      try (HikariDataSource pool = DatabaseServer.createPool(arguments[0], 2);
          Connection connection = pool.getConnection();
          Idempotency instance =
              Idempotency.create(
                  JdbcStore.sameTransaction(pool, Transactions.joining(() -> connection)))) {
        connection.setAutoCommit(false);
        Operation<Object> transfer =
            instance
                .operation("transfer")
                .duration(Duration.ofHours(1))
                .waitFor(Duration.ofSeconds(30))
                .skipDuplicates()
                .build();
        for (int i = Integer.parseInt(arguments[1]); i <= Integer.parseInt(arguments[2]); i++) {
          String row = "INSERT INTO ledger VALUES (" + i;
          transfer.run(
              Key.of(i),
              () -> {
                Sql.run(connection, row + ", -10)");
                Sql.run(connection, row + ", 10)");
              });
          connection.commit();
          Polling.sleepMillis(
              1); // Widens the moment that matters most: committed, but not confirmed.
          System.out.println("confirmed " + i);
        }
      }
    }

    private Bank() {}
  }
}
