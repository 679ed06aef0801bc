package dev.repeatlimit.sample;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import java.util.concurrent.TimeUnit;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Each step has its own completion record, so a retried checkout resumes at the failed step. */
@Service
class CheckoutSteps {
  private final JdbcClient sql;
  private final RemoteServiceStub carrier;

  CheckoutSteps(JdbcClient sql, RemoteServiceStub carrier) {
    this.sql = sql;
    this.carrier = carrier;
  }

  @Transactional
  @RepeatExecuteLimit(
      name = "checkout.coupon",
      keys = "#orderId",
      durationTime = 1,
      timeUnit = TimeUnit.DAYS,
      onDuplicate = OnDuplicate.REPLAY)
  int redeemCoupon(String orderId, String code) {
    if (sql.sql("UPDATE coupons SET uses_left = uses_left - 1 WHERE code = ? AND uses_left > 0")
            .param(code)
            .update()
        == 0) {
      return 0;
    }
    return sql.sql("SELECT percent FROM coupons WHERE code = ?")
        .param(code)
        .query(Integer.class)
        .single();
  }

  /** The guard rejects a duplicate of one order; the version check detects concurrent orders. */
  @Transactional
  @RepeatExecuteLimit(
      name = "checkout.stock",
      keys = "#orderId",
      durationTime = 1,
      timeUnit = TimeUnit.DAYS,
      onDuplicate = OnDuplicate.SKIP)
  void takeSeats(String orderId, int seats, Stock seen) {
    if (seen.seats() < seats) {
      throw new IllegalStateException("sold out");
    }
    if (sql.sql("UPDATE stock SET seats = ?, version = version + 1 WHERE version = ?")
            .params(seen.seats() - seats, seen.version())
            .update()
        == 0) {
      throw new OptimisticLockingFailureException("the stock has changed; try again");
    }
  }

  @RepeatExecuteLimit(
      name = "checkout.shipment",
      keys = "#orderId",
      durationTime = 1,
      timeUnit = TimeUnit.DAYS,
      onDuplicate = OnDuplicate.SKIP)
  void ship(String orderId) {
    carrier.send("ship " + orderId);
  }

  record Stock(int seats, int version) {}

  Stock stock() {
    return sql.sql("SELECT seats, version FROM stock").query(Stock.class).single();
  }
}
