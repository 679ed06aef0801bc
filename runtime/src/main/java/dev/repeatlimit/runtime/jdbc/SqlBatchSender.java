package dev.repeatlimit.runtime.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.repeatlimit.runtime.internal.batch.RequestBatcher;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs concurrent requests in shared transactions, and repeats those that need another step. */
final class SqlBatchSender {
  private static final int BACKOFF_MILLIS = 10;

  private final Database database;
  private final RequestBatcher<SqlRequest> batcher;
  private final Executor delayedExecutor;

  SqlBatchSender(Database database) {
    this.database = database;
    this.batcher = new RequestBatcher<>(System::nanoTime, this::send);
    this.delayedExecutor =
        CompletableFuture.delayedExecutor(BACKOFF_MILLIS, MILLISECONDS, Runnable::run);
  }

  @SuppressWarnings("unchecked") // Each kind of request completes with its Store method's type.
  <T extends @Nullable Object> CompletableFuture<T> submit(SqlRequest request) {
    batcher.submit(request);
    return (CompletableFuture<T>) request.getReply();
  }

  /** Submits {@code requests} in one batch, for a thread that will wait for their replies. */
  void submitNow(List<SqlRequest> requests) {
    RequestBatcher.sendTogether(() -> requests.forEach(batcher::submit));
    batcher.flush();
  }

  private CompletionStage<?> send(List<SqlRequest> batch) {
    return Futures.send(() -> CompletableFuture.runAsync(() -> execute(batch), database.executor))
        .exceptionally(failure -> {
          batch.forEach(
              request -> request.getReply().completeExceptionally(Futures.unwrap(failure)));
          return null;
        });
  }

  private void execute(List<SqlRequest> batch) {
    List<SqlRequest> selected = new ArrayList<>();
    List<SqlRequest> postponed = new ArrayList<>();
    Set<String> writtenKeys = new HashSet<>();
    batch.forEach(request ->
        (request.kind == SqlRequest.Kind.READ || writtenKeys.add(request.key)
                ? selected
                : postponed)
            .add(request));
    selected.sort(
        Comparator.comparing(request -> request.key)); // Avoids deadlocks between batches.
    try {
      database.run(
          database.getTimeoutMillis(),
          (dialect, session) -> executeSteps(dialect, session, selected));
    } catch (SQLException failure) {
      throw new JdbcStoreException(failure);
    }
    // Requests that the replies trigger join the next batch.
    RequestBatcher.sendTogether(() -> {
      selected.forEach(this::completeOrRepeat);
      postponed.forEach(batcher::submit);
    });
  }

  private static boolean executeSteps(
      Dialect dialect, SqlSession session, List<SqlRequest> requests) throws SQLException {
    requests.removeIf(
        request -> request.getReply().isDone()); // Timed out while waiting for a connection.
    try {
      if (!requests.isEmpty()) {
        dialect.executeBatch(session, requests);
      }
      return true;
    } catch (SQLException failure) {
      if (!dialect.isContention(failure)) {
        throw failure;
      }
      requests.forEach(SqlRequest::reset);
      return false;
    }
  }

  private void completeOrRepeat(SqlRequest request) {
    if (request.getStep() == SqlRequest.Step.DONE) {
      request.getReply().complete(request.getResult());
    } else if (!request.shouldBackOff()) {
      batcher.submit(request);
    } else if (System.nanoTime() - request.createdAt
        < MILLISECONDS.toNanos(database.getTimeoutMillis())) {
      delayedExecutor.execute(() -> batcher.submit(request));
    } else {
      request
          .getReply()
          .completeExceptionally(
              new IllegalStateException(
                  "a row of repeatlimit_record is locked by an open transaction"));
    }
  }
}
