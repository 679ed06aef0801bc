package dev.repeatlimit.runtime.internal.lease;

import dev.repeatlimit.runtime.IdempotencyListener;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import java.util.List;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes events to the listeners and the log. Neither can fail a call or see a key. */
public final class EventPublisher {
  private static final Logger log = LoggerFactory.getLogger("dev.repeatlimit.runtime.Idempotency");

  private final List<IdempotencyListener> listeners;
  private final Executor executor;

  /** Creates a publisher that delivers incidents on {@code executor}. */
  public EventPublisher(List<IdempotencyListener> listeners, Executor executor) {
    this.listeners = listeners;
    this.executor = executor;
  }

  /** Calls the listeners on this thread, which must be one that may run application code. */
  public void publish(String operation, Event event) {
    for (IdempotencyListener listener : listeners) {
      try {
        listener.onEvent(operation, event);
      } catch (Throwable failure) {
        log.warn("{}: a listener failed on {}", operation, event, failure);
      }
    }
  }

  /** Logs and publishes {@code event} asynchronously, so any thread may call this. */
  public void publishIncident(String operation, Event event, String description) {
    executor.execute(() -> {
      log.warn("{}: {}: {}", operation, event, description);
      publish(operation, event);
    });
  }
}
