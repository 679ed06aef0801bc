package dev.repeatlimit.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.testing.DatabaseServer;
import dev.repeatlimit.testing.FaultProxy;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/** The record follows what a real transaction did, in each form of method. */
class TransactionOutcomeTest {
  interface Step {
    void run() throws IOException;
  }

  private static final Step SUCCEED = () -> {};
  private static final Step THROW_CHECKED =
      () -> {
        throw new IOException();
      };
  private static final Step THROW_NO_ROLLBACK =
      () -> {
        throw new EOFException();
      };
  private static final Step MARK_ROLLBACK =
      () -> TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
  private static final Step THROW_AFTER_COMMIT =
      () ->
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                  throw new ArithmeticException();
                }
              });

  @EnableAsync
  static class AsyncConfiguration {}

  static class Refunds {
    private final Runnable write;

    Refunds(Runnable write) {
      this.write = write;
    }

    private void writeAndRun(Step step) throws IOException {
      write.run();
      step.run();
    }

    @Transactional(noRollbackFor = EOFException.class)
    @RepeatExecuteLimit(
        name = "refund",
        keys = {},
        durationTime = 60)
    public void refund(Step step) throws IOException {
      writeAndRun(step);
    }

    @Transactional(noRollbackFor = EOFException.class)
    @RepeatExecuteLimit(
        name = "refund",
        keys = {},
        durationTime = 60)
    public CompletableFuture<Void> refundAsFuture(Step step) {
      try {
        writeAndRun(step);
        return completedFuture(null);
      } catch (IOException failure) {
        return failedFuture(failure);
      }
    }

    @Async
    @Transactional(noRollbackFor = EOFException.class)
    @RepeatExecuteLimit(
        name = "refund",
        keys = {},
        durationTime = 60)
    public CompletableFuture<Void> refundOnWorker(Step step) throws IOException {
      writeAndRun(step);
      return completedFuture(null);
    }

    @Transactional(propagation = Propagation.NESTED)
    @RepeatExecuteLimit(
        name = "refund",
        keys = {},
        durationTime = 60)
    public void refundInSavepoint(Step step) throws IOException {
      writeAndRun(step);
    }

    @RepeatExecuteLimit(
        name = "refund",
        keys = {},
        durationTime = 60)
    public void refundWithoutAdvice(Step step) throws IOException {
      writeAndRun(step);
    }

    @Transactional
    public void refundUnguarded(Step step) throws IOException {
      writeAndRun(step);
    }
  }

  private static void run(String store, Consumer<TransactionsTest.App> test) {
    TestApplications.createRunner(
            TransactionsTest.Database.class,
            TransactionsTest.OnJdbc.class,
            AsyncConfiguration.class,
            Refunds.class)
        .withPropertyValues("repeatlimit.store=" + store)
        .run(context -> test.accept(new TransactionsTest.App(context)));
  }

  /** Asserts the status and the row count that {@code call} leaves, and then deletes both. */
  private static void assertOutcome(
      TransactionsTest.App app, Status status, int rowCount, ThrowingConsumer<Refunds> call) {
    Throwable failure =
        catchThrowable(() -> call.acceptThrows(app.context().getBean(Refunds.class)));
    Idempotency idempotency = app.context().getBean(Idempotency.class);
    assertThat(List.of(idempotency.status("refund"), app.countRows("booking")))
        .as("after %s", String.valueOf(failure))
        .containsExactly(status, rowCount);
    idempotency.forget("refund");
    app.context().getBean(JdbcTemplate.class).update("DELETE FROM booking");
  }

  private static void invoke(Refunds refunds, String form, Step step) throws IOException {
    switch (form) {
      case "blocking" -> refunds.refund(step);
      case "future" -> refunds.refundAsFuture(step).join();
      default -> refunds.refundOnWorker(step).join();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "future", "worker"})
  void ownTransaction_anyEnd_decidesRecord(String form) {
    run(
        "memory",
        app -> {
          assertOutcome(app, Status.DONE, 1, refunds -> invoke(refunds, form, SUCCEED));
          assertOutcome(app, Status.ABSENT, 0, refunds -> invoke(refunds, form, THROW_CHECKED));
          assertOutcome(
              app, Status.OUTCOME_UNKNOWN, 1, refunds -> invoke(refunds, form, THROW_NO_ROLLBACK));
          assertOutcome(app, Status.ABSENT, 0, refunds -> invoke(refunds, form, MARK_ROLLBACK));
          assertOutcome(app, Status.DONE, 1, refunds -> invoke(refunds, form, THROW_AFTER_COMMIT));
          assertOutcome(app, Status.ABSENT, 1, refunds -> refunds.refundUnguarded(THROW_CHECKED));
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "jdbc"})
  void callersTransaction_catchesFailure_blocksKeyOnlyIfWritesCommit(String store) {
    run(
        store,
        app -> {
          assertOutcome(
              app,
              Status.OUTCOME_UNKNOWN,
              1,
              refunds ->
                  app.inTransaction(_ ->
                      assertThatThrownBy(() -> refunds.refundWithoutAdvice(THROW_CHECKED))
                          .isInstanceOf(IOException.class)));
          assertOutcome(
              app,
              Status.OUTCOME_UNKNOWN,
              1,
              refunds ->
                  app.inTransaction(_ ->
                      assertThatThrownBy(() -> refunds.refund(THROW_NO_ROLLBACK))
                          .isInstanceOf(IOException.class)));
          assertOutcome(
              app,
              Status.ABSENT,
              0,
              refunds ->
                  app.inTransaction(_ ->
                      assertThatThrownBy(() -> refunds.refund(THROW_CHECKED))
                          .isInstanceOf(IOException.class)));
          assertOutcome(
              app,
              Status.ABSENT,
              0,
              refunds ->
                  app.inTransaction(_ ->
                      assertThatThrownBy(() -> refunds.refundInSavepoint(THROW_CHECKED))
                          .isInstanceOf(IOException.class)));
        });
  }

  @EnableTransactionManagement
  static class ReactiveRefunds {
    @Transactional(noRollbackFor = EOFException.class)
    @RepeatExecuteLimit(name = "refund", keys = "#id", durationTime = 60)
    public Mono<Void> refund(int id, DatabaseClient sql, Mono<Void> then) {
      return sql.sql("INSERT INTO refund VALUES (" + id + ")").then().then(then);
    }
  }

  @Test
  void reactiveTransaction_anyEnd_decidesRecord() {
    var connections =
        io.r2dbc.spi.ConnectionFactories.get("r2dbc:h2:mem:///refunds?options=DB_CLOSE_DELAY=-1");
    DatabaseClient sql = DatabaseClient.create(connections);
    sql.sql("CREATE TABLE refund (id INT)").then().block();
    TestApplications.createInMemory(ReactiveRefunds.class)
        .withBean(R2dbcTransactionManager.class, connections)
        .run(context -> {
          List<Mono<Void>> ends =
              List.of(Mono.empty(), Mono.error(new IOException()), Mono.error(new EOFException()));
          for (int id = 0; id < ends.size(); id++) {
            context
                .getBean(ReactiveRefunds.class)
                .refund(id, sql, ends.get(id))
                .onErrorComplete()
                .block();
          }
          assertThat(List.of(0, 1, 2))
              .map(id -> context.getBean(Idempotency.class).status("refund", id))
              .containsExactly(Status.DONE, Status.ABSENT, Status.OUTCOME_UNKNOWN);
          assertThat(
                  sql.sql("SELECT id FROM refund")
                      .mapValue(Integer.class)
                      .all()
                      .collectList()
                      .block())
              .containsExactly(0, 2);
        });
  }

  @EnableTransactionManagement
  static class Transactions {}

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(classes = {TransactionsTest.OnJdbc.class, TransactionsTest.OnJpa.class})
  void commit_replyLost_blocksKey(Class<?> manager) throws IOException {
    try (DatabaseServer server = DatabaseServer.startPostgresql();
        FaultProxy proxy = new FaultProxy(server.getPort())) {
      String url = server.getUrlOnPort(proxy.getPort()) + "&sslmode=disable&preferQueryMode=simple";
      TestApplications.createInMemory(Transactions.class, manager, Refunds.class)
          .withBean(HikariDataSource.class, () -> DatabaseServer.createPool(url, 2))
          .withBean(
              JdbcTemplate.class,
              () -> new JdbcTemplate(new DriverManagerDataSource(server.getUrl())))
          .run(context -> {
            TransactionsTest.App app = new TransactionsTest.App(context);
            context
                .getBean(JdbcTemplate.class)
                .execute("CREATE TABLE booking (id VARCHAR(40) PRIMARY KEY)");
            Step dropCommitReply = () -> proxy.dropReplyTo("COMMIT");
            assertOutcome(
                app, Status.OUTCOME_UNKNOWN, 1, refunds -> refunds.refund(dropCommitReply));
            assertOutcome(
                app,
                Status.OUTCOME_UNKNOWN,
                1,
                refunds ->
                    app.inTransaction(_ ->
                        TransactionSynchronizationManager.registerSynchronization(
                            new TransactionSynchronization() {
                              @Override
                              public void beforeCommit(boolean readOnly) {
                                assertThat(catchThrowable(() -> refunds.refund(dropCommitReply)))
                                    .isNull();
                              }
                            })));
            assertOutcome(
                app,
                Status.OUTCOME_UNKNOWN,
                1,
                refunds ->
                    app.inTransaction(_ ->
                        assertThat(catchThrowable(() -> refunds.refund(dropCommitReply)))
                            .isNull()));
          });
    }
  }
}
