package dev.repeatlimit.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.OnFailure;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.AlreadyDoneException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;

class SecurityTest {
  @EnableMethodSecurity
  @EnableScheduling
  static class Secured {}

  @PreAuthorize("hasRole('BUYER')")
  static class Wallet {
    private int runs;

    @RepeatExecuteLimit(
        keys = "#token",
        durationTime = 60,
        onDuplicate = OnDuplicate.REPLAY,
        onFailure = OnFailure.BLOCK)
    public Integer pay(String token) {
      return ++runs;
    }

    @PreAuthorize("#owner == authentication.name")
    @RepeatExecuteLimit(keys = "#owner", durationTime = 60, onDuplicate = OnDuplicate.REPLAY)
    public CompletableFuture<String> statement(String owner) {
      return completedFuture(owner);
    }
  }

  private static void logIn(String name, String role) {
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken(name, "", "ROLE_" + role));
  }

  @AfterEach
  void logOut() {
    SecurityContextHolder.clearContext();
  }

  @Test
  void replay_otherOrUnauthorizedPrincipal_isRejected() {
    TestApplications.createInMemory(Secured.class, Wallet.class)
        .run(context -> {
          Wallet wallet = context.getBean(Wallet.class);
          logIn("first", "GUEST");
          assertThatThrownBy(() -> wallet.pay("t")).isInstanceOf(AccessDeniedException.class);
          logIn("first", "BUYER");
          assertThat(List.of(wallet.pay("t"), wallet.pay("t"))).containsExactly(1, 1);
          assertThat(wallet.statement("first").join()).isEqualTo("first");
          logIn("second", "BUYER");
          assertThatThrownBy(() -> wallet.pay("t")).isInstanceOf(AlreadyDoneException.class);
          assertThatThrownBy(() -> wallet.statement("first"))
              .isInstanceOf(AccessDeniedException.class);
          logIn("first", "GUEST");
          assertThatThrownBy(() -> wallet.pay("t")).isInstanceOf(AccessDeniedException.class);
        });
  }
}
