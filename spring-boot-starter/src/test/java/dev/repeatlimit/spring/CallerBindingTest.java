package dev.repeatlimit.spring;

import static dev.repeatlimit.testing.ConcurrentTasks.captureOutcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.CallerResolver;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpSession;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Each source of identity binds a stored result to its caller. */
class CallerBindingTest {
  static class Receipts {
    @RepeatExecuteLimit(
        keys = {},
        durationTime = 60,
        onDuplicate = OnDuplicate.REPLAY)
    String create() {
      return UUID.randomUUID().toString();
    }

    @RepeatExecuteLimit(
        keys = {},
        durationTime = 60,
        onDuplicate = OnDuplicate.REPLAY)
    Mono<String> createLater() {
      return Mono.just("receipt");
    }
  }

  @AfterEach
  void clearRequest() {
    RequestContextHolder.resetRequestAttributes();
  }

  private static void beginRequest(String source, String user) {
    MockHttpServletRequest request = new MockHttpServletRequest();
    switch (source) {
      case "resolver" -> {
        request.addHeader("X-User", user);
        request.setUserPrincipal(() -> "gateway");
      }
      case "principal" -> {
        request.setUserPrincipal(() -> user);
        request.addHeader("Authorization", UUID.randomUUID().toString());
      }
      case "authorization" -> request.addHeader("Authorization", user);
      default -> request.setSession(new MockHttpSession(null, user));
    }
    RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(request));
  }

  @ParameterizedTest
  @ValueSource(strings = {"resolver", "principal", "authorization", "session"})
  void replay_otherCaller_isRejected(String source) {
    CallerResolver resolver =
        () ->
            RequestContextHolder.getRequestAttributes()
                    instanceof ServletRequestAttributes attributes
                ? attributes.getRequest().getHeader("X-User")
                : null;
    TestApplications.createInMemory(Receipts.class)
        .withBean(CallerResolver.class, () -> resolver)
        .run(context -> {
          Receipts receipts = context.getBean(Receipts.class);
          beginRequest(source, "first");
          String receipt = receipts.create();
          beginRequest(source, "first");
          assertThat(receipts.create()).isEqualTo(receipt);
          beginRequest(source, "second");
          assertThatThrownBy(receipts::create).isInstanceOf(AlreadyDoneException.class);
          clearRequest();
          assertThatThrownBy(receipts::create).isInstanceOf(AlreadyDoneException.class);
        });
  }

  @Test
  void replay_monoSubscribedOnOtherThread_isBoundToAssemblingRequest() {
    TestApplications.createInMemory(Receipts.class)
        .run(context -> {
          Function<String, Object> callAs =
              user -> {
                beginRequest("authorization", user);
                return captureOutcome(
                    context
                            .getBean(Receipts.class)
                            .createLater()
                            .subscribeOn(Schedulers.boundedElastic())
                        ::block);
              };
          assertThat(List.of(callAs.apply("first"), callAs.apply("first"))).containsOnly("receipt");
          assertThat(callAs.apply("second")).isInstanceOf(AlreadyDoneException.class);
        });
  }
}
