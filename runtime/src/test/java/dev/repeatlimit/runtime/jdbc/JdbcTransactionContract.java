package dev.repeatlimit.runtime.jdbc;

import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.Fixture;
import dev.repeatlimit.runtime.IdempotencyListener;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.OutcomeUnknownException;
import dev.repeatlimit.testing.ConcurrentTasks;
import dev.repeatlimit.testing.Polling;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Adds the rules for records in a caller's transaction. */
abstract class JdbcTransactionContract extends JdbcContract {
  @Test
  void record_inTransaction_followsCommitAndRollback() throws SQLException {
    try (Connection connection = beginTransaction()) {
      Operation<Object> operation = createOperationOn(connection);
      operation.run(key, () -> write(connection));
      assertThat(tryCall(operation, key)).isEqualTo(AlreadyDoneException.class);
      connection.rollback();
      operation.run(key, () -> write(connection));
      connection.commit();
      assertThat(tryCall(operation, key)).isEqualTo(AlreadyDoneException.class);
    }
    assertThat(countEffects()).isOne();
    assertThat(tryCall(createBuilder(fixture.createInstance(store)).build(), key))
        .isEqualTo(AlreadyDoneException.class);
  }

  @Test
  void failure_callerRollsBack_releasesKey() throws SQLException {
    try (Connection connection = beginTransaction()) {

      assertThatThrownBy(() ->
              createOperationOn(connection)
                  .run(key, () -> Sql.run(connection, "SELECT nothing FROM effect")))
          .hasCauseInstanceOf(SQLException.class);
      connection.rollback();
    }
    assertThat(tryCall(createBuilder(fixture.createInstance(store)).build(), key)).isEqualTo("ran");
  }

  @Test
  void failure_callerCommits_blocksKey() throws SQLException {
    try (Connection connection = beginTransaction()) {
      createOperationOn(connection).begin(key).failed();
      connection.commit();
    }
    assertThat(tryCall(createBuilder(fixture.createInstance(store)).build(), key))
        .isEqualTo(OutcomeUnknownException.class);
  }

  @ParameterizedTest
  @ValueSource(
      ints = {Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ})
  void duplicate_firstTransactionOpen_isRejectedAndCanCommit(int isolation) throws SQLException {
    try (Connection first = beginTransaction();
        Connection second = beginTransaction()) {
      second.setTransactionIsolation(isolation);
      Call<Object> running = createOperationOn(first).begin(key);
      String log =
          Fixture.captureLog(logged -> {
            assertThat(tryCall(createOperationOn(second), key))
                .isEqualTo(InProgressException.class);
            assertThat(tryCall(createBuilder(fixture.createInstance(store)).build(), key))
                .isEqualTo(InProgressException.class);
          });
      assertThat(log).doesNotContain("WARN", "ERROR");
      running.returned(null);
      assertThat(tryCall(createOperationOn(second), key)).isEqualTo(InProgressException.class);
      first.commit();
      // An older snapshot may not show the flag, but it must not let the call through.
      assertThat(tryCall(createOperationOn(second), key))
          .isIn(AlreadyDoneException.class, InProgressException.class);
      write(second);
      second.commit();
    }
    assertThat(countEffects()).isOne();
  }

  @Test
  void claimsInTransactions_expiredRow_leaveBothTransactionsIntact() throws SQLException {
    try (Connection first = beginTransaction();
        Connection second = beginTransaction()) {
      List<Connection> connections = List.of(first, second);
      List<Operation<Object>> operations =
          connections.stream().map(this::createOperationOn).toList();
      for (int round = 0; round < 15; round++) {
        Key expired = Key.of(id, round);
        store.claim("repeatlimit:op:" + id + ":" + round, new byte[1], 1).join();
        Polling.sleepMillis(3);
        connections.forEach(this::write);
        assertThat(
                ConcurrentTasks.runConcurrently(2, i -> () -> tryCall(operations.get(i), expired)))
            .filteredOn("ran"::equals)
            .hasSizeLessThan(2);
        first.commit();
        second.commit();
      }
    }
    assertThat(countEffects()).isEqualTo(30);
  }

  @Test
  void noDuration_nextCall_seesPreviousWrites() throws SQLException {
    try (Connection first = beginTransaction();
        Connection second = beginTransaction()) {
      createInstanceOn(first).operation("op").build().run(key, () -> write(first));
      Operation<Object> next =
          createInstanceOn(second).operation("op").waitFor(Fixture.MINUTE).build();
      CompletableFuture<Object> seen =
          ConcurrentTasks.runInBackground(() ->
              next.call(
                  key,
                  () ->
                      Sql.queryLong(
                          second, "SELECT COUNT(*) FROM effect WHERE id = '" + id + "'")));
      Polling.sleepMillis(300);
      first.commit();
      assertThat(seen.join()).isEqualTo(1L);
      second.commit();
    }
  }

  @Test
  void successWhen_throwsInTransaction_commitsBlockedKey() throws SQLException {
    try (Connection connection = beginTransaction()) {
      createBuilder(createInstanceOn(connection))
          .successWhen(result -> {
            throw new ArithmeticException();
          })
          .build()
          .run(key, () -> write(connection));
      connection.commit();
    }
    assertThat(tryCall(createBuilder(fixture.createInstance(store)).build(), key))
        .isEqualTo(OutcomeUnknownException.class);
  }

  @Test
  void sameTransaction_autoCommit_isRejected() throws SQLException {
    try (Connection connection = pool.getConnection()) {
      assertThatThrownBy(() -> createOperationOn(connection).begin(key))
          .hasMessageContaining("auto-commit is on");
    }
  }

  @Test
  void batch_inCallersTransaction_commitsAndRollsBackWithIt() throws SQLException {
    List<Key> keys = Stream.generate(() -> Key.of(UUID.randomUUID())).limit(3).toList();
    List<Key> ran = new ArrayList<>();
    try (Connection connection = beginTransaction()) {
      Operation<Object> operation = createOperationOn(connection);
      operation.beginBatch(keys, element -> element).returned();
      assertThatThrownBy(() ->
              createBuilder(fixture.createInstance(store))
                  .build()
                  .beginBatch(keys, element -> element))
          .isInstanceOf(InProgressException.class);
      connection.rollback();
      operation.runEach(keys.subList(0, 2), element -> element, ran::add);
      connection.commit();
    }
    createBuilder(fixture.createInstance(store))
        .build()
        .runEach(keys, element -> element, ran::add);
    assertThat(ran).isEqualTo(keys);
  }

  @ParameterizedTest
  @ValueSource(
      ints = {Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ})
  void waiter_inTransactionWithOlderSnapshot_seesFirstCallFinish(int isolation)
      throws SQLException {
    try (Connection connection = beginTransaction()) {
      connection.setTransactionIsolation(isolation);
      Call<Object> first = createBuilder(fixture.createInstance(store)).build().begin(key);
      Sql.queryLong(connection, "SELECT COUNT(*) FROM repeatlimit_record");
      Operation<Object> waiting =
          createBuilder(createInstanceOn(connection)).waitFor(Duration.ofSeconds(20)).build();
      CompletableFuture<Object> duplicate =
          ConcurrentTasks.runInBackground(() -> tryCall(waiting, key));
      Polling.sleepMillis(200);
      first.returned(null);
      assertThat(duplicate.join()).isEqualTo(AlreadyDoneException.class);
      assertThat(fixture.events).noneMatch(IdempotencyListener.Event::isIncident);
    }
  }
}
