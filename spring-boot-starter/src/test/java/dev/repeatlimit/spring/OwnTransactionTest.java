package dev.repeatlimit.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.spring.TransactionsTest.App;
import dev.repeatlimit.testing.DatabaseServer;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The flag follows the method's own transaction where that and its outcome disagree. */
class OwnTransactionTest {
  private static void afterCommit(Runnable action) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            action.run();
          }
        });
  }

  private static void assertDone(App app, int id) {
    assertThatThrownBy(() -> app.book(id)).isInstanceOf(AlreadyDoneException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "memory jpa", "jdbc"})
  void method_marksRollbackAndReturns_releasesKey(String configuration) {
    TransactionsTest.run(
        configuration,
        app -> {
          app.book(
              1,
              () -> {
                app.context().getBean(TransactionsTest.Bookings.class).audit(2);
                TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
              });

          TestApplications.assertGuarded(() -> app.book(1));
          assertThat(app.countRows("booking")).isEqualTo(2);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "memory jpa", "jdbc", "same"})
  void afterCommitCallback_throws_keepsKeyDone(String configuration) {
    TransactionsTest.run(
        configuration,
        app -> {
          assertThatThrownBy(() ->
                  app.book(
                      1,
                      () ->
                          afterCommit(() -> {
                            throw new ArithmeticException();
                          })))
              .isInstanceOf(ArithmeticException.class);

          assertDone(app, 1);
          assertThat(app.countRows("booking")).isOne();
        });
  }

  @Test
  void commitOnOtherManager_callerRollsBack_keepsKeyDone() {
    TransactionsTest.run(
        "memory",
        app -> {
          try (HikariDataSource other =
              DatabaseServer.createPool("jdbc:h2:mem:" + UUID.randomUUID(), 1)) {
            new TransactionTemplate(new JdbcTransactionManager(other))
                .executeWithoutResult(callers -> {
                  app.book(1);
                  callers.setRollbackOnly();
                });
          }

          assertDone(app, 1);
          assertThat(app.countRows("booking")).isOne();
        });
  }

  @Test
  void innerTransaction_rollsBack_keepsOuterKeyDone() {
    TransactionsTest.run(
        "memory",
        app -> {
          app.book(
              1,
              () ->
                  app.inTransaction(
                      TransactionDefinition.PROPAGATION_REQUIRES_NEW,
                      inner -> {
                        app.book(2);
                        inner.setRollbackOnly();
                      }));

          assertDone(app, 1);
          TestApplications.assertGuarded(() -> app.book(2));
        });
  }

  static class Strict {
    @Transactional(isolation = Isolation.SERIALIZABLE)
    @RepeatExecuteLimit(keys = {})
    public void run() {}
  }

  static class Lenient {
    @Transactional(noRollbackFor = ArithmeticException.class)
    @RepeatExecuteLimit(keys = {})
    public void run() {}
  }

  @Retention(RetentionPolicy.RUNTIME)
  @interface Retryable {}

  static class Retried {
    @Retryable
    @Transactional
    @RepeatExecuteLimit(keys = {})
    public void run() {}
  }

  @ParameterizedTest
  @ValueSource(classes = {Strict.class, Lenient.class, Retried.class})
  void sameTransaction_incompatibleAttribute_failsStartUp(Class<?> bean) {
    TestApplications.createRunner(
            TransactionsTest.Database.class, TransactionsTest.OnJdbc.class, bean)
        .withPropertyValues("repeatlimit.store=jdbc", "repeatlimit.jdbc.same-transaction=true")
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContainingAll(bean.getName() + ".run()", "Move it to a caller"));
  }
}
