package dev.repeatlimit.sample;

import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.server.ResponseStatusException;

/**
 * Has no duplicate check and no unique constraint on the token: only the guard rejects duplicates.
 */
@Service
class DefaultOrders implements Orders {
  private final JdbcClient sql;

  DefaultOrders(JdbcClient sql) {
    this.sql = sql;
  }

  @Override
  @Transactional
  public long create(Order order) {
    if (order.seats() < 1) {
      throw new ResponseStatusException(
          HttpStatus.BAD_REQUEST, "An order needs at least one seat.");
    }
    return sql.sql("SELECT id FROM FINAL TABLE (INSERT INTO orders (token, seats) VALUES (?, ?))")
        .params(order.token(), order.seats())
        .query(Long.class)
        .single();
  }

  @Override
  public List<String> listTokens() {
    return sql.sql("SELECT token FROM orders").query((row, number) -> row.getString(1)).list();
  }
}
