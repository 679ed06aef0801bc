package dev.repeatlimit.runtime;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.ConcurrentTasks.captureOutcome;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.internal.call.CallScope;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import dev.repeatlimit.runtime.reactor.ReactiveCallerContext;
import dev.repeatlimit.runtime.reactor.ReactorCalls;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

/** Every cell of the outcome table, in each form of call and for each owner of the transaction. */
class OutcomeTableTest {
  enum Form {
    BLOCKING,
    FUTURE,
    REACTIVE
  }

  /** The columns are: no transaction, committed, rolled back, unknown. */
  private static final String TABLE =
      """
      succeeds       RELEASE  DONE     DONE     RELEASE  BLOCK
      succeeds       BLOCK    DONE     DONE     BLOCK    BLOCK
      declines       RELEASE  RELEASE  RELEASE  RELEASE  RELEASE
      declines       BLOCK    RELEASE  RELEASE  RELEASE  RELEASE
      throws         RELEASE  RELEASE  BLOCK    RELEASE  BLOCK
      throws         BLOCK    BLOCK    BLOCK    BLOCK    BLOCK
      releaseOn      RELEASE  RELEASE  BLOCK    RELEASE  BLOCK
      releaseOn      BLOCK    RELEASE  BLOCK    RELEASE  BLOCK
      blockOn        RELEASE  BLOCK    BLOCK    BLOCK    BLOCK
      blockOn        BLOCK    BLOCK    BLOCK    BLOCK    BLOCK
      unclassifiable RELEASE  BLOCK    BLOCK    BLOCK    BLOCK
      unclassifiable BLOCK    BLOCK    BLOCK    BLOCK    BLOCK
      """;

  private static final Map<String, Status> STATUSES =
      Map.of("DONE", Status.DONE, "RELEASE", Status.ABSENT, "BLOCK", Status.OUTCOME_UNKNOWN);

  @AutoClose private final Fixture fixture = new Fixture();

  static Stream<Arguments> getCells() {
    List<TransactionOutcome> columns =
        Arrays.asList(
            null,
            TransactionOutcome.COMMITTED,
            TransactionOutcome.ROLLED_BACK,
            TransactionOutcome.UNKNOWN);
    return TABLE
        .lines()
        .map(line -> line.split(" +"))
        .flatMap(row ->
            IntStream.range(0, columns.size())
                .mapToObj(column ->
                    Arguments.of(
                        row[0],
                        OnFailure.valueOf(row[1]),
                        columns.get(column),
                        STATUSES.get(row[column + 2]))));
  }

  @ParameterizedTest
  @MethodSource("getCells")
  void finish_anyCell_leavesExpectedStatus(
      String method, OnFailure onFailure, TransactionOutcome transaction, Status expected) {
    for (Form form : Form.values()) {
      assertThat(runCall(form, method, onFailure, transaction, false))
          .as("%s, method's transaction", form)
          .isEqualTo(expected);
      assertThat(runCall(form, method, onFailure, transaction, true))
          .as("%s, caller's transaction", form)
          .isEqualTo(expected);
    }
  }

  private Status runCall(
      Form form,
      String method,
      OnFailure onFailure,
      TransactionOutcome outcome,
      boolean isCallersTransaction) {
    List<Function<TransactionOutcome, CompletableFuture<?>>> actions = new ArrayList<>();
    CallerContext.Transaction transaction =
        outcome != null && isCallersTransaction ? actions::add : null;
    CallerContext context =
        new ReactiveCallerContext() {
          @Override
          public Transaction transaction() {
            return transaction;
          }

          @Override
          public Mono<CallerContext> getSubscriberContext(boolean needsIdentity) {
            return Mono.just(this);
          }
        };
    Idempotency instance =
        fixture.createInstance(InMemoryStore.create(), builder -> builder.callerContext(context));
    // The closest superclass applies: FileNotFoundException extends IOException.
    Operation<String> operation =
        createBuilder(instance)
            .onFailure(onFailure)
            .blockOn(IOException.class)
            .releaseOn(FileNotFoundException.class)
            .successWhen((String result) -> result.substring(0, 2).equals("ok"))
            .build();
    Work<String, Exception> work =
        () -> {
          if (outcome != null && !isCallersTransaction) {
            CallScope.getCurrent().setTransactionOutcome(outcome, false);
          }
          return switch (method) {
            case "succeeds" -> "ok";
            case "declines" -> "no";
            case "unclassifiable" -> "";
            case "releaseOn" -> throw new FileNotFoundException() {};
            case "blockOn" -> throw new EOFException();
            default -> throw new TimeoutException();
          };
        };
    captureOutcome(() ->
        switch (form) {
          case BLOCKING -> operation.call(KEY, work);
          case FUTURE ->
              operation.callAsync(KEY, () -> Mono.fromCallable(work::run).toFuture().copy()).join();
          case REACTIVE ->
              ReactorCalls.mono(operation, KEY, () -> Mono.fromCallable(work::run)).block();
        });
    actions.forEach(action -> action.apply(outcome).join());
    return instance.status("op", KEY);
  }

  @Test
  void build_contradictoryOrIneffectiveRule_isRejected() {
    Idempotency instance = fixture.createInstance(InMemoryStore.create());
    assertThatThrownBy(
            () -> createBuilder(instance).blockOn(IOException.class).releaseOn(IOException.class))
        .hasMessageContaining("java.io.IOException is in both");
    assertThatThrownBy(() -> instance.operation("op").blockOn(IOException.class).build())
        .hasMessageContaining("needs a duration");
  }

  @ParameterizedTest
  @EnumSource(Form.class)
  void call_innerGuardRejects_throwsNestedRejectionAndReleasesOuterKey(Form form) {
    Idempotency instance = fixture.createInstance(InMemoryStore.create());
    Operation<Object> inner = instance.operation("inner").duration(Fixture.MINUTE).build();
    Operation<Object> outer = createBuilder(instance).build();
    tryCall(inner, KEY);
    Work<String, RuntimeException> work = () -> inner.call(KEY, () -> "ran");
    Throwable failure =
        Futures.unwrap(
            catchThrowable(() -> {
              var _ =
                  switch (form) {
                    case BLOCKING -> outer.call(KEY, work);
                    case FUTURE ->
                        outer
                            .callAsync(
                                KEY, () -> inner.callAsync(KEY, () -> completedFuture("ran")))
                            .join();
                    case REACTIVE ->
                        ReactorCalls.mono(outer, KEY, () -> Mono.fromCallable(work::run)).block();
                  };
            }));
    assertThat(failure)
        .isInstanceOf(NestedRejectionException.class)
        .hasMessage("op: a nested call of inner was rejected with AlreadyDoneException")
        .hasNoCause();
    assertThat(((NestedRejectionException) failure).getRejection())
        .isInstanceOf(AlreadyDoneException.class);
    assertThat(instance.status("op", KEY)).isEqualTo(Status.ABSENT);
  }

  static Stream<Object> getDeferredResults() {
    return Stream.of(
        Mono.just(1),
        (org.reactivestreams.Publisher<String>) _ -> {},
        (Flow.Publisher<String>) _ -> {},
        (Callable<String>) () -> "later",
        new FutureTask<>(() -> "running"));
  }

  @ParameterizedTest
  @MethodSource("getDeferredResults")
  void call_deferredResult_isRefusedAndBlocksKey(Object result) {
    Idempotency instance = fixture.createInstance(InMemoryStore.create());
    Operation<Object> operation = createBuilder(instance).build();
    assertThatThrownBy(() -> operation.call(KEY, () -> result))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("may happen after the call has returned");
    assertThatThrownBy(operation.callAsync(Key.of("async"), () -> completedFuture(result))::join)
        .hasCauseInstanceOf(IllegalArgumentException.class);
    assertThat(List.of(instance.status("op", KEY), instance.status("op", "async")))
        .containsOnly(Status.OUTCOME_UNKNOWN);
  }
}
