package dev.repeatlimit.runtime.micrometer;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.runtime.IdempotencyListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps the counters {@code repeatlimit.calls}, by operation and outcome, and {@code
 * repeatlimit.incidents}, by operation and kind.
 */
public final class MicrometerListener implements IdempotencyListener {
  private record CounterId(String operation, Event event) {}

  private final MeterRegistry registry;
  private final Map<CounterId, Counter> counters = new ConcurrentHashMap<>();

  private MicrometerListener(MeterRegistry registry) {
    this.registry = registry;
  }

  /** A listener that counts in this registry. */
  public static MicrometerListener create(MeterRegistry registry) {
    return new MicrometerListener(requireNonNull(registry, "registry"));
  }

  @Override
  public void onEvent(String operation, Event event) {
    counters.computeIfAbsent(new CounterId(operation, event), this::register).increment();
  }

  private Counter register(CounterId id) {
    boolean incident = id.event().isIncident();
    return registry.counter(
        incident ? "repeatlimit.incidents" : "repeatlimit.calls",
        "operation",
        id.operation(),
        incident ? "kind" : "outcome",
        id.event().name().toLowerCase(Locale.ROOT));
  }
}
