package dev.repeatlimit.brokers;

import dev.repeatlimit.RepeatExecuteLimit;

/** A guarded service that unguarded listeners call. */
class OrderService {
  private final Ledger ledger;

  OrderService(Ledger ledger) {
    this.ledger = ledger;
  }

  @RepeatExecuteLimit(name = "service", keys = "#message", durationTime = 600)
  void placeOrder(String message) {
    ledger.process(message);
  }
}
