package dev.repeatlimit.sample;

import dev.repeatlimit.RepeatExecuteLimit;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The guard serializes attempts for one address. The table determines whether the user exists. */
@Service
class Registration {
  private final JdbcClient sql;

  Registration(JdbcClient sql) {
    this.sql = sql;
  }

  /** Returns false if the address is taken. */
  @Transactional
  @RepeatExecuteLimit(name = "register", keys = "#address")
  boolean register(String address) {
    if (sql.sql("SELECT COUNT(*) FROM users WHERE address = ?")
            .param(address)
            .query(Integer.class)
            .single()
        > 0) {
      return false;
    }
    return sql.sql("INSERT INTO users VALUES (?)").param(address).update() == 1;
  }
}
