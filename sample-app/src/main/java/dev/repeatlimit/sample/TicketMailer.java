package dev.repeatlimit.sample;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Service;

/** A message that is delivered twice sends one mail. */
@Service
class TicketMailer {
  record OrderPaid(String messageId, String address) {}

  private final RemoteServiceStub mailServer;

  TicketMailer(RemoteServiceStub mailServer) {
    this.mailServer = mailServer;
  }

  @RepeatExecuteLimit(
      name = "mailTickets",
      keys = "#message.messageId",
      durationTime = 7,
      timeUnit = TimeUnit.DAYS,
      onDuplicate = OnDuplicate.SKIP)
  void onPaid(OrderPaid message) {
    mailServer.send("tickets for " + message.address());
  }
}
