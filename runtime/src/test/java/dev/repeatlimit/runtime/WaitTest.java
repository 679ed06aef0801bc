package dev.repeatlimit.runtime;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.MINUTE;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.testing.ConcurrentTasks;
import dev.repeatlimit.testing.Polling;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaitTest {
  @AutoClose private final Fixture fixture = new Fixture();
  private final FaultInjectingStore store = new FaultInjectingStore();
  private final Idempotency local = fixture.createInstance(store);
  private final Idempotency remote = fixture.createInstance(store.real);
  private final Operation<String> waiting =
      createBuilder(local).waitFor(MINUTE).replay(String.class).build();

  private Call<String> beginFirstCall(boolean isLocal) {
    return createBuilder(isLocal ? local : remote).replay(String.class).build().begin(KEY);
  }

  private List<CompletableFuture<String>> startWaiters(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> waiting.<String>callAsync(KEY, () -> completedFuture("waiter " + i)))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void waiter_firstCallSucceeds_getsItsResult(boolean isLocal) {
    Call<String> first = beginFirstCall(isLocal);
    CompletableFuture<Object> blocked =
        ConcurrentTasks.runInBackground(() -> tryCall(waiting, KEY));
    List<CompletableFuture<String>> waiters = startWaiters(3);
    assertThat(waiters).noneMatch(CompletableFuture::isDone);
    first.returned("first");
    assertThat(blocked.join()).isEqualTo("first");
    assertThat(waiters.stream().map(CompletableFuture::join)).containsOnly("first");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void waiters_firstCallFails_oneRuns(boolean isLocal) {
    Call<String> first = beginFirstCall(isLocal);
    List<CompletableFuture<String>> waiters = startWaiters(20);
    first.failed();
    assertThat(waiters.stream().map(CompletableFuture::join).distinct())
        .singleElement()
        .asString()
        .startsWith("waiter");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void waiters_noDuration_allRunSequentially(boolean isLocal) {
    Operation<Object> sequential = local.operation("op").waitFor(MINUTE).build();
    Call<Object> first = (isLocal ? local : remote).operation("op").build().begin(KEY);
    List<Integer> ran = new CopyOnWriteArrayList<>();
    List<CompletableFuture<Boolean>> waiters =
        IntStream.range(0, 300)
            .mapToObj(i -> sequential.<Boolean>callAsync(KEY, () -> completedFuture(ran.add(i))))
            .toList();

    first.returned(null);

    assertThat(waiters).allMatch(CompletableFuture::join);
    assertThat(ran).hasSize(300).doesNotHaveDuplicates();
  }

  @Test
  void waiters_thousandsOnInlineExecutor_allComplete() {
    Operation<Object> sequential =
        fixture
            .createInstance(store.real, b -> b.executor(Runnable::run))
            .operation("op")
            .waitFor(MINUTE)
            .build();
    Call<Object> first = sequential.begin(KEY);
    List<CompletableFuture<Boolean>> waiters =
        Stream.generate(() -> sequential.<Boolean>callAsync(KEY, () -> completedFuture(true)))
            .limit(5000)
            .toList();

    first.returned(null);

    assertThat(CompletableFuture.allOf(waiters.toArray(CompletableFuture<?>[]::new)))
        .succeedsWithin(MINUTE);
  }

  @Test
  void waiters_claimOfOneFails_nextIsSignalled() {
    Call<String> first = beginFirstCall(true);
    List<CompletableFuture<String>> waiters = startWaiters(3);
    AtomicInteger claims = new AtomicInteger();
    store.before =
        kind ->
            kind.equals("claim") && claims.incrementAndGet() <= 2
                ? FaultInjectingStore.FAIL
                : FaultInjectingStore.PASS;

    first.failed();

    assertThat(waiters.stream().map(waiter -> waiter.exceptionally(failure -> "refused").join()))
        .containsOnlyOnce("refused")
        .filteredOn(result -> result.startsWith("waiter"))
        .hasSize(2);
  }

  @Test
  void waiters_remoteHolder_shareOnePoll() {
    Call<String> first = beginFirstCall(false);
    CompletableFuture<Void> reply = new CompletableFuture<>();
    store.after = FaultInjectingStore.on("read", reply);
    List<CompletableFuture<String>> waiters = startWaiters(200);
    waitUntil("a poll", () -> store.requests.contains("read"));
    Polling.sleepMillis(100);
    assertThat(store.requests).containsOnlyOnce("read");
    first.returned("first");
    reply.complete(null);
    assertThat(waiters.stream().map(CompletableFuture::join)).containsOnly("first");
  }

  @Test
  void waiter_localHolder_timesOutWithoutPolling() {
    Call<String> first = beginFirstCall(true);
    assertThat(tryCall(createBuilder(local).waitFor(Duration.ofMillis(100)).build(), KEY))
        .isEqualTo(InProgressException.class);
    assertThat(store.requests).containsExactly("claim");
    first.failed();
  }

  @Test
  void waiter_interrupted_stopsAndKeepsInterrupt() {
    Call<String> first = beginFirstCall(false);
    Thread.currentThread().interrupt();
    assertThat(tryCall(waiting, KEY)).isEqualTo(InProgressException.class);
    assertThat(Thread.interrupted()).isTrue();
    first.failed();
  }
}
