package dev.repeatlimit.spring;

import static dev.repeatlimit.testing.ConcurrentTasks.runInBackground;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.RepeatExecutionException;
import dev.repeatlimit.testing.RedisServer;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.UserDetailsRepositoryReactiveAuthenticationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Mono;

/** The same controller behind real MVC and WebFlux servers. */
class WebTest {
  record Purchase(int seats) {}

  record Receipt(int number, BigDecimal price) {}

  @RestController
  static class Shop {
    private final AtomicInteger runs = new AtomicInteger();
    private final CompletableFuture<String> slowWork = new CompletableFuture<>();

    @PostMapping("/orders")
    @RepeatExecuteLimit(
        name = "buy",
        keys = "#key",
        durationTime = 60,
        onDuplicate = OnDuplicate.REPLAY)
    Mono<ResponseEntity<Receipt>> buy(
        @RequestHeader("Idempotency-Key") String key, @RequestBody Purchase purchase) {
      int number = runs.incrementAndGet();
      return Mono.just(
          ResponseEntity.created(URI.create("/orders/" + number))
              .header("Set-Cookie", "secret=1")
              .header("X-Note", "a: b", "c")
              .body(new Receipt(number, new BigDecimal("9.50"))));
    }

    @PostMapping("/blocking")
    @RepeatExecuteLimit(keys = "#key", durationTime = 60, onDuplicate = OnDuplicate.REPLAY)
    ResponseEntity<Void> blocking(@RequestHeader("Idempotency-Key") String key) {
      return ResponseEntity.accepted().build();
    }

    @PostMapping("/slow")
    @RepeatExecuteLimit(name = "slow", keys = "#key", durationTime = 60, message = "Bitte warten")
    CompletableFuture<String> slow(@RequestHeader("Idempotency-Key") String key) {
      return slowWork;
    }

    void finishSlowWork() {
      slowWork.complete("done");
    }
  }

  @RestController
  static class OwnHandling {
    @PostMapping("/own")
    @RepeatExecuteLimit(
        keys = {},
        durationTime = 60)
    void own() {}
  }

  @RestControllerAdvice(assignableTypes = OwnHandling.class)
  static class OwnAdvice {
    @ExceptionHandler(RepeatExecutionException.class)
    ResponseEntity<Void> duplicate() {
      return ResponseEntity.status(208).build();
    }
  }

  @EnableAutoConfiguration
  @Import({Shop.class, OwnHandling.class, OwnAdvice.class})
  static class Application {
    private static final UserDetails[] USERS =
        Stream.of("first", "second")
            .map(name -> User.withUsername(name).password("{noop}pw").build())
            .toArray(UserDetails[]::new);

    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    SecurityFilterChain servlet(HttpSecurity http) throws Exception {
      return http.csrf(csrf -> csrf.disable())
          .userDetailsService(new InMemoryUserDetailsManager(USERS))
          .httpBasic(basic -> {})
          .build();
    }

    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    SecurityWebFilterChain reactive(ServerHttpSecurity http) {
      return http.csrf(csrf -> csrf.disable())
          .authenticationManager(
              new UserDetailsRepositoryReactiveAuthenticationManager(
                  new MapReactiveUserDetailsService(USERS)))
          .httpBasic(basic -> {})
          .build();
    }
  }

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private String base;

  private HttpResponse<String> post(String user, String path, String key, int seats)
      throws Exception {
    return http.send(
        HttpRequest.newBuilder(URI.create(base + path))
            .header("Idempotency-Key", key)
            .header("Content-Type", "application/json")
            .header(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString((user + ":pw").getBytes(UTF_8)))
            .POST(HttpRequest.BodyPublishers.ofString("{\"seats\":" + seats + "}"))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private String get(String path) throws Exception {
    return http.send(
            HttpRequest.newBuilder(URI.create(base + path)).build(),
            HttpResponse.BodyHandlers.ofString())
        .body();
  }

  private static void assertProblem(HttpResponse<String> response, int status, String text) {
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
    assertThat(response.body()).contains(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"servlet", "reactive"})
  void controller_retries_followIdempotencyKeyDraft(String type) throws Exception {
    try (RedisServer redis = RedisServer.start();
        ConfigurableApplicationContext context =
            TestApplications.startServer(
                Application.class,
                type,
                "repeatlimit.store=redis",
                "spring.data.redis.url=" + redis.getUrl(),
                "management.endpoints.web.exposure.include=*",
                "management.endpoint.health.show-components=always")) {
      base = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
      assertRetryGetsFirstResponse();
      assertThat(post("first", "/blocking", "k", 1).statusCode()).isEqualTo(202);
      // WebFlux shows its user only to a Mono, and an unknown user gets no replay.
      assertThat(post("first", "/blocking", "k", 1).statusCode())
          .isEqualTo(type.equals("servlet") ? 202 : 409);
      assertThat(post("second", "/blocking", "k", 1).statusCode()).isEqualTo(409);
      assertRunningCallRequestsRetry(context);
      assertThat(
              List.of(
                  post("first", "/own", "k", 1).statusCode(),
                  post("first", "/own", "k", 1).statusCode()))
          .containsExactly(200, 208);

      assertThat(get("/actuator/metrics/repeatlimit.calls?tag=operation:buy&tag=outcome:replayed"))
          .contains("\"value\":1.0");
      assertThat(get("/actuator/repeatlimit"))
          .contains("\"Shop.buy\"", "\"keys\":[\"#key\"]", "\"buy\"");
      assertThat(get("/actuator/health")).contains("\"repeatlimit\":{\"status\":\"UP\"}");
      redis.process().kill();
      assertProblem(post("first", "/orders", "new", 1), 503, "not processed");
      assertThat(get("/actuator/health")).contains("\"repeatlimit\":{\"status\":\"DOWN\"}");
    }
  }

  private void assertRetryGetsFirstResponse() throws Exception {
    HttpResponse<String> first = post("first", "/orders", "k", 1);
    HttpResponse<String> retry = post("first", "/orders", "k", 1);
    assertThat(first.headers().allValues("Set-Cookie")).contains("secret=1");
    assertThat(retry.statusCode()).isEqualTo(201);
    assertThat(retry.body()).isEqualTo(first.body()).contains("9.50");
    assertThat(retry.headers().allValues("Location")).containsExactly("/orders/1");
    assertThat(retry.headers().allValues("X-Note")).containsExactly("a: b", "c");
    assertThat(retry.headers().allValues("Set-Cookie")).doesNotContain("secret=1");
    assertThat(first.headers().allValues("Idempotent-Replayed")).isEmpty();
    assertThat(retry.headers().allValues("Idempotent-Replayed")).containsExactly("true");
    assertProblem(post("first", "/orders", "k", 2), 422, "different request");
    assertProblem(post("first", "/orders", "", 1), 400, "missing, blank or too large");
    assertProblem(post("second", "/orders", "k", 1), 409, "already submitted");
  }

  private void assertRunningCallRequestsRetry(ApplicationContext context) throws Exception {
    CompletableFuture<Object> first = runInBackground(() -> post("first", "/slow", "k", 1).body());
    waitUntil(
        "the first call runs",
        () ->
            context.getBean(Idempotency.class).status("slow", "k")
                == dev.repeatlimit.runtime.Status.IN_PROGRESS);
    HttpResponse<String> running = post("first", "/slow", "k", 1);
    assertProblem(running, 409, "Bitte warten");
    assertThat(running.headers().firstValue("Retry-After")).contains("1");
    context.getBean(Shop.class).finishSlowWork();
    assertThat(first.join()).isEqualTo("done");
    assertThat(post("first", "/slow", "k", 1).headers().firstValue("Retry-After")).isEmpty();
  }
}
