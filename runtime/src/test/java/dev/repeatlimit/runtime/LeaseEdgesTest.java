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
import dev.repeatlimit.runtime.memory.InMemoryStore;
import dev.repeatlimit.testing.Polling;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The rarer branches of the state machine: resends, retries, and locks that come back. */
class LeaseEdgesTest {
  @AutoClose private final Fixture fixture = new Fixture();
  private final FaultInjectingStore store = new FaultInjectingStore();
  private final Idempotency local =
      fixture.createInstance(
          store, b -> b.lease(Duration.ofMillis(600)).storeTimeout(Duration.ofMillis(300)));
  private final Idempotency remote = fixture.createInstance(store.real);

  private int countRequests(String kind) {
    return Collections.frequency(store.requests, kind);
  }

  @Test
  void claim_failsOnce_isRetried() {
    store.before = kind -> countRequests("claim") == 1 ? FAIL : PASS;

    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo("ran");
    assertThat(store.requests).containsExactly("claim", "claim", "complete");
  }

  @Test
  void claim_failsTwice_throwsWithCause() {
    store.before = on("claim", FAIL);

    assertThatThrownBy(() -> createBuilder(local).build().begin(KEY))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("down");
    assertThat(countRequests("claim")).isEqualTo(2);
  }

  @Test
  void holdRecord_leaseExpired_isOutcomeUnknown() {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    Store frozen = InMemoryStore.create(now::get);
    Call<Object> call =
        createBuilder(fixture.createInstance(frozen)).onFailure(OnFailure.BLOCK).build().begin(KEY);
    Idempotency other = fixture.createInstance(frozen);

    now.set(Instant.ofEpochMilli(29_999));
    assertThat(other.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    now.set(Instant.ofEpochSecond(30));
    assertThat(other.status("op", "k")).isEqualTo(Status.OUTCOME_UNKNOWN);
    call.failed();
  }

  @Test
  void status_storeLostLockRecord_isInProgressLocally() {
    Idempotency instance = fixture.createInstance(store);
    Call<Object> call = createBuilder(instance).build().begin(KEY);
    store.deleteRecord();

    assertThat(instance.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    assertThatThrownBy(() -> instance.forget("op", "k")).isInstanceOf(InProgressException.class);
    call.failed();
  }

  @Test
  void cache_confirmedRecord_answersWithoutRequest() {
    Operation<Object> operation = createBuilder(fixture.createInstance(store)).build();
    tryCall(operation, KEY);

    assertThat(tryCall(operation, KEY)).isEqualTo(AlreadyDoneException.class);
    assertThat(store.requests).containsExactly("claim", "complete");
  }

  @Test
  void cache_rejectedWrite_isNotUsed() {
    Operation<Object> operation = createBuilder(fixture.createInstance(store)).build();
    Call<Object> call = operation.begin(KEY);
    store.deleteRecord();
    Call<Object> newOwner = createBuilder(remote).build().begin(KEY);
    call.returned(null);

    assertThat(tryCall(operation, KEY)).isEqualTo(InProgressException.class);
    newOwner.failed();
  }

  @Test
  void cache_failedWrite_isNotUsed() {
    Operation<Object> operation = createBuilder(local).build();
    store.before = on("complete", FAIL);
    tryCall(operation, KEY);
    local.close();

    assertThat(tryCall(operation, KEY)).isEqualTo(StoreUnavailableException.class);
  }

  @Test
  void callAsync_completionWritePending_isStillInProgress() {
    Idempotency instance = fixture.createInstance(store);
    CompletableFuture<Void> network = new CompletableFuture<>();
    store.before = on("complete", network);
    CompletableFuture<String> call =
        createBuilder(instance).build().callAsync(KEY, () -> completedFuture("ran"));

    assertThat(remote.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    assertThat(call).isNotDone();
    network.complete(null);
    assertThat(call.join()).isEqualTo("ran");
  }

  @Test
  void finish_confirmedWhileCallbackDelayed_isNotResent() {
    store.after = on("complete", new CompletableFuture<>());
    CompletableFuture<String> call =
        createBuilder(fixture.createInstance(store))
            .build()
            .callAsync(KEY, () -> completedFuture("ran"));
    store.latestReplace.thenRun(() -> Polling.sleepMillis(200)); // The latest callback runs first.

    store.latestReplace.complete(true);

    assertThat(call.join()).isEqualTo("ran");
    assertThat(store.requests).containsExactly("claim", "complete");
  }

  @Test
  void status_claimPending_isAbsent() {
    CompletableFuture<Void> network = new CompletableFuture<>();
    store.before = on("claim", network);
    Idempotency instance = fixture.createInstance(store);
    CompletableFuture<String> call =
        createBuilder(instance).build().callAsync(KEY, () -> completedFuture("ran"));

    assertThat(instance.status("op", "k")).isEqualTo(Status.ABSENT);
    network.complete(null);
    assertThat(call.join()).isEqualTo("ran");
  }

  @Test
  void reclaim_arrivesAfterRelease_isReleasedAgain() {
    Idempotency instance = fixture.createInstance(store, b -> b.lease(Duration.ofMillis(300)));
    Call<Object> call =
        createBuilder(instance)
            .onFailure(OnFailure.BLOCK)
            .successWhen(result -> false)
            .build()
            .begin(KEY);
    CompletableFuture<Void> network = new CompletableFuture<>();
    store.before = on("claim", network);
    store.deleteRecord();
    waitUntil("the lock is being retaken", () -> countRequests("claim") >= 2);
    call.returned("no success");

    network.complete(null);

    waitUntil("a second removal", () -> countRequests("remove") >= 2);
    waitUntil("the key is free", () -> remote.status("op", "k") == Status.ABSENT);
  }

  @Test
  void finish_lockReclaimedConcurrently_writesCompletionRecord() {
    Call<Object> call = createBuilder(fixture.createInstance(store)).build().begin(KEY);
    byte[] lock = store.deleteRecord();
    store.before =
        kind ->
            kind.equals("claim")
                ? store.real.claim(FaultInjectingStore.STORED_KEY, lock, 60_000)
                : PASS;

    call.returned(null);

    assertThat(remote.status("op", "k")).isEqualTo(Status.DONE);
  }

  @ParameterizedTest
  @EnumSource(OnFailure.class)
  void release_retriedPastLease_reportsLossUnlessBlocking(OnFailure onFailure) {
    store.before = on("remove", FAIL);
    Idempotency instance =
        fixture.createInstance(
            store, b -> b.lease(Duration.ofMillis(300)).storeTimeout(Duration.ofSeconds(1)));
    createBuilder(instance)
        .onFailure(onFailure)
        .successWhen(result -> false)
        .build()
        .begin(KEY)
        .returned("declined");
    fixture.awaitEvent(Event.FINISH_DELAYED);
    assertThat(fixture.events.contains(Event.LEASE_LOST)).isEqualTo(onFailure == OnFailure.RELEASE);
    store.before = kind -> PASS;
  }

  @Test
  void finish_writtenButUnconfirmedPastLease_reportsNoLoss() {
    store.after = on("complete", FAIL);
    tryCall(createBuilder(local).build(), KEY);
    Polling.sleepMillis(900);
    store.after = kind -> PASS;
    local.close();
    assertThat(fixture.events).doesNotContain(Event.LEASE_LOST);
  }

  @Test
  void claim_earlierClaimWrittenButFailed_takesOverOrphanedLock() {
    Operation<Object> operation = createBuilder(local).onFailure(OnFailure.BLOCK).build();
    store.after = on("claim", FAIL);
    store.before =
        kind ->
            kind.equals("remove")
                    && Thread.currentThread().getName().equals("repeatlimit-scheduler")
                ? FAIL
                : PASS;
    assertThat(tryCall(operation, KEY)).isEqualTo(StoreUnavailableException.class);
    store.after = kind -> PASS;
    assertThat(tryCall(operation, KEY)).isEqualTo("ran");
  }

  @Test
  void finish_retriedWithinRenewedLease_reportsNoIncident() {
    Call<Object> call =
        createBuilder(fixture.createInstance(store, b -> b.lease(Duration.ofMillis(1500))))
            .build()
            .begin(KEY);
    Polling.sleepMillis(1600);
    store.before = kind -> countRequests("complete") == 1 ? FAIL : PASS;

    call.returned(null);

    Polling.sleepMillis(50);
    assertThat(fixture.events).containsExactly(Event.SUCCEEDED);
  }

  @Test
  void close_finishAbandoned_removesLocalLock() {
    store.before = on("complete", FAIL);
    tryCall(createBuilder(local).build(), KEY);

    local.close();

    assertThat(local.runtime.leases().getLocalStatus(FaultInjectingStore.STORED_KEY))
        .isEqualTo(Status.ABSENT);
  }

  @Test
  void finish_noReply_isResent() {
    store.before =
        kind ->
            kind.equals("complete") && countRequests("complete") == 1
                ? new CompletableFuture<>()
                : PASS;

    tryCall(
        createBuilder(fixture.createInstance(store, b -> b.storeTimeout(Duration.ofMillis(100))))
            .build(),
        KEY);

    waitUntil("the flag arrives", () -> remote.status("op", "k") == Status.DONE);
  }

  @Test
  void release_unconfirmed_removesLocalLock() {
    store.before = on("remove", FAIL);
    createBuilder(local).build().begin(KEY).failed();
    assertThat(local.runtime.leases().getLocalStatus(FaultInjectingStore.STORED_KEY))
        .isEqualTo(Status.ABSENT);
    waitUntil("the lock expires", () -> remote.status("op", "k") == Status.ABSENT);

    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo("ran");
    store.before = kind -> PASS;
  }
}
