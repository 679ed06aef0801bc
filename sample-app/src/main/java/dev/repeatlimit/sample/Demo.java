package dev.repeatlimit.sample;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.PrintStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.stereotype.Component;

/**
 * The scenarios of {@code scripts/demo}. Each run uses new keys, since Redis retains earlier ones.
 */
@Component
record Demo(
    Orders orders,
    Inbox inbox,
    Checkout checkout,
    CheckoutSteps steps,
    RemoteServiceStub mailServer,
    RemoteServiceStub carrier) {
  private static final int CLICK_COUNT = 50;

  void run(PrintStream out) {
    showConcurrentClicks(out);
    showRedelivery(out);
    showRetry(out);
    out.println("The generated classes are in sample-app/target/generated-sources/annotations.");
  }

  private void showConcurrentClicks(PrintStream out) {
    Orders.Order order = new Orders.Order(UUID.randomUUID().toString(), 2);
    List<CompletableFuture<Long>> clicks =
        Stream.generate(() ->
                CompletableFuture.supplyAsync(
                    () -> orders.create(order), click -> new Thread(click).start()))
            .limit(CLICK_COUNT)
            .toList();
    Map<String, Long> outcomes =
        clicks.stream()
            .map(click ->
                click
                    .handle((id, failure) ->
                        failure == null
                            ? "created"
                            : NestedExceptionUtils.getMostSpecificCause(failure)
                                .getClass()
                                .getSimpleName())
                    .join())
            .collect(groupingBy(outcome -> outcome, TreeMap::new, counting()));
    out.printf(
        "A burst of %s clicks: %s%n  orders made: %s%n",
        CLICK_COUNT, outcomes, Collections.frequency(orders.listTokens(), order.token()));
  }

  private void showRedelivery(PrintStream out) {
    TicketMailer.OrderPaid message =
        new TicketMailer.OrderPaid(UUID.randomUUID().toString(), "buyer@example.com");
    out.printf(
        "A message delivered twice: %s, %s%n  mails sent: %s%n",
        inbox.receive(message), inbox.receive(message), mailServer.getReceivedRequests().size());
  }

  private void showRetry(PrintStream out) {
    String orderId = UUID.randomUUID().toString();
    int initialSeats = steps.stock().seats();
    carrier.failNextRequest();
    try {
      checkout.run(orderId, "EARLY", 2);
    } catch (IllegalStateException failure) {
      out.println("A checkout of 2 seats fails in its last step: " + failure.getMessage());
    }
    checkout.run(orderId, "EARLY", 2);
    out.printf(
        "  after a retry, seats taken: %s, shipments: %s%n",
        initialSeats - steps.stock().seats(), carrier.getReceivedRequests().size());
  }
}
