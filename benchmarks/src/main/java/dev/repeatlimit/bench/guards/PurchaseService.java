package dev.repeatlimit.bench.guards;

import com.baomidou.lock.annotation.Lock4j;
import dev.repeatlimit.RepeatExecuteLimit;
import java.util.List;

/** The method under test, once for each annotation-based implementation. */
public class PurchaseService {
  @RepeatExecuteLimit(
      name = "createOrder",
      keys = {"#order.userId", "#order.programId"},
      durationTime = GuardImplementation.DURATION_SECONDS)
  public void callWithDuration(Purchase order) {
    order.run();
  }

  @RepeatExecuteLimit(
      name = "createOrder",
      keys = {"#order.userId", "#order.programId"})
  public void callWithoutDuration(Purchase order) {
    order.run();
  }

  @RepeatExecuteLimit(
      name = "createOrder",
      forEach = "#orders",
      keys = {"#element.userId", "#element.programId"},
      durationTime = GuardImplementation.DURATION_SECONDS)
  public void callWithBatch(List<Purchase> orders) {
    orders.forEach(Purchase::run);
  }

  @ClassicAspect.Limit(
      name = "createOrder",
      keys = {"#order.userId", "#order.programId"},
      durationTime = GuardImplementation.DURATION_SECONDS)
  public void callWithAspect(Purchase order) {
    order.run();
  }

  @Lock4j(
      name = "createOrder",
      keys = {"#order.userId", "#order.programId"},
      acquireTimeout = 0)
  public void callWithLock4j(Purchase order) {
    order.run();
  }
}
