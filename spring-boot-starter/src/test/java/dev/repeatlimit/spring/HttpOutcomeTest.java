package dev.repeatlimit.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.OnFailure;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.PayloadMismatchException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/**
 * Error statuses, nested rejections and caller binding, on real servers with no authentication
 * filter.
 */
@ParameterizedClass
@ValueSource(strings = {"servlet", "reactive"})
class HttpOutcomeTest {
  static class Coupons {
    @RepeatExecuteLimit(keys = "#key", durationTime = 60)
    void redeem(String key) {}
  }

  @RestController
  static class Endpoints {
    private final AtomicInteger runCount = new AtomicInteger();
    private final Coupons coupons;

    Endpoints(Coupons coupons) {
      this.coupons = coupons;
    }

    @PostMapping("/pay")
    @RepeatExecuteLimit(keys = "#key", durationTime = 60, onDuplicate = OnDuplicate.REPLAY)
    Mono<String> pay(@RequestHeader("Idempotency-Key") String key) {
      return Mono.just("receipt " + runCount.incrementAndGet());
    }

    @PostMapping("/pay-blocking")
    @RepeatExecuteLimit(keys = "#key", durationTime = 60, onDuplicate = OnDuplicate.REPLAY)
    String payBlocking(@RequestHeader("Idempotency-Key") String key) {
      return "receipt " + runCount.incrementAndGet();
    }

    @PostMapping("/release/{status}")
    @RepeatExecuteLimit(keys = "#key", durationTime = 60)
    Object respond(@RequestHeader("Idempotency-Key") String key, @PathVariable int status) {
      return status == 422
          ? ProblemDetail.forStatus(status)
          : ResponseEntity.status(status).build();
    }

    @PostMapping("/block/{status}")
    @RepeatExecuteLimit(keys = "#key", durationTime = 60, onFailure = OnFailure.BLOCK)
    Mono<ResponseEntity<Void>> respondOrBlock(
        @RequestHeader("Idempotency-Key") String key, @PathVariable int status) {
      return Mono.just(ResponseEntity.status(status).build());
    }

    @PostMapping("/checkout")
    @RepeatExecuteLimit(keys = "#key", durationTime = 60)
    void checkOut(@RequestHeader("Idempotency-Key") String key) {
      coupons.redeem(key);
      throw new ResponseStatusException(HttpStatus.BAD_GATEWAY);
    }

    @PostMapping("/wrapped")
    @RepeatExecuteLimit(keys = "#key", durationTime = 60)
    void wrapRejection(@RequestHeader("Idempotency-Key") String key) {
      throw new IllegalStateException(
          key.equals("k")
              ? new InProgressException("step", "locked")
              : new PayloadMismatchException("step"));
    }

    /** Spring also matches handlers against causes, so this must not receive a nested rejection. */
    @ExceptionHandler(AlreadyDoneException.class)
    ResponseEntity<Void> handleDuplicate() {
      return ResponseEntity.status(208).build();
    }
  }

  @EnableAutoConfiguration
  @Import({Coupons.class, Endpoints.class})
  static class Application {
    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    SecurityFilterChain servletChain(HttpSecurity http) throws Exception {
      return http.csrf(csrf -> csrf.disable()).build();
    }

    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    SecurityWebFilterChain reactiveChain(ServerHttpSecurity http) {
      return http.csrf(csrf -> csrf.disable()).build();
    }
  }

  private static ConfigurableApplicationContext context;
  @Parameter String type;

  @BeforeParameterizedClassInvocation
  static void startApplication(String type) {
    context = TestApplications.startServer(Application.class, type);
  }

  @AfterParameterizedClassInvocation
  static void stopServer() {
    context.close();
  }

  private static HttpResponse<String> post(String path, String key, String token) throws Exception {
    try (HttpClient client = HttpClient.newHttpClient()) {
      return client.send(
          HttpRequest.newBuilder(
                  URI.create(
                      "http://127.0.0.1:"
                          + context.getEnvironment().getProperty("local.server.port")
                          + path))
              .header("Idempotency-Key", key)
              .header("Authorization", "Bearer " + token)
              .POST(HttpRequest.BodyPublishers.noBody())
              .build(),
          HttpResponse.BodyHandlers.ofString());
    }
  }

  private static List<Integer> postAll(String key, String... paths) throws Exception {
    List<Integer> statuses = new ArrayList<>();
    for (String path : paths) {
      statuses.add(post(path, key, "a").statusCode());
    }
    return statuses;
  }

  @Test
  void errorStatus_noSuccessWhen_releasesOrFollowsOnFailure() throws Exception {
    assertThat(
            postAll(
                "k",
                "/release/503",
                "/release/404",
                "/release/422",
                "/release/201",
                "/release/201"))
        .containsExactly(503, 404, 422, 201, 208);
    assertThat(postAll("k", "/block/404", "/block/503", "/block/201"))
        .containsExactly(404, 503, 409);
    assertThat(post("/block/201", "k", "a").body())
        .contains("\"type\":\"urn:repeatlimit:outcome-unknown\"");
  }

  @Test
  void nestedRejection_escapesHandler_isNotReportedAsProcessed() throws Exception {
    assertThat(postAll("k", "/checkout", "/checkout")).containsExactly(502, 500);
    assertThat(post("/checkout", "k", "a").body()).contains("urn:repeatlimit:nested-rejection");
    assertThat(post("/wrapped", "k", "a").body()).contains("urn:repeatlimit:nested-rejection");
    assertThat(post("/wrapped", "mismatch", "a").body())
        .contains("urn:repeatlimit:nested-rejection");
  }

  @Test
  void replay_quotedKeyOrOtherToken_reachesOnlyItsOwner() throws Exception {
    for (String path : List.of("/pay", "/pay-blocking")) {
      HttpResponse<String> first = post(path, "abc", "a");
      HttpResponse<String> retry = post(path, "\"abc\"", "a");
      assertThat(first.headers().allValues("Idempotent-Replayed")).isEmpty();
      if (type.equals("servlet") || path.equals("/pay")) {
        assertThat(retry.body()).isEqualTo(first.body());
        assertThat(retry.headers().allValues("Idempotent-Replayed")).containsExactly("true");
      } else {
        assertThat(retry.statusCode())
            .as("WebFlux shows its request only to a Mono")
            .isEqualTo(208);
      }
      assertThat(post(path, "abc", "b").statusCode()).isEqualTo(208);
      assertThat(post(path, "\"\"", "a").statusCode()).isEqualTo(400);
    }
  }
}
