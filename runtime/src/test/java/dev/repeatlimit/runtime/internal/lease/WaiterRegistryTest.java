package dev.repeatlimit.runtime.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.runtime.memory.InMemoryStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaiterRegistryTest {
  private final WaiterRegistry registry =
      new WaiterRegistry(InMemoryStore.create(), Long.MAX_VALUE, _ -> true);
  private final List<CompletableFuture<Void>> signals =
      Stream.generate(() -> registry.register("k", Long.MAX_VALUE)).limit(3).toList();

  @Test
  void signalNext_afterClose_signalsAllWaiters() {
    registry.close();
    registry.signalNext("k");
    assertThat(signals).allMatch(CompletableFuture::isDone);
  }

  @Test
  void signalNext_firstWaiterCancelled_signalsOnlySecond() {
    signals.get(0).cancel(false);
    registry.signalNext("k");
    assertThat(signals.get(1)).isCompleted();
    assertThat(signals.get(2)).isNotDone();
  }
}
