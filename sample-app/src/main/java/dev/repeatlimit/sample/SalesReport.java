package dev.repeatlimit.sample;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Status;
import java.time.LocalDate;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Service;

/** A job that the scheduler of any instance, or an operator, may trigger. */
@Service
class SalesReport {
  private final RemoteServiceStub accountant;
  private final Idempotency idempotency;

  SalesReport(RemoteServiceStub accountant, Idempotency idempotency) {
    this.accountant = accountant;
    this.idempotency = idempotency;
  }

  @RepeatExecuteLimit(
      name = "salesReport",
      keys = "#day",
      durationTime = 30,
      timeUnit = TimeUnit.DAYS,
      onDuplicate = OnDuplicate.SKIP)
  void send(LocalDate day) {
    accountant.send("sales of " + day);
  }

  Status state(LocalDate day) {
    return idempotency.status("salesReport", day);
  }
}
