package dev.repeatlimit.sample;

import static dev.repeatlimit.testing.ConcurrentTasks.runConcurrently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.RedisServer;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisShopTest {
  private static final int TOKEN_COUNT = 300;

  @Test
  void demo_onRedis_printsResultsAndExits() {
    try (RedisServer redis = RedisServer.start()) {
      assertThat(ChildProcess.startJvm(Shop.class, "--redis", redis.getUrl()).awaitExit())
          .contains(
              "orders made: 1",
              "mails sent: 1",
              "seats taken: 2, shipments: 1",
              "generated-sources");
      assertThat(redis.command("KEYS", "shop:createOrder:*")).hasLineCount(1);
    }
  }

  @Test
  void createOrder_twoInstances_createsOneOrderPerToken() {
    try (RedisServer redis = RedisServer.start();
        ChildProcess first =
            ChildProcess.startJvm(
                Shop.class, "--serve", "--server.port=0", "--redis", redis.getUrl());
        ChildProcess second =
            ChildProcess.startJvm(
                Shop.class, "--serve", "--server.port=0", "--redis", redis.getUrl())) {
      List<ShopClient> shops = List.of(awaitClient(first), awaitClient(second));
      List<Object> statuses =
          runConcurrently(
              16,
              client ->
                  () ->
                      IntStream.range(0, TOKEN_COUNT)
                          .mapToObj(token ->
                              shops
                                  .get((client + token) % 2)
                                  .post(
                                      "/orders",
                                      "",
                                      "{\"token\":\"t%s\",\"seats\":1}".formatted(token))
                                  .statusCode())
                          .toList());
      assertThat(statuses.stream().<Object>flatMap(each -> ((List<?>) each).stream()))
          .containsOnly(201, 409)
          .filteredOn(Integer.valueOf(201)::equals)
          .hasSize(TOKEN_COUNT);
      List<List<String>> tokensByInstance =
          shops.stream()
              .map(shop ->
                  Pattern.compile("t\\d+")
                      .matcher(shop.get("/orders/tokens"))
                      .results()
                      .map(MatchResult::group)
                      .toList())
              .toList();
      assertThat(tokensByInstance).noneMatch(List::isEmpty);
      assertThat(tokensByInstance.stream().flatMap(List::stream))
          .hasSize(TOKEN_COUNT)
          .doesNotHaveDuplicates();
    }
  }

  private static ShopClient awaitClient(ChildProcess shop) {
    shop.awaitOutput("The shop is at");
    return new ShopClient(shop.output().replaceAll("(?s).*The shop is at (\\S+).*", "$1"));
  }
}
