package dev.repeatlimit.runtime;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.runtime.memory.InMemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Calls on a thread for which the {@link CallerContext} reports a delivery. */
class DeliveryWaitTest {
  private final AtomicBoolean stopping = new AtomicBoolean();
  private final AtomicInteger waitCount = new AtomicInteger();
  private final List<String> runs = new CopyOnWriteArrayList<>();
  private final Idempotency idempotency =
      Idempotency.builder(InMemoryStore.create())
          .lease(Duration.ofSeconds(1))
          .shutdownTimeout(Duration.ZERO)
          .callerContext(
              new CallerContext() {
                @Override
                public Delivery findDelivery() {
                  waitCount.incrementAndGet();
                  return stopping::get;
                }
              })
          .build();
  private final Operation<Object> operation =
      idempotency.operation("consume").duration(Duration.ofMinutes(10)).build();

  @AfterEach
  void closeInstance() {
    stopping.set(true);
    idempotency.close();
  }

  private static CompletableFuture<Void> startConsumer(Runnable listener) {
    return CompletableFuture.runAsync(listener, Thread::startVirtualThread);
  }

  private void consume(String key) {
    operation.run(Key.of(key), () -> runs.add(key));
  }

  @Test
  void call_consumerStopsDuringWait_isRejected() {
    Call<Object> running = operation.begin(Key.of("a"));
    CompletableFuture<Void> consumer = startConsumer(() -> consume("a"));
    waitUntil("the consumer waits", () -> waitCount.get() == 1);
    stopping.set(true);

    assertThatThrownBy(consumer::join).hasCauseInstanceOf(InProgressException.class);
    running.failed();
  }

  @Test
  void call_keyHeldBySameThread_isRejectedWithoutWait() {
    List<String> keys = IntStream.range(0, 100).mapToObj(Integer::toString).toList();

    operation.run(
        Key.of("a"),
        () -> {
          operation.runEach(
              keys,
              Key::of,
              _ -> assertThatThrownBy(() -> consume("a")).isInstanceOf(InProgressException.class));
        });

    assertThat(waitCount).hasValue(0);
  }

  @Test
  void calls_twoConsumersInDeadlock_onlyHolderOfGreaterKeyIsRejected() {
    Call<Object> outer = operation.begin(Key.of("a"));
    CompletableFuture<Void> other =
        startConsumer(() -> operation.run(Key.of("b"), () -> consume("a")));
    waitUntil("the other consumer waits", () -> waitCount.get() == 1);

    consume("b");
    outer.returned(null);

    assertThat(runs).containsExactly("b");
    assertThatThrownBy(other::join)
        .cause()
        .isInstanceOfSatisfying(
            NestedRejectionException.class, nested -> assertThat(nested.isTransient()).isTrue());
  }

  @Test
  void batch_oneKeyLocked_releasesOtherKeysDuringWait() {
    Call<Object> running = operation.begin(Key.of("b"));
    CompletableFuture<Void> consumer =
        startConsumer(() -> operation.runEach(List.of("a", "b", "c"), Key::of, runs::add));
    waitUntil("the consumer waits", () -> waitCount.get() == 1);

    consume("a");
    running.failed();
    consumer.join();

    assertThat(runs).containsExactly("a", "b", "c");
  }
}
