package dev.repeatlimit.sample;

import org.springframework.stereotype.Component;

/** Simulates a broker client: it acknowledges a message, or requests its redelivery. */
@Component
class Inbox {
  enum Answer {
    ACKNOWLEDGE,
    REDELIVER
  }

  private final TicketMailer mailer;

  Inbox(TicketMailer mailer) {
    this.mailer = mailer;
  }

  Answer receive(TicketMailer.OrderPaid message) {
    try {
      mailer.onPaid(message); // Returns quietly if it was handled before.
      return Answer.ACKNOWLEDGE;
    } catch (RuntimeException failedOrStillRunning) {
      return Answer.REDELIVER; // A first delivery that is still running may yet fail.
    }
  }
}
