package dev.repeatlimit.runtime.memory;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.Fixture;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.StoreContract;
import dev.repeatlimit.runtime.StoreUnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InMemoryStoreTest extends StoreContract {
  private final Store store = InMemoryStore.create();

  @Override
  protected Store store() {
    return store;
  }

  @Test
  void liveKeys_manyOthersExpire_remain() {
    AtomicLong millis = new AtomicLong();
    Store timed = InMemoryStore.create(() -> Instant.ofEpochMilli(millis.get()));
    byte[] record = {1};
    for (int i = 0; i < 10_000; i++) {
      timed.claim("rush" + i, record, i % 100 == 0 ? 1000 : 10).join();
    }

    millis.set(10);
    for (int i = 0; i < 20_000; i++) {
      assertThat(timed.claim("after", record, 10).join()).isNull();
      assertThat(timed.remove("after", record).join()).isTrue();
    }

    assertThat(IntStream.range(0, 10_000).filter(i -> timed.read("rush" + i).join() != null))
        .hasSize(100)
        .allMatch(i -> i % 100 == 0);
  }

  @Test
  void claim_storeFull_failsAndKeepsLiveKeys() {
    try (Idempotency instance = Idempotency.create(InMemoryStore.create(2))) {
      Operation<Object> lasting = Fixture.createBuilder(instance).build();
      Fixture.tryCall(lasting, Key.of(1));
      Call<Object> brief =
          instance.operation("brief").duration(Duration.ofMillis(50)).build().begin(Key.of(2));
      assertThatThrownBy(() -> lasting.begin(Key.of(3)))
          .isInstanceOf(StoreUnavailableException.class)
          .hasMessageContaining("is full");
      brief.returned(null);
      waitUntil(
          "an expired key makes room", () -> Fixture.tryCall(lasting, Key.of(3)).equals("ran"));
      assertThat(Fixture.tryCall(lasting, Key.of(1))).isEqualTo(AlreadyDoneException.class);
    }
  }
}
