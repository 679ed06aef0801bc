package dev.repeatlimit.spring;

import static dev.repeatlimit.testing.ConcurrentTasks.runInBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.testing.DatabaseServer;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.util.UUID;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

class TransactionsTest {
  @Entity(name = "booking")
  static class Booking {
    @Id String id = UUID.randomUUID().toString();
  }

  @EnableTransactionManagement
  static class Database {
    @Bean
    HikariDataSource dataSource() {
      return DatabaseServer.createPool("jdbc:h2:mem:" + UUID.randomUUID(), 2);
    }

    @Bean
    JdbcTemplate jdbc(DataSource dataSource) {
      JdbcTemplate jdbc = new JdbcTemplate(dataSource);
      jdbc.execute("CREATE TABLE booking (id VARCHAR(40) PRIMARY KEY)");
      return jdbc;
    }
  }

  static class OnJdbc {
    @Bean
    PlatformTransactionManager manager(DataSource dataSource) {
      return new JdbcTransactionManager(dataSource);
    }

    @Bean
    Runnable write(DataSource dataSource) {
      return () ->
          new JdbcTemplate(dataSource)
              .update("INSERT INTO booking VALUES (?)", UUID.randomUUID().toString());
    }
  }

  static class OnJpa {
    @Bean
    LocalContainerEntityManagerFactoryBean entities(DataSource dataSource) {
      LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
      factory.setDataSource(dataSource);
      factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
      factory.setManagedTypes(PersistenceManagedTypes.of(Booking.class.getName()));
      return factory;
    }

    @Bean
    PlatformTransactionManager manager(EntityManagerFactory entities) {
      return new JpaTransactionManager(entities);
    }

    @Bean
    Runnable write(EntityManagerFactory entities) {
      return () ->
          SharedEntityManagerCreator.createSharedEntityManager(entities).persist(new Booking());
    }
  }

  static class Bookings {
    private final Runnable write;

    Bookings(Runnable write) {
      this.write = write;
    }

    @Transactional
    @RepeatExecuteLimit(name = "book", keys = "#id", durationTime = 60)
    public void book(int id, Runnable then) {
      write.run();
      then.run();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    @RepeatExecuteLimit(keys = "#id", durationTime = 60)
    public void audit(int id) {
      write.run();
    }
  }

  record App(ApplicationContext context) {
    void book(int id) {
      book(id, () -> {});
    }

    void book(int id, Runnable then) {
      context.getBean(Bookings.class).book(id, then);
    }

    int countRows(String table) {
      return context
          .getBean(JdbcTemplate.class)
          .queryForObject("SELECT COUNT(*) FROM " + table, Integer.class);
    }

    void inTransaction(int propagation, Consumer<TransactionStatus> work) {
      new TransactionTemplate(
              context.getBean(PlatformTransactionManager.class),
              new DefaultTransactionDefinition(propagation))
          .executeWithoutResult(work);
    }

    void inTransaction(Consumer<TransactionStatus> work) {
      inTransaction(TransactionDefinition.PROPAGATION_REQUIRED, work);
    }
  }

  static void run(String configuration, Consumer<App> test) {
    TestApplications.createRunner(
            Database.class,
            configuration.contains("jpa") ? OnJpa.class : OnJdbc.class,
            Bookings.class)
        .withPropertyValues(
            "repeatlimit.store=" + (configuration.contains("memory") ? "memory" : "jdbc"),
            "repeatlimit.jdbc.same-transaction=" + configuration.contains("same"))
        .run(context -> test.accept(new App(context)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "memory jpa", "jdbc", "jdbc jpa", "same", "same jpa"})
  void callerTransaction_rollbackOrCommit_decidesRecord(String configuration) {
    run(
        configuration,
        app -> {
          app.inTransaction(status -> {
            app.book(1);
            status.setRollbackOnly();
          });
          app.inTransaction(status -> {
            app.book(1);
            assertThat(
                    runInBackground(
                            () -> {
                              app.book(1);
                              return "ran";
                            })
                        .join())
                .isInstanceOf(InProgressException.class);
            assertThatThrownBy(() -> app.book(1)).isInstanceOf(AlreadyDoneException.class);
            assertThat(status.isRollbackOnly()).as("a duplicate dooms the transaction").isFalse();
          });
          assertThatThrownBy(() -> app.book(1)).isInstanceOf(AlreadyDoneException.class);
          assertThat(app.countRows("booking")).isOne();
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "jdbc", "same", "same jpa"})
  void method_throws_rollsBackAndReleasesKey(String configuration) {
    run(
        configuration,
        app -> {
          assertThatThrownBy(() ->
                  app.book(
                      1,
                      () -> {
                        throw new ArithmeticException();
                      }))
              .isInstanceOf(ArithmeticException.class);
          TestApplications.assertGuarded(() -> app.book(1));
          assertThat(app.countRows("booking")).isOne();
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"same", "same jpa"})
  void sameTransaction_record_isInvisibleUntilCommit(String configuration) {
    run(
        configuration,
        app -> {
          app.book(
              1,
              () -> {
                assertThat(app.countRows("repeatlimit_record")).isOne();
                assertThat(runInBackground(() -> app.countRows("repeatlimit_record")).join())
                    .isEqualTo(0);
              });
          assertThat(app.countRows("repeatlimit_record")).isOne();
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "same"})
  void savepoint_rolledBack_releasesOnlyLaterKeys(String configuration) {
    run(
        configuration,
        app -> {
          app.inTransaction(outer -> {
            app.book(1);
            app.inTransaction(
                TransactionDefinition.PROPAGATION_NESTED,
                nested -> {
                  app.book(2);
                  nested.setRollbackOnly();
                });
          });
          assertThatThrownBy(() -> app.book(1)).isInstanceOf(AlreadyDoneException.class);
          TestApplications.assertGuarded(() -> app.book(2));
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "same"})
  void requiresNew_callerRollsBack_keepsKeyDone(String configuration) {
    run(
        configuration,
        app -> {
          Bookings bookings = app.context().getBean(Bookings.class);
          app.inTransaction(outer -> {
            bookings.audit(1);
            app.inTransaction(TransactionDefinition.PROPAGATION_REQUIRES_NEW, inner -> app.book(2));
            outer.setRollbackOnly();
          });
          assertThatThrownBy(() -> bookings.audit(1)).isInstanceOf(AlreadyDoneException.class);
          assertThatThrownBy(() -> app.book(2)).isInstanceOf(AlreadyDoneException.class);
        });
  }

  static class Reactive {
    @RepeatExecuteLimit(
        keys = {},
        durationTime = 60)
    Mono<String> book() {
      return Mono.just("booked");
    }
  }

  @Test
  void reactiveCallerTransaction_rollbackOrCommit_decidesRecord() {
    TransactionalOperator transactions =
        TransactionalOperator.create(
            new R2dbcTransactionManager(
                io.r2dbc.spi.ConnectionFactories.get("r2dbc:h2:mem:///reactive")));
    TestApplications.createInMemory(Reactive.class)
        .run(context -> {
          Mono<String> book = context.getBean(Reactive.class).book();
          assertThatThrownBy(
                  transactions.transactional(book.then(Mono.error(new ArithmeticException())))
                      ::block)
              .isInstanceOf(ArithmeticException.class);
          Mono<String> again = book.onErrorReturn(AlreadyDoneException.class, "done");
          assertThat(transactions.transactional(book.then(again)).block()).isEqualTo("done");
          assertThatThrownBy(book::block).isInstanceOf(AlreadyDoneException.class);
        });
  }
}
