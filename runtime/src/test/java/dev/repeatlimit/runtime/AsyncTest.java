package dev.repeatlimit.runtime;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.reactor.ReactorCalls;
import dev.repeatlimit.testing.Polling;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class AsyncTest {
  @AutoClose private final Fixture fixture = new Fixture();
  private final FaultInjectingStore store = new FaultInjectingStore();
  private final Idempotency instance =
      fixture.createInstance(store, b -> b.lease(Duration.ofSeconds(1)));
  private final Operation<Object> operation = createBuilder(instance).build();
  private final CompletableFuture<String> work = new CompletableFuture<>();

  private void awaitStatus(Status status) {
    waitUntil("the key is " + status, () -> instance.status("op", "k") == status);
  }

  @Test
  void callAsync_stageFails_holdsKeyUntilThenAndReleasesIt() {
    CompletableFuture<String> first = operation.callAsync(KEY, () -> work);
    assertThatThrownBy(operation.callAsync(KEY, () -> work)::join)
        .hasCauseInstanceOf(InProgressException.class);
    IOException failure = new IOException();
    work.completeExceptionally(failure);
    assertThat(first.handle((value, thrown) -> thrown).join()).isSameAs(failure);
    assertThat(operation.callAsync(KEY, () -> completedFuture("again")).join()).isEqualTo("again");
  }

  static Stream<Arguments> listEndings() {
    return Stream.of(
        Arguments.of("succeeds", Status.DONE),
        Arguments.of("fails", Status.ABSENT),
        Arguments.of("is cancelled", Status.OUTCOME_UNKNOWN),
        Arguments.of("times out", Status.OUTCOME_UNKNOWN));
  }

  private void endWork(String end) {
    switch (end) {
      case "succeeds" -> work.complete("done");
      case "fails" -> work.completeExceptionally(new IOException());
      case "times out" -> work.completeExceptionally(new TimeoutException());
      default -> work.cancel(false);
    }
  }

  @ParameterizedTest
  @MethodSource("listEndings")
  void call_returnsPendingStage_holdsKeyUntilCompletion(String end, Status after) {
    Object returned = operation.call(KEY, () -> work);
    assertThat(returned).isSameAs(work);
    assertThat(tryCall(operation, KEY)).isEqualTo(InProgressException.class);

    endWork(end);

    awaitStatus(after);
  }

  @ParameterizedTest
  @MethodSource("listEndings")
  void call_returnsCompletedStage_recordsBeforeReturning(String end, Status after) {
    store.before = kind -> CompletableFuture.runAsync(() -> Polling.sleepMillis(20));
    endWork(end);

    operation.call(KEY, () -> work);

    assertThat(fixture.createInstance(store.real).status("op", "k")).isEqualTo(after);
  }

  @Test
  void callAsync_invalidKeyOrException_failsFuture() {
    assertThatThrownBy(operation.callAsync(Key.of(" "), () -> work)::join)
        .hasCauseInstanceOf(InvalidKeyException.class);
    assertThatThrownBy(
            operation.callAsync(
                    KEY,
                    () -> {
                      throw new IOException();
                    })
                ::join)
        .hasCauseInstanceOf(IOException.class);
    assertThat(instance.status("op", "k")).isEqualTo(Status.ABSENT);
  }

  @Test
  void callAsync_slowStore_completesAfterRecordIsConfirmed() {
    CompletableFuture<Void> claimed = new CompletableFuture<>();
    CompletableFuture<Void> recordConfirmed = new CompletableFuture<>();
    store.after = kind -> kind.equals("claim") ? claimed : recordConfirmed;
    CompletableFuture<String> result =
        operation.callAsync(KEY, () -> completedFuture(Thread.currentThread().getName()));
    claimed.complete(null);
    waitUntil("the flag is sent", () -> store.requests.contains("complete"));
    assertThat(result).isNotDone();
    recordConfirmed.complete(null);
    assertThat(result.join()).isEqualTo("repeatlimit-worker");
  }

  @Test
  void cancel_workRunning_holdsKeyUntilWorkCompletes() {
    operation.callAsync(KEY, () -> work).cancel(true);
    assertThat(instance.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    assertThat(work.complete("done")).isTrue();
    awaitStatus(Status.DONE);
  }

  @Test
  void cancel_beforeStart_runsNothingAndReleasesKey() {
    CompletableFuture<Void> claimed = new CompletableFuture<>();
    store.after = FaultInjectingStore.on("claim", claimed);
    createBuilder(instance)
        .onFailure(OnFailure.BLOCK)
        .build()
        .callAsync(KEY, () -> completedFuture(work.complete("ran")))
        .cancel(true);
    claimed.complete(null);
    awaitStatus(Status.ABSENT);
    assertThat(work).isNotDone();
  }

  @Test
  void callAsync_executorRejects_stillRuns() {
    store.after = kind -> CompletableFuture.runAsync(() -> Polling.sleepMillis(20));
    Idempotency full =
        fixture.createInstance(
            store,
            b ->
                b.executor(task -> {
                  throw new RejectedExecutionException();
                }));
    assertThat(createBuilder(full).build().callAsync(KEY, () -> completedFuture("ran")).join())
        .isEqualTo("ran");
  }

  @Test
  void mono_resubscribed_claimsAgainWithContext() {
    AtomicInteger runs = new AtomicInteger();
    Mono<String> mono =
        ReactorCalls.mono(
            operation,
            KEY,
            () ->
                runs.incrementAndGet() < 3
                    ? Mono.<String>error(new IOException())
                    : Mono.deferContextual(c -> Mono.just(c.<String>get("user"))));
    assertThat(store.requests).isEmpty();
    assertThat(mono.retry(2).contextWrite(c -> c.put("user", "ann")).block()).isEqualTo("ann");
    assertThatThrownBy(mono::block).isInstanceOf(AlreadyDoneException.class);
    assertThat(runs).hasValue(3);
  }

  @Test
  void call_returnsMono_isRefusedAndBlocksKey() {
    assertThatThrownBy(() -> operation.call(KEY, () -> Mono.just("later")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("ReactorCalls");
    assertThat(instance.status("op", "k")).isEqualTo(Status.OUTCOME_UNKNOWN);
  }

  @Test
  void mono_empty_isReplayedEmpty() {
    Operation<String> replaying = createBuilder(instance).replay(String.class).build();
    assertThat(ReactorCalls.mono(replaying, KEY, Mono::<String>empty).blockOptional()).isEmpty();
    assertThat(ReactorCalls.mono(replaying, KEY, () -> Mono.just("second")).blockOptional())
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void dispose_workRunning_holdsKeyUntilWorkCompletes(boolean flux) {
    Mono<String> source = Mono.fromFuture(work);
    Disposable subscription =
        flux
            ? ReactorCalls.flux(operation, KEY, source::flux).subscribe()
            : ReactorCalls.mono(operation, KEY, () -> source).subscribe();
    subscription.dispose();
    assertThat(instance.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    assertThat(work.complete("done")).isTrue();
    awaitStatus(Status.DONE);
  }

  @Test
  void flux_subscribed_forwardsDemandElementsAndErrors() {
    List<Long> demand = new CopyOnWriteArrayList<>();
    Flux<Integer> failing =
        ReactorCalls.flux(
            operation, KEY, () -> Flux.just(1).concatWith(Mono.error(new IllegalStateException())));
    assertThat(failing.onErrorReturn(IllegalStateException.class, -1).collectList().block())
        .containsExactly(1, -1);
    Flux<Integer> flux =
        ReactorCalls.flux(operation, KEY, () -> Flux.range(0, 10).doOnRequest(demand::add));
    assertThat(flux.limitRate(2).collectList().block()).hasSize(10);
    assertThat(demand).isNotEmpty().allMatch(n -> n <= 2);
    assertThatThrownBy(flux::blockLast).isInstanceOf(AlreadyDoneException.class);
  }

  @Test
  void flux_infiniteAndCancelled_stopsAfterOneLease() {
    AtomicBoolean stopped = new AtomicBoolean();
    Flux<Long> endless = Flux.interval(Duration.ofMillis(5)).doOnCancel(() -> stopped.set(true));
    assertThat(ReactorCalls.flux(operation, KEY, () -> endless).blockFirst()).isZero();
    awaitStatus(Status.ABSENT);
    assertThat(stopped).isTrue();
  }
}
