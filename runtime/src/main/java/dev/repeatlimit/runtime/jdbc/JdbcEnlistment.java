package dev.repeatlimit.runtime.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.repeatlimit.runtime.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One call's record, on the connection of the call's own transaction. */
final class JdbcEnlistment implements Store.Enlistment {
  private static final Logger log =
      LoggerFactory.getLogger("dev.repeatlimit.runtime.jdbc.JdbcStore");

  private final Database database;
  private final SqlBatchSender sender;
  private final Transactions transactions;
  private final String key;
  private Transactions.@Nullable Transaction transaction;
  private @Nullable SqlRequest acquiredClaim;

  JdbcEnlistment(Database database, SqlBatchSender sender, Transactions transactions, String key) {
    this.database = database;
    this.sender = sender;
    this.transactions = transactions;
    this.key = key;
  }

  @Override
  public Store.@Nullable Entry claim(byte[] record, long ttlMillis, @Nullable String format1Key) {
    try {
      transaction = transactions.begin();
      Connection connection = transaction.connection();
      if (connection.getAutoCommit()) {
        throw new IllegalStateException(
            "same-transaction mode needs an open transaction, but auto-commit is on");
      }
      database.requireSameCatalog(connection);
      return claimOn(connection, SqlRequest.createClaim(key, record, ttlMillis), format1Key);
    } catch (SQLException failure) {
      throw new JdbcStoreException(failure);
    } finally {
      if (acquiredClaim == null) {
        rollback(null, 0);
      }
    }
  }

  private Store.@Nullable Entry claimOn(
      Connection connection, SqlRequest claim, @Nullable String format1Key) throws SQLException {
    Dialect dialect = database.getDialect(connection);
    Store.Entry committed = dialect.needsCommittedRow() ? readCommitted(format1Key) : null;
    if (committed != null) {
      return committed;
    }
    Store.Entry entry;
    try (SqlSession session = new SqlSession(connection, database.getTimeoutMillis())) {
      entry =
          dialect.claimInTransaction(
              session, claim, dialect.needsCommittedRow() ? null : format1Key);
      acquiredClaim = entry == null ? claim : null;
    }
    // The transaction's snapshot may be older than the key's latest record.
    return entry == null ? null : requireNonNullElse(readCommitted(null), entry);
  }

  /**
   * Reads on the store's own connections, which takes no lock and starts no snapshot for the
   * caller.
   */
  private Store.@Nullable Entry readCommitted(@Nullable String format1Key) {
    List<SqlRequest> reads =
        Stream.concat(Stream.of(key), Stream.ofNullable(format1Key))
            .map(SqlRequest::createRead)
            .toList();
    reads.forEach(read -> read.getReply().orTimeout(database.getTimeoutMillis(), MILLISECONDS));
    sender.submitNow(reads);
    try {
      return reads.stream()
          .map(read -> (Store.Entry) read.getReply().join())
          .filter(Objects::nonNull)
          .findFirst()
          .orElse(null);
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(
              "no reply within " + database.getTimeoutMillis() + " ms", failure);
    }
  }

  @Override
  public void commit(byte @Nullable [] record, long ttlMillis) {
    boolean isRecorded = false;
    try {
      if (!finish(record, ttlMillis)) {
        throw new IllegalStateException(
            "the transaction was rolled back while the guarded method ran, so the call must fail");
      }
      isRecorded = true;
      requireNonNull(transaction).commit();
    } catch (SQLException failure) {
      throw new JdbcStoreException(failure);
    } finally {
      if (!isRecorded) {
        rollback(null, 0);
      }
    }
  }

  private boolean finish(byte @Nullable [] record, long ttlMillis) throws SQLException {
    Connection connection = requireNonNull(transaction).connection();
    try (SqlSession session = new SqlSession(connection, database.getTimeoutMillis())) {
      return database
          .getDialect(connection)
          .finishInTransaction(session, requireNonNull(acquiredClaim), record, ttlMillis);
    }
  }

  @Override
  public void rollback(byte @Nullable [] record, long ttlMillis) {
    try {
      try {
        if (acquiredClaim != null) {
          finish(record, ttlMillis);
        }
      } finally {
        if (transaction != null) {
          transaction.rollback();
        }
      }
    } catch (SQLException | RuntimeException failure) {
      // A transaction that accepts no more statements can only roll back, and the claim with it.
      log.debug("A step of a rollback failed with {}", failure.getClass().getName());
    }
  }
}
