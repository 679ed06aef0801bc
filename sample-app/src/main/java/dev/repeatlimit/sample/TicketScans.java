package dev.repeatlimit.sample;

import dev.repeatlimit.RepeatExecuteLimit;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** A batch consumer. Each gate uploads its scans in batches, which overlap after a retry. */
@Service
class TicketScans {
  record Scan(String scanId, String gate) {}

  private final JdbcTemplate sql;

  TicketScans(JdbcTemplate sql) {
    this.sql = sql;
  }

  @Transactional
  @RepeatExecuteLimit(
      name = "recordScan",
      forEach = "#scans",
      keys = "#element.scanId",
      durationTime = 1,
      timeUnit = TimeUnit.DAYS)
  void onScans(List<Scan> scans) {
    sql.batchUpdate(
        "INSERT INTO admissions VALUES (?)",
        scans.stream().map(scan -> new Object[] {scan.gate()}).toList());
  }

  int countAdmissions(String gate) {
    return sql.queryForList("SELECT gate FROM admissions WHERE gate = ?", gate).size();
  }
}
