package dev.repeatlimit.brokers;

import static dev.repeatlimit.testing.Polling.waitUntil;

import dev.repeatlimit.runtime.IdempotencyListener;
import dev.repeatlimit.runtime.InProgressException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the listeners of a test did. A message's suffix selects how its processing fails. */
class Ledger implements IdempotencyListener {
  final List<String> runs = new CopyOnWriteArrayList<>();
  final List<String> deliveries = new CopyOnWriteArrayList<>();
  final List<String> deadLetters = new CopyOnWriteArrayList<>();
  final List<String> handledErrors = new CopyOnWriteArrayList<>();
  private final List<String> events = new CopyOnWriteArrayList<>();

  void process(String message) {
    runs.add(message);
    if (message.endsWith("-contended") && getRunCount(message) == 1) {
      throw new InProgressException("step", "locked");
    }
    if (message.endsWith("-failing") || (message.endsWith("-flaky") && getRunCount(message) == 1)) {
      throw new IllegalArgumentException("cannot process " + message);
    }
  }

  @Override
  public void onEvent(String operation, Event event) {
    events.add(operation + " " + event);
  }

  int getRunCount(String message) {
    return Collections.frequency(runs, message);
  }

  int getEventCount(String operation, Event event) {
    return Collections.frequency(events, operation + " " + event);
  }

  void awaitRun(String message) {
    waitUntil(message + " runs", () -> runs.contains(message));
  }

  void awaitEvents(String operation, Event event, int count) {
    waitUntil(
        operation + " has " + count + " of " + event,
        () -> getEventCount(operation, event) >= count);
  }

  void awaitDeadLetter(String message) {
    waitUntil("'" + message + "' is dead-lettered", () -> deadLetters.contains(message));
  }

  void clear() {
    List.of(runs, deliveries, deadLetters, handledErrors, events).forEach(List::clear);
  }
}
