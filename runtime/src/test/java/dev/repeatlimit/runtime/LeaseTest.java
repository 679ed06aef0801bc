package dev.repeatlimit.runtime;

import static dev.repeatlimit.runtime.FaultInjectingStore.FAIL;
import static dev.repeatlimit.runtime.FaultInjectingStore.PASS;
import static dev.repeatlimit.runtime.FaultInjectingStore.on;
import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.testing.Polling;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The state machine under orders of events that a real server shows only by chance. */
class LeaseTest {
  @AutoClose private final Fixture fixture = new Fixture();
  private final FaultInjectingStore store = new FaultInjectingStore();
  private final Idempotency local =
      fixture.createInstance(
          store, b -> b.lease(Duration.ofMillis(900)).storeTimeout(Duration.ofMillis(300)));
  private final Idempotency remote = fixture.createInstance(store.real);

  @Test
  void renewal_methodEnds_stops() {
    Call<Object> call = createBuilder(local).build().begin(KEY);
    waitUntil("four renewals", () -> Collections.frequency(store.requests, "renew") >= 4);
    assertThat(remote.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    call.failed();
    Polling.sleepMillis(50);
    store.requests.clear();
    Polling.sleepMillis(400);
    assertThat(store.requests).isEmpty();
    assertThat(fixture.events).containsExactly(Event.FAILED);
  }

  @Test
  void renewal_afterFailureAndTimeout_resumes() {
    Queue<CompletableFuture<?>> faults =
        new ConcurrentLinkedQueue<>(List.of(FAIL, new CompletableFuture<>()));
    store.after =
        kind -> kind.equals("renew") ? Objects.requireNonNullElse(faults.poll(), PASS) : PASS;
    Call<Object> call = createBuilder(local).build().begin(KEY);
    waitUntil("renewals go on", () -> Collections.frequency(store.requests, "renew") >= 4);
    call.returned(null);
    assertThat(fixture.events).containsExactly(Event.SUCCEEDED);
  }

  @Test
  void renewal_lockRecordLost_reportsOnceAndReclaims() {
    Call<Object> call = createBuilder(local).build().begin(KEY);
    store.deleteRecord();
    fixture.awaitEvent(Event.LEASE_LOST);
    waitUntil("the lock is back", () -> remote.status("op", "k") == Status.IN_PROGRESS);
    store.deleteRecord();
    call.returned(null);
    assertThat(remote.status("op", "k")).isEqualTo(Status.DONE);
    assertThat(fixture.events).containsOnlyOnce(Event.LEASE_LOST);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void finish_keyHasNewOwner_keepsNewRecord(boolean succeeds) {
    Call<Object> old = createBuilder(local).build().begin(KEY);
    store.deleteRecord();
    Call<Object> next = createBuilder(remote).build().begin(KEY);
    if (succeeds) {
      old.returned(null);
    } else {
      old.failed();
    }
    fixture.awaitEvent(Event.LEASE_LOST);
    assertThat(local.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    next.failed();
    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo("ran");
  }

  @Test
  void claim_arrivesAfterRelease_isReleasedAgain() {
    CompletableFuture<Void> network = new CompletableFuture<>();
    store.before = on("claim", network);
    assertThatThrownBy(() -> createBuilder(local).onFailure(OnFailure.BLOCK).build().begin(KEY))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessage("op: the store is unavailable: no reply within 300 ms");
    waitUntil("the release", () -> store.requests.contains("remove"));
    network.complete(null);
    waitUntil("the key is free", () -> remote.status("op", "k") == Status.ABSENT);
    assertThat(fixture.events).containsExactly(Event.STORE_UNAVAILABLE);
  }

  @Test
  void claim_replyLaterThanLease_isRepeated() {
    CompletableFuture<Void> reply = new CompletableFuture<>();
    store.after = on("claim", reply);
    Idempotency slow = fixture.createInstance(store, b -> b.lease(Duration.ofMillis(100)));
    CompletableFuture<String> late =
        createBuilder(slow).build().callAsync(KEY, () -> completedFuture("ran"));
    waitUntil(
        "another instance takes over",
        () -> tryCall(createBuilder(remote).build(), KEY).equals("ran"));
    reply.complete(null);
    assertThatThrownBy(late::join).hasCauseInstanceOf(AlreadyDoneException.class);
  }

  @Test
  void finish_writeFails_retriesAndRejectsLocalDuplicates() {
    store.before = on("complete", FAIL);
    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo("ran");
    fixture.awaitEvent(Event.FINISH_DELAYED);
    waitUntil("the lock expires", () -> remote.status("op", "k") == Status.ABSENT);
    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo(AlreadyDoneException.class);
    store.before = kind -> PASS;
    waitUntil("the flag arrives", () -> remote.status("op", "k") == Status.DONE);
    assertThat(store.real.read(FaultInjectingStore.STORED_KEY).join().ttlMillis())
        .isLessThan(59_500);
  }

  @Test
  void finish_failsForWholeDuration_isAbandoned() {
    store.before = on("complete", FAIL);
    tryCall(local.operation("op").duration(Duration.ofMillis(500)).build(), KEY);
    fixture.awaitEvent(Event.FINISH_ABANDONED);
    waitUntil("the key is free", () -> tryCall(local.operation("op").build(), KEY).equals("ran"));
  }

  @Test
  void release_fails_isRetried() {
    store.before = on("remove", FAIL);
    Idempotency instance =
        fixture.createInstance(store, b -> b.storeTimeout(Duration.ofMillis(100)));
    createBuilder(instance).build().begin(KEY).failed();
    fixture.awaitEvent(Event.FINISH_DELAYED);
    store.before = kind -> PASS;
    instance.close();
    assertThat(remote.status("op", "k")).isEqualTo(Status.ABSENT);
  }

  @Test
  void close_finishPending_writesItAndRejectsNewCalls() {
    store.before = on("complete", FAIL);
    tryCall(createBuilder(local).build(), KEY);
    store.before = kind -> PASS;
    local.close();
    assertThat(remote.status("op", "k")).isEqualTo(Status.DONE);
    assertThatThrownBy(() -> createBuilder(local).build().begin(Key.of("new")))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("closed");
  }

  @Test
  void close_finishFails_reportsItAndKeepsLockRecord() {
    store.before = on("complete", FAIL);
    Idempotency instance =
        fixture.createInstance(store, b -> b.storeTimeout(Duration.ofMillis(100)));
    tryCall(createBuilder(instance).build(), KEY);
    instance.close();
    fixture.awaitEvent(Event.FINISH_ABANDONED);
    assertThat(remote.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
  }

  @Test
  void claim_storeThrows_runsNothing() {
    store.before =
        kind -> {
          throw new IllegalStateException("broken");
        };
    assertThat(tryCall(createBuilder(local).build(), KEY))
        .isEqualTo(StoreUnavailableException.class);
    assertThatThrownBy(() -> local.status("op", "k")).isInstanceOf(StoreUnavailableException.class);
  }
}
