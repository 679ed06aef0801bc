package dev.repeatlimit.spring.transaction;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.runtime.jdbc.JdbcStore;
import dev.repeatlimit.runtime.jdbc.Transactions;
import dev.repeatlimit.spring.support.GuardedClass;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.NoRollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Gives the JDBC store the caller's transaction, or starts one for the call. */
public final class SpringTransactions implements Transactions {
  private final DataSource dataSource;
  private final @Nullable Supplier<PlatformTransactionManager> manager;

  /** If {@code beans} is null, the store starts no transaction, and only joins an open one. */
  public static JdbcStore createStore(
      DataSource dataSource, DataSource pool, @Nullable BeanFactory beans) {
    return JdbcStore.sameTransaction(
        pool,
        new SpringTransactions(
            // Transaction managers bind their connection to the target of this proxy.
            dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : dataSource,
            beans == null
                ? null
                : SingletonSupplier.of(() -> beans.getBean(PlatformTransactionManager.class))));
  }

  private SpringTransactions(
      DataSource dataSource, @Nullable Supplier<PlatformTransactionManager> manager) {
    this.dataSource = dataSource;
    this.manager = manager;
  }

  @Override
  public boolean isAvailable() {
    return CallerTransaction.isActive()
        ? CallerTransaction.isWritable() && isOnOurDatabase()
        : manager != null;
  }

  /** False if another database has an open transaction too, since that one may have the writes. */
  private boolean isOnOurDatabase() {
    Map<Object, Object> resources = TransactionSynchronizationManager.getResourceMap();
    Object own = TransactionSynchronizationManager.getResource(dataSource);
    return own != null
        && resources.entrySet().stream()
            .allMatch(resource ->
                isTransaction(resource.getKey(), resource.getValue())
                    == resource.getValue().equals(own));
  }

  /**
   * A connection that a query has bound during another manager's transaction is not a transaction.
   */
  private static boolean isTransaction(Object key, Object resource) {
    // JPA binds the connection of its own transaction without synchronizing it.
    return key instanceof DataSource source
        && resource instanceof ConnectionHolder holder
        && (!holder.isSynchronizedWithTransaction()
            || new TransactionDetector(source).hasTransaction());
  }

  /** Exposes the check that Spring's own transaction manager makes. */
  @SuppressWarnings("serial")
  private static final class TransactionDetector extends DataSourceTransactionManager {
    TransactionDetector(DataSource dataSource) {
      super(dataSource);
    }

    boolean hasTransaction() {
      return isExistingTransaction(doGetTransaction());
    }
  }

  @Override
  public Transaction begin() {
    if (manager == null || CallerTransaction.isActive()) {
      return this::connection;
    }
    PlatformTransactionManager own = manager.get();
    // A new one, since a transaction that has just ended is still bound during its callbacks.
    TransactionStatus status =
        own.getTransaction(
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW));
    return new Transaction() {
      @Override
      public Connection connection() {
        return SpringTransactions.this.connection();
      }

      @Override
      public void commit() {
        own.commit(status);
      }

      @Override
      public void rollback() {
        own.rollback(status);
      }
    };
  }

  private Connection connection() {
    if (TransactionSynchronizationManager.getResource(dataSource)
        instanceof ConnectionHolder holder) {
      return holder.getConnection();
    }
    throw new IllegalStateException(
        "repeatlimit.jdbc.same-transaction needs a transaction manager that works on the application's DataSource");
  }

  /**
   * A method joins the transaction that the guard has started, and its own settings would be
   * ignored.
   */
  public static void checkJoinable(GuardedClass guarded) {
    AnnotationTransactionAttributeSource source = new AnnotationTransactionAttributeSource(false);
    for (Method method : guarded.annotatedMethods()) {
      TransactionAttribute attribute = source.getTransactionAttribute(method, guarded.type());
      int propagation =
          attribute == null
              ? TransactionDefinition.PROPAGATION_REQUIRES_NEW
              : attribute.getPropagationBehavior();
      if (attribute != null
          && propagation != TransactionDefinition.PROPAGATION_REQUIRES_NEW
          && propagation != TransactionDefinition.PROPAGATION_NOT_SUPPORTED
          && (attribute.getIsolationLevel() != TransactionDefinition.ISOLATION_DEFAULT
              || attribute.getTimeout() != TransactionDefinition.TIMEOUT_DEFAULT
              || StringUtils.hasText(attribute.getQualifier())
              || propagation == TransactionDefinition.PROPAGATION_NEVER
              || hasNoRollbackRule(attribute)
              || isRetried(method, guarded))) {
        throw new IllegalStateException(
            "%s.%s() has @Retryable, or sets an isolation, a timeout, a transaction manager, noRollbackFor or NEVER in @Transactional. That cannot work inside the transaction of repeatlimit.jdbc.same-transaction. Move it to a caller, whose transaction the guard joins."
                .formatted(guarded.type().getName(), method.getName()));
      }
    }
  }

  private static boolean hasNoRollbackRule(TransactionAttribute attribute) {
    return attribute instanceof RuleBasedTransactionAttribute rules
        && rules.getRollbackRules().stream().anyMatch(NoRollbackRuleAttribute.class::isInstance);
  }

  private static boolean isRetried(Method method, GuardedClass guarded) {
    return MergedAnnotations.from(
            AopUtils.getMostSpecificMethod(method, guarded.type()),
            MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
        .stream()
        .anyMatch(annotation -> annotation.getType().getSimpleName().equals("Retryable"));
  }
}
