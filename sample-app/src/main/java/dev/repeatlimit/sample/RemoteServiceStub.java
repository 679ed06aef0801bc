package dev.repeatlimit.sample;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/** A stub of a remote service, into which the demo and the tests inject delays and failures. */
final class RemoteServiceStub {
  private final List<String> receivedRequests = new CopyOnWriteArrayList<>();
  private final AtomicReference<Runnable> nextRequestAction = new AtomicReference<>(() -> {});

  void send(String request) {
    nextRequestAction.getAndSet(() -> {}).run();
    receivedRequests.add(request);
  }

  void runBeforeNextRequest(Runnable action) {
    nextRequestAction.set(action);
  }

  void failNextRequest() {
    runBeforeNextRequest(() -> {
      throw new IllegalStateException("the remote service is unavailable");
    });
  }

  List<String> getReceivedRequests() {
    return receivedRequests;
  }
}
