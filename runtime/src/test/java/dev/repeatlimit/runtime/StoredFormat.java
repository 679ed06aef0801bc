package dev.repeatlimit.runtime;

import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;

/** Checks a store against the samples of a stored format. The samples must never be edited. */
public final class StoredFormat {
  private StoredFormat() {}

  public static void check(Fixture fixture, Store store, String samples, Consumer<String> load) {
    try (InputStream in = StoredFormat.class.getResourceAsStream("/formats/" + samples)) {
      new String(in.readAllBytes(), UTF_8).lines().forEach(load);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Idempotency instance = fixture.createInstance(store);
    Operation<String> operation = createBuilder(instance).replay(String.class).build();
    assertThat(tryCall(operation, Key.of("running"))).isEqualTo(InProgressException.class);
    assertThat(tryCall(operation, Key.of("done", 5, "a:b", List.of(1.5, "订"))))
        .isEqualTo(AlreadyDoneException.class);
    assertThat(tryCall(operation, Key.of("x".repeat(300)))).isEqualTo(AlreadyDoneException.class);
    assertThat(tryCall(operation, Key.of("result").withFingerprint(42))).isEqualTo("a|b");
    assertThat(tryCall(operation, Key.of("result").withFingerprint(43)))
        .isEqualTo(PayloadMismatchException.class);
    assertThat(tryCall(operation, Key.of("null"))).isEqualTo("null");
    assertThat(instance.status("op", "holding")).isEqualTo(Status.IN_PROGRESS);
    assertThat(instance.status("op", "crashed")).isEqualTo(Status.OUTCOME_UNKNOWN);
    assertThat(instance.status("op", "failed")).isEqualTo(Status.OUTCOME_UNKNOWN);
    assertThat(fixture.events).noneMatch(IdempotencyListener.Event::isIncident);
  }
}
