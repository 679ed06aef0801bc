package dev.repeatlimit.runtime.jdbc;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.jdbc.SqlRequest.Step;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL. A batch is one round trip: its requests are array parameters, and the driver
 * pipelines its statements. Every insert first tries an advisory lock on its key, so that it never
 * waits for an uncommitted row. All settings are local to the transaction.
 */
final class PostgresqlDialect implements Dialect {
  private static final String NOW =
      "CAST(EXTRACT(EPOCH FROM statement_timestamp()) * 1000 AS BIGINT)";

  /** A subquery, so that it is evaluated once for each statement and can drive an index scan. */
  private static final String NOW_ONCE = "(SELECT " + NOW + ")";

  // Each query returns (request index, written, may insert, record, remaining time) for its
  // requests.
  private static final String LOOKUP_OR_INSERT =
      """
      WITH seen AS MATERIALIZED (
        SELECT r.*, t.record_value, t.expires_at - {now} AS remaining,
          CASE WHEN r.ttl > 0 AND (t.expires_at IS NULL OR t.expires_at <= {now})
            THEN pg_try_advisory_xact_lock(hashtextextended(encode(r.key, 'hex'), 0)) ELSE TRUE END AS is_free
        FROM unnest(?::int[], ?::bytea[], ?::bytea[], ?::bigint[]) AS r (id, key, record, ttl)
        LEFT JOIN LATERAL (SELECT * FROM repeatlimit_record WHERE record_key = r.key LIMIT 1) t ON TRUE),
      inserted AS (
        INSERT INTO repeatlimit_record (record_key, record_value, expires_at)
        SELECT key, record, {now} + ttl FROM seen WHERE ttl > 0 AND is_free AND remaining IS NULL
        ON CONFLICT DO NOTHING RETURNING record_key)
      SELECT id, ttl > 0 AND key IN (SELECT record_key FROM inserted), is_free, record_value, remaining FROM seen;
      """
          .replace("{now}", NOW_ONCE);

  /**
   * Only a claim may overwrite an expired row; its two records are equal, and so are a renewal's.
   */
  private static final String LOCK_MATCHING_ROWS =
      """
      WITH locked AS MATERIALIZED (
        SELECT r.* FROM unnest(?::int[], ?::bytea[], ?::bytea[], ?::bigint[], ?::bytea[], ?::boolean[]) AS r (id, key, record, ttl, expected, is_claim),
        LATERAL (SELECT FROM repeatlimit_record WHERE record_key = r.key
          AND CASE WHEN expires_at > {now} THEN record_value IN (r.expected, r.record) ELSE r.is_claim END
          FOR UPDATE SKIP LOCKED) t)
      """
          .replace("{now}", NOW_ONCE);

  private static final String UPDATE =
      LOCK_MATCHING_ROWS
          + "UPDATE repeatlimit_record SET record_value = record, expires_at = "
          + NOW_ONCE
          + " + ttl FROM locked WHERE record_key = key RETURNING id, TRUE;";
  private static final String DELETE =
      LOCK_MATCHING_ROWS
          + "DELETE FROM repeatlimit_record USING locked WHERE record_key = key RETURNING id, TRUE;";

  /**
   * A plan that was made for a nearly empty table must still use the primary key when it has grown.
   */
  private static final String PLANNER_SETTINGS =
      "SELECT -1, set_config('statement_timeout', ?, TRUE), set_config('plan_cache_mode', 'force_generic_plan', TRUE), set_config('enable_seqscan', 'off', TRUE),"
          + " set_config('enable_hashjoin', 'off', TRUE), set_config('enable_mergejoin', 'off', TRUE), set_config('jit', 'off', TRUE);";

  static final String PURGE =
      "DELETE FROM repeatlimit_record WHERE ctid = ANY (ARRAY(SELECT ctid FROM repeatlimit_record WHERE expires_at <= "
          + NOW_ONCE
          + " ORDER BY expires_at LIMIT "
          + PURGE_SIZE
          + " FOR UPDATE SKIP LOCKED))";

  /** Only the owner may analyze a table. From 16 pages on, the planner prefers the index. */
  private static final String HAS_STALE_STATISTICS =
      "SELECT COUNT(*) FROM pg_class WHERE oid = CAST('repeatlimit_record' AS regclass)"
          + " AND pg_has_role(relowner, 'USAGE') AND relpages < 16 AND pg_relation_size(oid) >= 16 * CAST(current_setting('block_size') AS BIGINT)";

  /** The schema in which a connection's search path finds the table. */
  private static final String TABLE_SCHEMA =
      "(SELECT CAST(CAST(relnamespace AS regnamespace) AS text) FROM pg_class WHERE oid = CAST('repeatlimit_record' AS regclass))";

  private static final int MAX_STEPS_IN_TRANSACTION = 50;

  private volatile String tableSchema = "";

  @Override
  public String getDdlResource() {
    return "postgresql.sql";
  }

  @Override
  public String getNow() {
    return NOW;
  }

  @Override
  public void executeBatch(SqlSession session, List<SqlRequest> requests) throws SQLException {
    executeSteps(
        requests,
        (sql, handler, parameters) -> executeInNewTransaction(session, sql, handler, parameters));
  }

  private static void executeInNewTransaction(
      SqlSession session, String sql, SqlSession.RowHandler handler, List<Object> parameters)
      throws SQLException {
    session.connection.setAutoCommit(true);
    parameters.addFirst(Integer.toString(session.timeoutMillis));
    try {
      session.query(
          "BEGIN ISOLATION LEVEL READ COMMITTED;" + PLANNER_SETTINGS + sql + "COMMIT",
          handler,
          parameters.toArray());
    } catch (SQLException failure) {
      session.cleanUp("ROLLBACK", failure);
      throw failure;
    }
  }

  /** Restores the caller's statement timeout, and keeps a failure from aborting its transaction. */
  private void executeInSavepoint(
      SqlSession session, String sql, SqlSession.RowHandler handler, List<Object> parameters)
      throws SQLException {
    parameters.addFirst(Integer.toString(session.timeoutMillis));
    try {
      session.query(
          "SAVEPOINT repeatlimit; SELECT -1, set_config('repeatlimit.statement_timeout', current_setting('statement_timeout'), TRUE), set_config('statement_timeout', ?, TRUE);"
              + sql
              + "SELECT -2, "
              + TABLE_SCHEMA
              + ", set_config('statement_timeout', current_setting('repeatlimit.statement_timeout'), TRUE); RELEASE SAVEPOINT repeatlimit",
          row -> {
            if (row.getInt(1) == -2) {
              requireSameSchema(row.getString(2));
            }
            handler.handle(row);
          },
          parameters.toArray());
    } catch (SQLException failure) {
      session.cleanUp("ROLLBACK TO SAVEPOINT repeatlimit; RELEASE SAVEPOINT repeatlimit", failure);
      throw failure;
    }
  }

  @Override
  public void locateTable(SqlSession session) throws SQLException {
    executeInNewTransaction(
        session,
        "SELECT 0, " + TABLE_SCHEMA + ";",
        row -> {
          if (row.getInt(1) == 0) {
            tableSchema = row.getString(2);
          }
        },
        new ArrayList<>());
  }

  private void requireSameSchema(String callerSchema) {
    if (!tableSchema.equals(callerSchema)) {
      throw new IllegalStateException(
          "the transaction finds repeatlimit_record in the schema %s, but the store's own connections find it in %s, so one key would have a record in each. Keep one table, on the search path of all connections"
              .formatted(callerSchema, tableSchema));
    }
  }

  private interface Pipeline {
    void execute(String sql, SqlSession.RowHandler handler, List<Object> parameters)
        throws SQLException;
  }

  private static void executeSteps(List<SqlRequest> requests, Pipeline pipeline)
      throws SQLException {
    StringBuilder sql = new StringBuilder();
    List<Object> parameters = new ArrayList<>();
    // Writes come first, so that a lookup of the same key sees them.
    addStatement(UPDATE, requests, EnumSet.of(Step.UPDATE), sql, parameters);
    addStatement(DELETE, requests, EnumSet.of(Step.DELETE), sql, parameters);
    addStatement(LOOKUP_OR_INSERT, requests, EnumSet.of(Step.LOOKUP, Step.INSERT), sql, parameters);
    BitSet answered = new BitSet();
    pipeline.execute(
        sql.toString(),
        row -> {
          int index = row.getInt(1);
          if (index >= 0) {
            answered.set(index);
            handleRow(requests.get(index), row);
          }
        },
        parameters);
    for (int index = answered.nextClearBit(0);
        index < requests.size();
        index = answered.nextClearBit(index + 1)) {
      requests.get(index).handleSkipped();
    }
  }

  private static void handleRow(SqlRequest request, ResultSet row) throws SQLException {
    if (row.getBoolean(2)) {
      request.handleWritten();
    } else if (!row.getBoolean(3)) {
      request.handleUncommitted();
    } else {
      byte[] record = row.getBytes(4);
      request.handleRow(record == null ? null : new Store.Entry(record, row.getLong(5)));
    }
  }

  private static void addStatement(
      String statement,
      List<SqlRequest> requests,
      Set<Step> steps,
      StringBuilder sql,
      List<Object> parameters) {
    int[] indexes =
        IntStream.range(0, requests.size())
            .filter(i -> steps.contains(requests.get(i).getStep()))
            .toArray();
    if (indexes.length == 0) {
      return;
    }
    byte[][] keys = new byte[indexes.length][];
    byte[][] records = new byte[indexes.length][];
    byte[][] expected = new byte[indexes.length][];
    long[] ttls = new long[indexes.length];
    boolean[] areClaims = new boolean[indexes.length];
    for (int i = 0; i < indexes.length; i++) {
      SqlRequest request = requests.get(indexes[i]);
      keys[i] = request.keyBytes;
      records[i] = request.record;
      expected[i] = request.expected;
      ttls[i] = request.getStep() == Step.LOOKUP ? 0 : request.ttlMillis;
      areClaims[i] = request.kind == SqlRequest.Kind.CLAIM;
    }
    sql.append(statement);
    parameters.addAll(List.of(indexes, keys, records, ttls));
    if (!steps.contains(Step.LOOKUP)) {
      parameters.addAll(List.of(expected, areClaims));
    }
  }

  @Override
  public boolean needsCommittedRow() {
    return false;
  }

  @Override
  public Store.@Nullable Entry claimInTransaction(
      SqlSession session, SqlRequest claim, @Nullable String format1Key) throws SQLException {
    SqlRequest format1Read = format1Key == null ? null : SqlRequest.createRead(format1Key);
    List<SqlRequest> requests = format1Read == null ? List.of(claim) : List.of(claim, format1Read);
    try {
      // More than two steps are needed only while the purge has the expired row locked.
      for (int i = 0; i < MAX_STEPS_IN_TRANSACTION && claim.getStep() != Step.DONE; i++) {
        executeSteps(
            i == 0 ? requests : List.of(claim),
            (sql, handler, parameters) -> executeInSavepoint(session, sql, handler, parameters));
      }
    } catch (SQLException failure) {
      if (!isContention(failure)) {
        throw failure;
      }
      claim.handleUncommitted(); // The row is newer than the transaction's snapshot.
    }
    Store.Entry entry =
        claim.getStep() == Step.DONE ? (Store.Entry) claim.getResult() : Store.Entry.UNCOMMITTED;
    if (entry == null
        && format1Read != null
        && format1Read.getResult() instanceof Store.Entry format1Entry) {
      finishInTransaction(session, claim, null, 0);
      return format1Entry;
    }
    return entry;
  }

  @Override
  public int purge(SqlSession session) throws SQLException {
    int[] counts = new int[2];
    executeInNewTransaction(
        session,
        "WITH deleted AS ("
            + PURGE
            + " RETURNING 1) SELECT 0, COUNT(*), ("
            + HAS_STALE_STATISTICS
            + ") FROM deleted;",
        row -> {
          if (row.getInt(1) == 0) {
            counts[0] = row.getInt(2);
            counts[1] = row.getInt(3);
          }
        },
        new ArrayList<>());
    if (counts[1] > 0) {
      // Statements in callers' transactions keep a plan that scans the table until the next
      // ANALYZE.
      executeInNewTransaction(
          session, "ANALYZE (SKIP_LOCKED) repeatlimit_record;", _ -> {}, new ArrayList<>());
    }
    return counts[0];
  }

  @Override
  public boolean isContention(SQLException failure) {
    return "40001".equals(failure.getSQLState()) || "40P01".equals(failure.getSQLState());
  }
}
