package dev.repeatlimit.spring.transaction;

import dev.repeatlimit.runtime.TransactionOutcome;
import dev.repeatlimit.spring.support.ClasspathDetector;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Determines how a thread-bound transaction really ended, which Spring's status alone does not
 * show.
 */
abstract class OutcomeSynchronization implements TransactionSynchronization {
  private boolean wasDisconnected;
  private List<Connection> connections = List.of();

  /** Receives the outcome, before any other after-completion callback. */
  abstract void handleOutcome(TransactionOutcome outcome);

  @Override
  public final int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public final void beforeCompletion() {
    connections = ClasspathDetector.HAS_JDBC ? BoundConnections.findAll() : List.of();
    // No commit can reach the database on a connection that is closed already.
    wasDisconnected =
        !connections.isEmpty() && connections.stream().allMatch(OutcomeSynchronization::isClosed);
  }

  @Override
  public final void afterCompletion(int status) {
    // JPA reports a rollback after a commit whose reply was lost; the closed connection reveals
    // that.
    boolean isUnknown =
        !wasDisconnected
            && (status == STATUS_UNKNOWN
                || (status == STATUS_ROLLED_BACK
                    && connections.stream().anyMatch(OutcomeSynchronization::isClosed)));
    handleOutcome(
        status == STATUS_COMMITTED
            ? TransactionOutcome.COMMITTED
            : isUnknown ? TransactionOutcome.UNKNOWN : TransactionOutcome.ROLLED_BACK);
  }

  private static boolean isClosed(Connection connection) {
    try {
      return connection.isClosed();
    } catch (SQLException _) {
      return true;
    }
  }

  /** Loaded only if spring-jdbc is on the class path. */
  private static final class BoundConnections {
    static List<Connection> findAll() {
      return TransactionSynchronizationManager.getResourceMap().values().stream()
          .filter(resource ->
              resource instanceof ConnectionHolder holder && holder.getConnectionHandle() != null)
          .map(holder -> ((ConnectionHolder) holder).getConnection())
          .toList();
    }
  }
}
