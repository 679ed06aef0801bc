package dev.repeatlimit.runtime.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.repeatlimit.runtime.Store;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB. */
final class MysqlDialect extends RowLockingDialect {
  private static final String COLUMNS =
      " INTO repeatlimit_record (record_key, record_value, expires_at)";

  /** A lock wait timeout, a deadlock, a NOWAIT conflict, and three forms of statement timeout. */
  private static final Set<Integer> CONTENTION_CODES = Set.of(1205, 1213, 3572, 1317, 1969, 3024);

  private static final int MAX_INSERT_WAIT_SECONDS = 1;
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  private static final String MARIADB_NO_WAIT =
      "/*M! SET STATEMENT innodb_lock_wait_timeout = 0 FOR */ ";

  @Override
  public String getDdlResource() {
    return "mysql.sql";
  }

  /**
   * UTC_TIMESTAMP, because UNIX_TIMESTAMP(NOW(3)) repeats an hour when daylight saving time ends.
   */
  @Override
  public String getNow() {
    return "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)";
  }

  /**
   * READ COMMITTED takes no gap locks. Without SESSION, it applies to the next transaction only.
   */
  @Override
  void beginTransaction(SqlSession session) throws SQLException {
    session.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    session.execute("START TRANSACTION");
    session.setQueryTimeout(Math.max(1, session.timeoutMillis / 1000));
  }

  @Override
  String getTableWithHint() {
    return "repeatlimit_record FORCE INDEX (PRIMARY)";
  }

  @Override
  String getDeletePrefix() {
    return "DELETE repeatlimit_record FROM " + getTableWithHint();
  }

  @Override
  String getUpsert(String values) {
    return "INSERT"
        + COLUMNS
        + values
        + " ON DUPLICATE KEY UPDATE record_value = VALUES(record_value), expires_at = VALUES(expires_at)";
  }

  /**
   * A caller's transaction may hold a gap lock, which must not fail the rest of the batch. MariaDB
   * reports it at once, so the blocked claims are found by bisection. On MySQL they are all
   * retried.
   */
  @Override
  void insertRows(SqlSession session, List<SqlRequest> claims) throws SQLException {
    session.setQueryTimeout(MAX_INSERT_WAIT_SECONDS);
    try {
      String insert = MARIADB_NO_WAIT + "INSERT IGNORE" + COLUMNS + getValuesClause(claims.size());
      if (session.update(insert, getValues(claims)) == claims.size()) {
        claims.forEach(SqlRequest::handleWritten);
      } // Otherwise a concurrent claim has won some keys, and the next step finds out which.
    } catch (SQLException failure) {
      if (!isContention(failure) || isRolledBack(failure)) {
        throw failure;
      } else if (failure.getErrorCode() == LOCK_WAIT_TIMEOUT && claims.size() > 1) {
        insertRows(session, claims.subList(0, claims.size() / 2));
        insertRows(session, claims.subList(claims.size() / 2, claims.size()));
      }
    }
  }

  /**
   * Two claims that share a lock on one key and then write it deadlock, which would roll back a
   * caller's whole transaction. A named lock, which the first insert takes, admits one at a time.
   */
  @Override
  public Store.@Nullable Entry claimInTransaction(
      SqlSession session, SqlRequest claim, @Nullable String format1Key) throws SQLException {
    String release = "DO RELEASE_LOCK('" + getLockName(session, claim) + "')";
    Store.Entry entry;
    try {
      entry = super.claimInTransaction(session, claim, format1Key);
    } catch (SQLException failure) {
      session.cleanUp(release, failure);
      throw failure;
    }
    session.execute(release);
    return entry;
  }

  @Override
  void insertInTransaction(SqlSession session, SqlRequest claim) throws SQLException {
    String lockName = getLockName(session, claim);
    String isLockHolder = "IS_USED_LOCK(?) <=> CONNECTION_ID()";
    session.setQueryTimeout(MAX_INSERT_WAIT_SECONDS);
    String insert =
        "INSERT IGNORE"
            + COLUMNS
            + " SELECT ?, ?, "
            + getNow()
            + " + ? FROM DUAL WHERE IF("
            + isLockHolder
            + ", 1, GET_LOCK(?, 0)) = 1";
    if (session.update(insert, claim.keyBytes, claim.record, claim.ttlMillis, lockName, lockName)
        > 0) {
      claim.handleWritten();
    } else if (session.queryLong("SELECT " + isLockHolder, lockName) == 0) {
      claim.handleUncommitted();
    }
  }

  /** Named locks are global to the server, ignore case, and have at most 64 characters. */
  private static String getLockName(SqlSession session, SqlRequest claim) throws SQLException {
    return "repeatlimit-"
        + UUID.nameUUIDFromBytes(
            (session.connection.getCatalog() + ':' + claim.key).getBytes(UTF_8));
  }

  @Override
  String getLatestRowClause() {
    return " LOCK IN SHARE MODE";
  }

  @Override
  public boolean isContention(SQLException failure) {
    return failure instanceof SQLTimeoutException
        || CONTENTION_CODES.contains(failure.getErrorCode());
  }
}
