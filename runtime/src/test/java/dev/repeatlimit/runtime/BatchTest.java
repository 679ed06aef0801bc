package dev.repeatlimit.runtime;

import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.sleepMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchTest {
  private static final List<String> ELEMENTS = List.of("c", "a", "d", "b");

  @AutoClose private final Fixture fixture = new Fixture();
  private final FaultInjectingStore store = new FaultInjectingStore();
  private final Idempotency instance = fixture.createInstance(store);
  private final List<String> processed = new ArrayList<>();

  private List<Status> getStatuses() {
    return ELEMENTS.stream().map(element -> instance.status("op", element)).toList();
  }

  @ParameterizedTest
  @CsvSource({"RELEASE,ABSENT", "BLOCK,OUTCOME_UNKNOWN"})
  void runEach_elementFails_recordsEachOutcomeSeparately(OnFailure onFailure, Status failedStatus) {
    Operation<Object> operation = createBuilder(instance).onFailure(onFailure).build();
    assertThatThrownBy(() ->
            operation.runEach(
                ELEMENTS,
                Key::of,
                element -> {
                  if (element.equals("d")) {
                    throw new IOException();
                  }
                }))
        .isInstanceOf(IOException.class);
    assertThat(getStatuses())
        .containsExactly(Status.DONE, Status.DONE, failedStatus, Status.ABSENT);

    Throwable rejection =
        catchThrowable(() -> operation.runEach(ELEMENTS, Key::of, processed::add));
    assertThat(processed)
        .isEqualTo(onFailure == OnFailure.BLOCK ? List.of("b") : List.of("d", "b"));
    assertThat(rejection instanceof OutcomeUnknownException)
        .isEqualTo(onFailure == OnFailure.BLOCK);
  }

  @ParameterizedTest
  @CsvSource({"RELEASE,ABSENT", "BLOCK,OUTCOME_UNKNOWN"})
  void beginBatch_methodFails_appliesOnFailureOnlyToNewElements(
      OnFailure onFailure, Status failedStatus) {
    Operation<Object> operation = createBuilder(instance).onFailure(onFailure).build();
    tryCall(operation, Key.of("a"));
    operation.beginBatch(ELEMENTS, Key::of).failed(new IOException());
    assertThat(getStatuses())
        .containsExactly(failedStatus, Status.DONE, failedStatus, failedStatus);
  }

  @Test
  void beginBatch_permanentlyRejectedElements_runsOthersAndThenThrows() {
    BatchCall<String> call =
        createBuilder(instance)
            .build()
            .beginBatch(
                List.of("a 1", " ", "b 1", "a 2"),
                element -> Key.of(element.substring(0, 1)).withFingerprint(element));
    assertThat(call.getElements()).containsExactly("a 1", "b 1");
    assertThatThrownBy(call::returned).isInstanceOf(InvalidKeyException.class);
    assertThat(fixture.events)
        .containsExactly(
            Event.INVALID_KEY, Event.PAYLOAD_MISMATCH, Event.SUCCEEDED, Event.SUCCEEDED);
  }

  @Test
  void beginBatch_storeFailsForSomeKeys_runsNothingAndBlocksNothing() {
    AtomicInteger claimCount = new AtomicInteger();
    store.before =
        kind ->
            kind.equals("claim") && claimCount.incrementAndGet() > 2
                ? FaultInjectingStore.FAIL
                : FaultInjectingStore.PASS;
    assertThatThrownBy(() ->
            createBuilder(instance)
                .onFailure(OnFailure.BLOCK)
                .build()
                .beginBatch(ELEMENTS, Key::of))
        .isInstanceOf(StoreUnavailableException.class);
    assertThat(getStatuses()).containsOnly(Status.ABSENT);
  }

  @Test
  void beginBatch_otherBatchHoldsHigherKeyAndBacksOff_proceedsWithoutWaitOption() {
    Call<Object> otherBatch =
        createBuilder(fixture.createInstance(store.real)).build().begin(Key.of("d"));
    store.after =
        kind -> {
          if (kind.equals("read")) {
            otherBatch.failed(); // The first poll; the other batch has found "a" locked.
          }
          return FaultInjectingStore.PASS;
        };
    store.before =
        kind ->
            kind.equals("claim")
                ? CompletableFuture.runAsync(() -> sleepMillis(200))
                : FaultInjectingStore.PASS;
    BatchCall<String> call = createBuilder(instance).build().beginBatch(ELEMENTS, Key::of);
    assertThat(call.getElements()).isEqualTo(ELEMENTS);
    call.returned();
  }

  @Test
  void beginBatch_empty_makesNoRequest() {
    assertThat(createBuilder(instance).build().beginBatch(List.of(), Key::of).isEmpty()).isTrue();
    assertThat(store.requests).isEmpty();
  }
}
