package dev.repeatlimit.runtime.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.jdbc.SqlRequest.Step;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A database on which a batch first locks its rows with {@code NOWAIT}, and then writes them. */
abstract class RowLockingDialect implements Dialect {
  private volatile int defaultIsolation = Connection.TRANSACTION_NONE;

  /** Starts a transaction on a connection whose settings the session will restore. */
  abstract void beginTransaction(SqlSession session) throws SQLException;

  /**
   * Returns the table with any hint that keeps a statement from scanning, and locking, other rows.
   */
  abstract String getTableWithHint();

  /** Inserts the rows of {@code claims}, and tells each claim whether its row was written. */
  abstract void insertRows(SqlSession session, List<SqlRequest> claims) throws SQLException;

  /**
   * Returns a statement that overwrites the rows in {@code values}, which this transaction has
   * locked.
   */
  abstract String getUpsert(String values);

  /** Returns the statement that deletes rows, up to its WHERE clause. */
  abstract String getDeletePrefix();

  @Override
  public final boolean needsCommittedRow() {
    return true;
  }

  @Override
  public final void executeBatch(SqlSession session, List<SqlRequest> requests)
      throws SQLException {
    if (requests.stream().allMatch(request -> request.kind == SqlRequest.Kind.READ)
        && readsCommittedRows(session.connection)) {
      readRows(session, requests, "");
      return;
    }
    runTransaction(
        session,
        () -> {
          List<SqlRequest> unlocked =
              new ArrayList<>(
                  requests.stream()
                      .filter(request -> request.kind == SqlRequest.Kind.READ)
                      .toList());
          List<SqlRequest> writes =
              new ArrayList<>(
                  requests.stream()
                      .filter(request -> request.kind != SqlRequest.Kind.READ)
                      .toList());
          List<SqlRequest> contended = new ArrayList<>();
          lockRows(session, writes, contended);
          writes.removeAll(contended);
          unlocked.addAll(contended);
          readRows(session, unlocked, "");
          // A row that is locked but not yet visible is another transaction's claim.
          contended.stream()
              .filter(request ->
                  request.getStep() == Step.INSERT
                      || (request.getStep() == Step.UPDATE && request.hasBackedOff()))
              .forEach(SqlRequest::handleUncommitted);
          writeRows(session, writes);
        });
  }

  /**
   * Whether a query needs no transaction of its own. The isolation level is asked for only once.
   */
  private boolean readsCommittedRows(Connection connection) throws SQLException {
    if (defaultIsolation == Connection.TRANSACTION_NONE) {
      defaultIsolation = connection.getTransactionIsolation();
    }
    return defaultIsolation > Connection.TRANSACTION_READ_UNCOMMITTED && connection.getAutoCommit();
  }

  /**
   * Bisects {@code requests} on a conflict, and adds those whose row is locked to {@code
   * contended}.
   */
  private void lockRows(SqlSession session, List<SqlRequest> requests, List<SqlRequest> contended)
      throws SQLException {
    try {
      readRows(session, requests, " FOR UPDATE NOWAIT");
    } catch (SQLException failure) {
      if (!isContention(failure) || isRolledBack(failure)) {
        throw failure;
      } else if (requests.size() == 1) {
        contended.addAll(requests);
      } else {
        lockRows(session, requests.subList(0, requests.size() / 2), contended);
        lockRows(session, requests.subList(requests.size() / 2, requests.size()), contended);
      }
    }
  }

  /** Whether {@code failure} has rolled back the whole transaction, and not only its statement. */
  static boolean isRolledBack(SQLException failure) {
    return "40001".equals(failure.getSQLState()) && failure.getErrorCode() != 1205;
  }

  /** Passes the current row of its key to each request. */
  final void readRows(SqlSession session, List<SqlRequest> requests, String lockClause)
      throws SQLException {
    if (requests.isEmpty()) {
      return;
    }
    Map<String, Store.Entry> rows = new HashMap<>();
    session.query(
        "SELECT record_key, record_value, expires_at - "
            + getNow()
            + " FROM "
            + getTableWithHint()
            + getKeyCondition(requests.size())
            + lockClause,
        row ->
            rows.put(
                new String(row.getBytes(1), UTF_8),
                new Store.Entry(row.getBytes(2), row.getLong(3))),
        requests.stream().map(request -> request.keyBytes).toArray());
    requests.forEach(request -> request.handleRow(rows.get(request.key)));
  }

  private void writeRows(SqlSession session, List<SqlRequest> requests) throws SQLException {
    Map<Step, List<SqlRequest>> requestsByStep =
        requests.stream().collect(Collectors.groupingBy(SqlRequest::getStep));
    List<SqlRequest> updates = requestsByStep.getOrDefault(Step.UPDATE, List.of());
    List<SqlRequest> deletes = requestsByStep.getOrDefault(Step.DELETE, List.of());
    if (!updates.isEmpty()) {
      session.update(getUpsert(getValuesClause(updates.size())), getValues(updates));
    }
    deleteRows(session, deletes.stream().map(request -> request.keyBytes).toList());
    Stream.concat(updates.stream(), deletes.stream()).forEach(SqlRequest::handleWritten);
    if (requestsByStep.get(Step.INSERT) != null) {
      insertRows(session, requestsByStep.get(Step.INSERT));
    }
  }

  private void deleteRows(SqlSession session, List<byte[]> keys) throws SQLException {
    if (!keys.isEmpty()) {
      session.update(getDeletePrefix() + getKeyCondition(keys.size()), keys.toArray());
    }
  }

  private static String getKeyCondition(int keyCount) {
    return " WHERE record_key IN (?" + ", ?".repeat(keyCount - 1) + ")";
  }

  final String getValuesClause(int rowCount) {
    return " VALUES "
        + String.join(", ", Collections.nCopies(rowCount, "(?, ?, " + getNow() + " + ?)"));
  }

  static Object[] getValues(List<SqlRequest> requests) {
    return requests.stream()
        .flatMap(request -> Stream.<Object>of(request.keyBytes, request.record, request.ttlMillis))
        .toArray();
  }

  /** Inserts the row of {@code claim} in the caller's transaction, and tells it the result. */
  abstract void insertInTransaction(SqlSession session, SqlRequest claim) throws SQLException;

  /** Returns the clause with which a transaction reads a row that is newer than its snapshot. */
  abstract String getLatestRowClause();

  @Override
  public Store.@Nullable Entry claimInTransaction(
      SqlSession session, SqlRequest claim, @Nullable String format1Key) throws SQLException {
    try {
      insertInTransaction(session, claim);
      if (claim.getStep() != Step.DONE) {
        readRows(session, List.of(claim), getLatestRowClause());
      }
      if (claim.getStep() != Step.DONE) {
        session.update(
            "DELETE FROM repeatlimit_record WHERE record_key = ? AND expires_at <= " + getNow(),
            (Object) claim.keyBytes);
        insertInTransaction(session, claim);
      }
    } catch (SQLException failure) {
      if (!isContention(failure) || isRolledBack(failure)) {
        throw failure;
      }
    }
    return claim.getStep() == Step.DONE ? (Store.Entry) claim.getResult() : Store.Entry.UNCOMMITTED;
  }

  @Override
  public final int purge(SqlSession session) throws SQLException {
    List<byte[]> keys = new ArrayList<>();
    runTransaction(
        session,
        () -> {
          long now = session.queryLong("SELECT " + getNow());
          session.query(
              "SELECT record_key FROM repeatlimit_record WHERE expires_at <= ? LIMIT "
                  + PURGE_SIZE
                  + " FOR UPDATE SKIP LOCKED",
              row -> keys.add(row.getBytes(1)),
              now);
          deleteRows(session, keys);
        });
    return keys.size();
  }

  private interface TransactionBody {
    void run() throws SQLException;
  }

  private void runTransaction(SqlSession session, TransactionBody body) throws SQLException {
    try {
      beginTransaction(session);
      body.run();
      session.execute("COMMIT");
    } catch (SQLException | RuntimeException failure) {
      session.cleanUp("ROLLBACK", failure);
      throw failure;
    }
  }
}
