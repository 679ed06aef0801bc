package dev.repeatlimit.sample;

import org.springframework.stereotype.Service;

/** A separate bean, because a self-invocation would bypass the guard. */
@Service
class Checkout {
  private final CheckoutSteps steps;

  Checkout(CheckoutSteps steps) {
    this.steps = steps;
  }

  /** Returns the discount in percent. */
  int run(String orderId, String coupon, int seats) {
    int discount = steps.redeemCoupon(orderId, coupon);
    steps.takeSeats(orderId, seats, steps.stock());
    steps.ship(orderId);
    return discount;
  }
}
