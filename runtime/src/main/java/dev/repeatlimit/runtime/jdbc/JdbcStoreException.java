package dev.repeatlimit.runtime.jdbc;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Set;

/** A failure of the database, without the values that a driver's own message may quote. */
final class JdbcStoreException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Set<String> NO_SUCH_TABLE = Set.of("42P01", "42S02", "42S03", "42S04");

  JdbcStoreException(SQLException failure) {
    super(describe(failure));
  }

  private static String describe(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    if (NO_SUCH_TABLE.contains(state)) {
      return "the table repeatlimit_record is missing. Run the shipped DDL, or call createTable()";
    }
    // Failures to connect or to log in come before any statement, so they quote no key.
    boolean safe =
        state.startsWith("08")
            || state.startsWith("28")
            || failure instanceof SQLTransientConnectionException;
    return "%s, SQL state %s, code %s%s"
        .formatted(
            failure.getClass().getSimpleName(),
            state,
            failure.getErrorCode(),
            safe ? ": " + failure.getMessage() : "");
  }
}
