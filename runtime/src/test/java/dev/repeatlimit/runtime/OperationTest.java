package dev.repeatlimit.runtime;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.MINUTE;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import dev.repeatlimit.testing.Polling;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OperationTest {
  @AutoClose private final Fixture fixture = new Fixture();
  private final FaultInjectingStore store = new FaultInjectingStore();
  private final Idempotency local = fixture.createInstance(store);
  private final Idempotency remote = fixture.createInstance(store);

  @Test
  void success_anyInstance_rejectsDuplicate() {
    Operation<Object> operation = createBuilder(local).message("Already ordered").build();
    assertThat(tryCall(operation, KEY)).isEqualTo("ran");
    assertThatThrownBy(() -> operation.run(KEY, () -> {}))
        .isInstanceOfSatisfying(
            AlreadyDoneException.class, e -> assertThat(e.operation()).isEqualTo("op"))
        .hasMessage("Already ordered")
        .satisfies(e -> assertThat(e.getStackTrace()).isEmpty());
    assertThat(tryCall(createBuilder(remote).build(), KEY)).isEqualTo(AlreadyDoneException.class);
    assertThat(tryCall(createBuilder(remote).build(), KEY)).isEqualTo(AlreadyDoneException.class);
    assertThat(store.requests).containsExactly("claim", "complete", "claim");
    assertThat(fixture.events)
        .containsExactly(
            Event.SUCCEEDED, Event.ALREADY_DONE, Event.ALREADY_DONE, Event.ALREADY_DONE);
  }

  @Test
  void call_reenteredOnSameThread_isInProgress() {
    Operation<Object> operation = createBuilder(local).skipDuplicates().build();
    Object inner = operation.call(KEY, () -> tryCall(operation, KEY));
    assertThat(inner).isEqualTo(InProgressException.class);
    assertThat(store.requests).containsExactly("claim", "complete");
    assertThat(tryCall(operation, KEY)).isEqualTo("null");
    assertThat(fixture.events).containsExactly(Event.IN_PROGRESS, Event.SUCCEEDED, Event.SKIPPED);
  }

  @Test
  void failure_default_propagatesAndReleasesKey() {
    IOException failure = new IOException();
    assertThatThrownBy(() ->
            createBuilder(local)
                .build()
                .call(
                    KEY,
                    () -> {
                      throw failure;
                    }))
        .isSameAs(failure);
    assertThat(tryCall(createBuilder(remote).build(), KEY)).isEqualTo("ran");
    assertThat(fixture.events).containsExactly(Event.FAILED, Event.SUCCEEDED);
  }

  @Test
  void noDuration_afterReturn_releasesKey() {
    Call<Object> running = local.operation("op").build().begin(KEY);
    assertThat(tryCall(remote.operation("op").build(), KEY)).isEqualTo(InProgressException.class);
    running.returned(null);
    assertThat(tryCall(remote.operation("op").build(), KEY)).isEqualTo("ran");
    assertThatThrownBy(running::failed).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void key_otherNamespaceOrName_isIndependent() {
    tryCall(createBuilder(local).build(), KEY);
    assertThat(
            tryCall(
                createBuilder(fixture.createInstance(store, b -> b.namespace("other"))).build(),
                KEY))
        .isEqualTo("ran");
    assertThat(tryCall(local.operation("op:k").duration(MINUTE).build(), Key.of()))
        .isEqualTo("ran");
    assertThat(tryCall(local.operation(" op ").build(), KEY)).isEqualTo(AlreadyDoneException.class);
  }

  @Test
  void cache_recordExpires_expiresToo() {
    Operation<Object> operation = local.operation("op").duration(Duration.ofMillis(100)).build();
    tryCall(operation, KEY);
    waitUntil("the flag expires", () -> remote.status("op", "k") == Status.ABSENT);
    assertThat(tryCall(operation, KEY)).isEqualTo("ran");
  }

  @Test
  void forget_doneKey_isAbsentEverywhereWithinOneSecond() {
    tryCall(createBuilder(local).build(), KEY);
    tryCall(createBuilder(remote).build(), KEY);
    assertThat(remote.forget("op", "k")).isTrue();
    assertThat(remote.forget("op", "k")).isFalse();
    assertThat(tryCall(remote.operation("op").build(), KEY)).isEqualTo("ran");
    Polling.sleepMillis(1001);
    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo("ran");
  }

  @Test
  void forget_runningCall_isRejected() {
    assertThat(remote.status("op", "k")).isEqualTo(Status.ABSENT);
    Call<Object> call = createBuilder(local).build().begin(KEY);
    assertThat(remote.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    assertThatThrownBy(() -> remote.forget("op", "k")).isInstanceOf(InProgressException.class);
    call.returned(null);
    assertThat(remote.status("op", "k")).isEqualTo(Status.DONE);
  }

  @Test
  void duration_testClockAdvances_expires() {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    Operation<Object> operation =
        createBuilder(fixture.createInstance(InMemoryStore.create(now::get))).build();
    tryCall(operation, KEY);
    now.set(Instant.ofEpochMilli(59_999));
    assertThat(tryCall(operation, KEY)).isEqualTo(AlreadyDoneException.class);
    now.set(Instant.ofEpochSecond(60));
    assertThat(tryCall(operation, KEY)).isEqualTo("ran");
  }

  @Test
  void block_afterFailure_lastsUntilForget() {
    Operation<Object> operation = createBuilder(local).onFailure(OnFailure.BLOCK).build();
    operation.begin(KEY).failed();
    assertThat(tryCall(operation, KEY)).isEqualTo(OutcomeUnknownException.class);
    assertThat(remote.status("op", "k")).isEqualTo(Status.OUTCOME_UNKNOWN);
    remote.forget("op", "k");
    assertThat(tryCall(operation, KEY)).isEqualTo("ran");
  }

  @Test
  void successWhen_falseWithBlock_releasesKey() {
    Operation<String> operation =
        createBuilder(local)
            .onFailure(OnFailure.BLOCK)
            .successWhen((String r) -> r.equals("ran"))
            .build();
    assertThat(operation.<String, RuntimeException>call(KEY, () -> "sold out"))
        .isEqualTo("sold out");
    assertThat(tryCall(operation, KEY)).isEqualTo("ran");
    assertThat(tryCall(operation, KEY)).isEqualTo(AlreadyDoneException.class);
  }

  @Test
  void successWhen_throws_blocksKeyAndReturnsResult() {
    Operation<String> operation =
        createBuilder(local).successWhen((String r) -> r.charAt(99) == 'x').build();
    assertThat(tryCall(operation, KEY)).isEqualTo("ran");
    assertThat(tryCall(operation, KEY)).isEqualTo(OutcomeUnknownException.class);
    fixture.awaitEvent(Event.SUCCESS_TEST_FAILED);
  }

  @Test
  void fingerprint_runningDoneOrCached_isChecked() {
    Key other = KEY.withFingerprint(2);
    Call<Object> call = createBuilder(local).build().begin(KEY.withFingerprint(1));
    for (int pass = 0; pass < 3; pass++) { // Running, done, and done in the cache.
      for (Idempotency instance : List.of(local, remote)) {
        assertThat(tryCall(createBuilder(instance).waitFor(MINUTE).build(), other))
            .isEqualTo(PayloadMismatchException.class);
        assertThat(tryCall(createBuilder(instance).build(), KEY.withFingerprint(1)))
            .isEqualTo(pass == 0 ? InProgressException.class : AlreadyDoneException.class)
            .isEqualTo(tryCall(createBuilder(instance).build(), KEY));
      }
      if (pass == 0) {
        call.returned(null);
      }
    }
  }

  @Test
  void record_unreadable_blocksKey() {
    for (String record :
        List.of("2|done|abc", "1|new|abc", "1|hold|abc||x", "1|done", "success", "")) {
      store.claim("repeatlimit:op:" + record + "x", record.getBytes(UTF_8), 60_000);
      assertThat(tryCall(createBuilder(local).skipDuplicates().build(), Key.of(record + "x")))
          .isEqualTo(OutcomeUnknownException.class);
    }
    fixture.awaitEvent(Event.UNREADABLE_RECORD);
  }

  @Test
  void duplicates_concurrentAndLocal_shareOneClaim() {
    tryCall(createBuilder(remote).build(), KEY);
    CompletableFuture<Void> reply = new CompletableFuture<>();
    store.after = FaultInjectingStore.on("claim", reply);
    Operation<Object> operation = createBuilder(local).skipDuplicates().build();
    List<CompletableFuture<String>> duplicates =
        Stream.generate(() -> operation.<String>callAsync(KEY, () -> completedFuture("ran")))
            .limit(5)
            .toList();
    reply.complete(null);
    assertThat(duplicates).allSatisfy(duplicate -> assertThat(duplicate.join()).isNull());
    assertThat(store.requests).containsExactly("claim", "complete", "claim");
  }

  @Test
  void listener_throws_failsNoCall() {
    Idempotency instance =
        fixture.createInstance(
            store,
            b ->
                b.listener((name, event) -> {
                  throw new AssertionError();
                }));
    assertThat(tryCall(createBuilder(instance).build(), KEY)).isEqualTo("ran");
    assertThat(tryCall(createBuilder(instance).build(), KEY)).isEqualTo(AlreadyDoneException.class);
  }

  @Test
  void steps_retried_resumeAtFailedStep() {
    List<String> done = new ArrayList<>();
    AtomicBoolean stockIsDown = new AtomicBoolean(true);
    Consumer<Idempotency> checkout =
        instance -> {
          for (String step : List.of("coupon", "stock", "shipment")) {
            instance
                .operation(step)
                .duration(MINUTE)
                .skipDuplicates()
                .build()
                .run(
                    KEY,
                    () -> {
                      if (step.equals("stock") && stockIsDown.getAndSet(false)) {
                        throw new IllegalStateException("stock is down");
                      }
                      done.add(step);
                    });
          }
        };
    assertThatThrownBy(() -> checkout.accept(local)).hasMessage("stock is down");
    checkout.accept(remote);
    assertThat(done).containsExactly("coupon", "stock", "shipment");
  }

  @Test
  void build_invalidOptions_throws() {
    assertThatThrownBy(() -> local.operation("op").skipDuplicates().build())
        .hasMessage("op: SKIP needs a duration above 0");
    assertThatThrownBy(() -> local.operation("op").onFailure(OnFailure.BLOCK).build())
        .hasMessageContaining("BLOCK needs");
    assertThatThrownBy(() -> local.operation("op").duration(Duration.ofMillis(-1)))
        .hasMessageContaining("op: duration must be");
    assertThatThrownBy(() -> local.operation(" ")).hasMessageContaining("must not be blank");
    assertThatThrownBy(() -> Idempotency.builder(store).lease(Duration.ZERO))
        .hasMessageContaining("lease must be");
    assertThatThrownBy(() -> createBuilder(Idempotency.create(store)).replay(String.class).build())
        .hasMessageContaining("REPLAY needs a codec");
  }
}
