package dev.repeatlimit.runtime.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** H2. */
final class H2Dialect extends RowLockingDialect {
  private static final String COLUMNS =
      " INTO repeatlimit_record (record_key, record_value, expires_at)";
  private static final String DUPLICATE_KEY = "23505";
  private static final Set<String> CONTENTION_STATES = Set.of("HYT00", "90131", "40001");
  private static final int MAX_INSERT_WAIT_MILLIS = 50;

  @Override
  public String getDdlResource() {
    return "h2.sql";
  }

  /** CURRENT_TIMESTAMP is constant during a transaction in most of H2's modes. */
  @Override
  public String getNow() {
    return "(SELECT CAST(EXTRACT(EPOCH FROM EXECUTING_STATEMENT_START) * 1000 AS BIGINT) FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = SESSION_ID())";
  }

  /**
   * H2 has no isolation level for one transaction, so a serialization failure is retried instead.
   */
  @Override
  void beginTransaction(SqlSession session) throws SQLException {
    session.connection.setAutoCommit(false);
  }

  @Override
  String getTableWithHint() {
    return "repeatlimit_record";
  }

  @Override
  String getDeletePrefix() {
    return "DELETE FROM repeatlimit_record";
  }

  @Override
  String getUpsert(String values) {
    return "MERGE" + COLUMNS + " KEY (record_key)" + values;
  }

  /**
   * Row by row, because NOWAIT does not detect an uncommitted insert, and one conflict fails all
   * rows.
   */
  @Override
  void insertRows(SqlSession session, List<SqlRequest> claims) throws SQLException {
    long lockTimeout = session.queryLong("SELECT LOCK_TIMEOUT()");
    session.update("SET LOCK_TIMEOUT ?", MAX_INSERT_WAIT_MILLIS);
    try {
      for (SqlRequest claim : claims) {
        insertRow(session, claim);
      }
    } finally {
      session.update("SET LOCK_TIMEOUT ?", lockTimeout);
    }
  }

  private void insertRow(SqlSession session, SqlRequest claim) throws SQLException {
    try {
      session.update("INSERT" + COLUMNS + getValuesClause(1), getValues(List.of(claim)));
      claim.handleWritten();
    } catch (SQLException failure) {
      if (isContention(failure) && !isRolledBack(failure)) {
        claim.handleUncommitted();
      } else if (!DUPLICATE_KEY.equals(failure.getSQLState())) {
        throw failure;
      }
    }
  }

  @Override
  void insertInTransaction(SqlSession session, SqlRequest claim) throws SQLException {
    insertRows(session, List.of(claim));
  }

  @Override
  String getLatestRowClause() {
    return "";
  }

  @Override
  public boolean isContention(SQLException failure) {
    return CONTENTION_STATES.contains(String.valueOf(failure.getSQLState()));
  }
}
