package dev.repeatlimit.runtime;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.jackson.JacksonCodec;
import dev.repeatlimit.testing.ConcurrentTasks;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Nodes on one store, with what they report. */
public final class Fixture implements AutoCloseable {
  public static final Duration MINUTE = Duration.ofMinutes(1);
  public static final Key KEY = Key.of("k");

  public final List<Event> events = Collections.synchronizedList(new ArrayList<>());
  private final List<Idempotency> instances = new ArrayList<>();

  public Idempotency createInstance(Store store) {
    return createInstance(store, builder -> builder);
  }

  public Idempotency createInstance(Store store, UnaryOperator<Idempotency.Builder> settings) {
    Idempotency instance =
        settings
            .apply(
                Idempotency.builder(store)
                    .codec(JacksonCodec.create())
                    .shutdownTimeout(Duration.ZERO)
                    .listener((name, event) -> events.add(event)))
            .build();
    instances.add(instance);
    return instance;
  }

  /** The operation "op", remembered for a minute. */
  public static OperationBuilder<Object> createBuilder(Idempotency instance) {
    return instance.operation("op").duration(MINUTE);
  }

  /** What a call returned, or the class of what it threw. */
  public static Object tryCall(Operation<? super String> operation, Key key) {
    Object outcome = ConcurrentTasks.captureOutcome(() -> operation.call(key, () -> "ran"));
    return outcome instanceof Throwable ? outcome.getClass() : outcome;
  }

  public void awaitEvent(Event event) {
    waitUntil("the listener hears " + event, () -> events.contains(event));
  }

  /** What the code logs. The tests' logger writes to standard error. */
  public static String captureLog(Consumer<Supplier<String>> code) {
    PrintStream original = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      code.accept(() -> log.toString(UTF_8));
    } finally {
      System.setErr(original);
    }
    return log.toString(UTF_8);
  }

  @Override
  public void close() {
    instances.forEach(Idempotency::close);
  }
}
