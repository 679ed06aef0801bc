package dev.repeatlimit.runtime.jdbc;

import dev.repeatlimit.runtime.Store;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The SQL of one database. No method waits for a row that an open transaction has locked. */
interface Dialect {
  /** The most expired rows that one {@link #purge} deletes. */
  int PURGE_SIZE = 2000;

  /** Returns the name of the class path resource with the DDL. */
  String getDdlResource();

  /** Returns an expression for the database's time, in milliseconds since 1970. */
  String getNow();

  /**
   * Runs the next step of each request in one READ COMMITTED transaction, and commits it.
   *
   * @param requests in key order, with at most one write for each key
   */
  void executeBatch(SqlSession session, List<SqlRequest> requests) throws SQLException;

  /** Runs once on a connection of the store, before the first claim in a caller's transaction. */
  default void locateTable(SqlSession session) throws SQLException {}

  /** Whether {@link #claimInTransaction} needs the committed row, because a read would lock it. */
  boolean needsCommittedRow();

  /**
   * Claims a key in the caller's transaction, which stays usable whatever the result is.
   *
   * @param format1Key null if {@link #needsCommittedRow}
   */
  Store.@Nullable Entry claimInTransaction(
      SqlSession session, SqlRequest claim, @Nullable String format1Key) throws SQLException;

  /** Replaces the transaction's own lock record, or deletes it if {@code record} is null. */
  default boolean finishInTransaction(
      SqlSession session, SqlRequest claim, byte @Nullable [] record, long ttlMillis)
      throws SQLException {
    String condition = " WHERE record_key = ? AND record_value = ?";
    return (record == null
            ? session.update(
                "DELETE FROM repeatlimit_record" + condition, claim.keyBytes, claim.record)
            : session.update(
                "UPDATE repeatlimit_record SET record_value = ?, expires_at = "
                    + getNow()
                    + " + ?"
                    + condition,
                record,
                ttlMillis,
                claim.keyBytes,
                claim.record))
        > 0;
  }

  /** Deletes up to {@link #PURGE_SIZE} expired rows, and returns their number. */
  int purge(SqlSession session) throws SQLException;

  /** Whether {@code failure} is a lock conflict or a deadlock, after which a retry can succeed. */
  boolean isContention(SQLException failure);
}
