package dev.repeatlimit.sample;

import dev.repeatlimit.RepeatExecuteLimit;
import java.util.List;

/** A double click: all clicks on one form carry one token. */
public interface Orders {
  record Order(String token, int seats) {}

  @RepeatExecuteLimit(
      name = "createOrder",
      keys = "#order.token",
      durationTime = 600,
      message = "This order was already placed.")
  long create(Order order);

  /** Returns the token of each created order. */
  List<String> listTokens();
}
