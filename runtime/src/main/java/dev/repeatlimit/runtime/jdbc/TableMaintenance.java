package dev.repeatlimit.runtime.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.repeatlimit.runtime.internal.concurrent.Futures;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes expired rows. Claims trigger it, so an idle store does nothing. */
final class TableMaintenance {
  private static final Logger log =
      LoggerFactory.getLogger("dev.repeatlimit.runtime.jdbc.JdbcStore");
  private static final long INTERVAL_NANOS = SECONDS.toNanos(1);
  private static final int TIMEOUT_MILLIS = 30_000;

  private final Database database;
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile long nextRunAt = System.nanoTime();
  private volatile boolean isFailing;

  TableMaintenance(Database database) {
    this.database = database;
  }

  void scheduleIfDue() {
    if (System.nanoTime() - nextRunAt >= 0 && running.compareAndSet(false, true)) {
      Futures.send(() -> CompletableFuture.runAsync(this::purge, database.executor))
          .whenComplete((_, _) -> {
            nextRunAt = System.nanoTime() + INTERVAL_NANOS;
            running.set(false);
          });
    }
  }

  private void purge() {
    try {
      int deletedCount;
      do {
        deletedCount = database.run(TIMEOUT_MILLIS, Dialect::purge);
      } while (deletedCount == Dialect.PURGE_SIZE);
      isFailing = false;
    } catch (SQLException failure) {
      if (!isFailing) {
        log.warn(
            "Expired rows of repeatlimit_record cannot be deleted, so the table grows until a later purge succeeds: {}",
            new JdbcStoreException(failure).getMessage());
      }
      isFailing = true;
    }
  }
}
