package dev.repeatlimit.sample;

import static dev.repeatlimit.testing.ConcurrentTasks.runConcurrently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.Status;
import java.net.http.HttpResponse;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;

class RecipesTest {
  private static ConfigurableApplicationContext shop;

  @BeforeAll
  static void startShop() {
    shop = Shop.start("--serve", "--server.port=0");
  }

  @AfterAll
  static void stopShop() {
    shop.close();
  }

  private static RemoteServiceStub getRemoteService(String name) {
    return shop.getBean(name, RemoteServiceStub.class);
  }

  private static int queryInt(String query) {
    return shop.getBean(JdbcClient.class).sql(query).query(Integer.class).single();
  }

  @Test
  void createOrder_concurrentRequestsAfterFailure_createsOneOrder() {
    assertThat(
            ShopClient.of(shop).post("/orders", "", "{\"token\":\"t\",\"seats\":0}").statusCode())
        .isEqualTo(400);
    assertThat(
            runConcurrently(
                20,
                i ->
                    () ->
                        ShopClient.of(shop)
                            .post("/orders", "", "{\"token\":\"t\",\"seats\":2}")
                            .statusCode()))
        .containsOnly(201, 409)
        .containsOnlyOnce(201);
    assertThat(shop.getBean(Orders.class).listTokens()).containsExactly("t");
  }

  @Test
  void onScans_overlappingBatches_recordEachScanOnce() {
    TicketScans scans = shop.getBean(TicketScans.class);
    TicketScans.Scan first = new TicketScans.Scan("1", "north");
    TicketScans.Scan second = new TicketScans.Scan("2", "north");
    TicketScans.Scan third = new TicketScans.Scan("3", "north");

    scans.onScans(List.of(first, second, first));
    scans.onScans(List.of(second, third));
    scans.onScans(List.of(third));

    assertThat(scans.countAdmissions("north")).isEqualTo(3);
  }

  @Test
  void pay_retriedRequest_replaysFirstResponse() {
    HttpResponse<String> first =
        ShopClient.of(shop).post("/payments", "k", "{\"orderId\":1,\"amount\":9.50}");
    HttpResponse<String> retry =
        ShopClient.of(shop).post("/payments", "k", "{\"amount\":9.5,\"orderId\":1}");
    assertThat(retry.statusCode()).isEqualTo(201);
    assertThat(retry.body()).isEqualTo(first.body());
    assertThat(
            ShopClient.of(shop)
                .post("/payments", "k", "{\"orderId\":1,\"amount\":95}")
                .statusCode())
        .isEqualTo(422);
    assertThat(queryInt("SELECT COUNT(*) FROM payments")).isOne();
  }

  @Test
  void receive_duplicateMessage_acknowledgesOnlyAfterCompletion() {
    Inbox inbox = shop.getBean(Inbox.class);
    TicketMailer.OrderPaid message = new TicketMailer.OrderPaid("m", "buyer@example.com");
    List<Inbox.Answer> whileRunning = new ArrayList<>();
    getRemoteService("mailServer")
        .runBeforeNextRequest(() -> {
          whileRunning.add(inbox.receive(message));
          throw new IllegalStateException("down");
        });
    assertThat(inbox.receive(message)).isEqualTo(Inbox.Answer.REDELIVER);
    assertThat(whileRunning).containsExactly(Inbox.Answer.REDELIVER);
    assertThat(List.of(inbox.receive(message), inbox.receive(message)))
        .containsOnly(Inbox.Answer.ACKNOWLEDGE);
    assertThat(getRemoteService("mailServer").getReceivedRequests()).hasSize(1);
  }

  @Test
  void checkout_retryAfterFailure_resumesAtFailedStep() {
    Checkout checkout = shop.getBean(Checkout.class);
    CheckoutSteps steps = shop.getBean(CheckoutSteps.class);
    CheckoutSteps.Stock before = steps.stock();
    getRemoteService("carrier").failNextRequest();
    assertThatThrownBy(() -> checkout.run("o", "EARLY", 2))
        .hasMessage("the remote service is unavailable");
    assertThat(checkout.run("o", "EARLY", 2)).isEqualTo(10);
    assertThat(queryInt("SELECT uses_left FROM coupons")).isEqualTo(99);
    assertThat(steps.stock().seats()).isEqualTo(before.seats() - 2);
    assertThat(getRemoteService("carrier").getReceivedRequests()).containsExactly("ship o");
    assertThatThrownBy(() -> steps.takeSeats("other", 1, before))
        .isInstanceOf(OptimisticLockingFailureException.class);
  }

  @Test
  void salesReport_triggeredTwice_runsOnceAndReportsStatus() {
    SalesReport report = shop.getBean(SalesReport.class);
    LocalDate day = LocalDate.of(2027, 1, 1);
    List<Status> states = new ArrayList<>(List.of(report.state(day)));
    getRemoteService("accountant").runBeforeNextRequest(() -> states.add(report.state(day)));
    report.send(day);
    report.send(day);
    states.add(report.state(day));
    assertThat(states).containsExactly(Status.ABSENT, Status.IN_PROGRESS, Status.DONE);
    assertThat(getRemoteService("accountant").getReceivedRequests()).hasSize(1);
  }

  @Test
  void register_concurrentCalls_createsOneUser() {
    Registration registration = shop.getBean(Registration.class);
    assertThat(runConcurrently(20, i -> () -> registration.register("new@example.com")))
        .containsOnlyOnce(true)
        .allMatch(outcome -> outcome instanceof Boolean || outcome instanceof InProgressException);
    assertThat(registration.register("new@example.com")).isFalse();
    assertThat(queryInt("SELECT COUNT(*) FROM users")).isOne();
  }
}
