package dev.repeatlimit.bench;

import dev.repeatlimit.bench.jmh.SqlBenchmark;
import dev.repeatlimit.testing.DatabaseServer;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Compares the SQL store with plain statements, on servers that flush each commit. */
final class SqlSuite {
  static final String STORE = "RepeatLimit";
  static final String PLAIN_STATEMENTS = "INSERT and UPDATE";
  static final String POSTGRESQL = "PostgreSQL";
  static final List<String> DATABASES = List.of(POSTGRESQL, "MariaDB", "MySQL");
  static final List<Integer> THREAD_COUNTS = List.of(1, 64, 200);
  static final String TABLE_SIZE_SCENARIO = "first calls/s by table size, PostgreSQL, 64 threads";
  static final String EMPTY_TABLE = "empty table";
  static final String LARGE_TABLE = "10 million rows";

  private SqlSuite() {}

  static String formatScenario(String database, int threadCount) {
    return "first calls/s, "
        + database
        + ", "
        + threadCount
        + (threadCount == 1 ? " thread" : " threads");
  }

  static void measurePostgresql(Measurements measurements) {
    compareWithPlainStatements(measurements, POSTGRESQL, DatabaseServer::startPostgresql);
  }

  static void measureMysql(Measurements measurements) {
    compareWithPlainStatements(measurements, "MariaDB", DatabaseServer::startMariadb);
    compareWithPlainStatements(measurements, "MySQL", DatabaseServer::startMysql);
  }

  private static void compareWithPlainStatements(
      Measurements measurements, String name, Supplier<DatabaseServer> server) {
    try (DatabaseServer database = server.get()) {
      for (int threadCount : THREAD_COUNTS) {
        String scenario = formatScenario(name, threadCount);
        measurements.add(scenario, STORE, measure(database, "callStore", threadCount));
        measurements.add(
            scenario, PLAIN_STATEMENTS, measure(database, "callPlainStatements", threadCount));
      }
    }
  }

  /** Measures the purge's backlog at the highest rate, and then the effect of a large table. */
  static void measureTableSize(Measurements measurements) {
    try (DatabaseServer database = DatabaseServer.startPostgresql()) {
      JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(database.getUrl()));
      String scenario = "records of 300 ms, PostgreSQL, 200 threads";
      measurements.add(
          scenario, "first calls/s", measure(database, "callStoreWithShortDuration", 200));
      sql.query(
          "SELECT MAX(expires_at) - MIN(expires_at) FROM repeatlimit_record",
          row -> {
            measurements.add(
                scenario, "ms between the oldest and the newest row afterwards", row.getDouble(1));
          });
      sql.execute("TRUNCATE repeatlimit_record");
      measurements.add(TABLE_SIZE_SCENARIO, EMPTY_TABLE, measure(database, "callStore", 64));
      // The keys have the benchmark's form and range, so that new keys go between them.
      sql.execute(
          """
          INSERT INTO repeatlimit_record
          SELECT convert_to('repeatlimit:createOrder:' || 100000000000 + i * 90000::bigint || ':0', 'UTF8'), '1|done|',
            EXTRACT(EPOCH FROM now()) * 1000 + 3600000 + i / 100
          FROM generate_series(1, 10000000) i
          """);
      sql.execute("VACUUM ANALYZE repeatlimit_record");
      sql.execute("CHECKPOINT");
      measurements.add(TABLE_SIZE_SCENARIO, LARGE_TABLE, measure(database, "callStore", 64));
    }
  }

  private static double measure(DatabaseServer database, String benchmark, int threadCount) {
    return new BenchmarkRun(SqlBenchmark.class, benchmark)
        .withUrl(database.getUrl())
        .withThreadCount(threadCount)
        .measureThroughput();
  }
}
