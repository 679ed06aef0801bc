package dev.repeatlimit.brokers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * The delivery rules, for one broker. Its listeners consume three destinations, each named with the
 * property {@code prefix}: {@code listener} has the guard, {@code service} calls {@link
 * OrderService}, and {@code plain} has no guard.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BrokerContract {
  static final List<String> PREFIXES = List.of("main-", "stop-", "crash-");
  static final List<String> DESTINATIONS = List.of("listener", "service", "plain");

  final Ledger ledger = new Ledger();
  ConfigurableApplicationContext application;
  private RedisServer redis;

  abstract void startBroker() throws Exception;

  abstract void stopBroker() throws Exception;

  abstract List<String> getBrokerProperties();

  abstract Class<?> getListenerConfiguration();

  abstract void send(String destination, String message) throws Exception;

  @BeforeAll
  void startAll() throws Exception {
    redis = RedisServer.start();
    startBroker();
    application = startApplication("main-");
  }

  @AfterAll
  void stopAll() throws Exception {
    if (application != null) {
      application.close();
    }
    redis.close();
    stopBroker();
  }

  @BeforeEach
  void clearLedger() {
    ledger.clear();
  }

  private List<String> getProperties(String prefix, String... additional) {
    List<String> properties = new ArrayList<>(getBrokerProperties());
    properties.addAll(List.of("prefix=" + prefix, "spring.data.redis.url=" + redis.getUrl()));
    properties.addAll(List.of(additional));
    return properties;
  }

  private ConfigurableApplicationContext startApplication(String prefix) {
    return ConsumerApplication.start(getListenerConfiguration(), ledger, getProperties(prefix));
  }

  ConfigurableApplicationContext startApplication(Class<?> listeners, String... properties) {
    return ConsumerApplication.start(listeners, ledger, getProperties("main-", properties));
  }

  void assertStartUpFails(Class<?> listeners, String fix, String... properties) {
    assertThatThrownBy(() -> startApplication(listeners, properties).close())
        .rootCause()
        .hasMessageContaining(fix);
  }

  /** Locks a key as a consumer does that is still running. */
  Call<Object> lockKey(String operation, String message) {
    // On another thread, because a call stays current on the thread that began it.
    return CompletableFuture.supplyAsync(
            () -> getOperation(operation, OnFailure.RELEASE).begin(Key.of(message)),
            Thread::startVirtualThread)
        .join();
  }

  Operation<Object> getOperation(String name, OnFailure onFailure) {
    return application
        .getBean(Idempotency.class)
        .operation(name)
        .duration(Duration.ofMinutes(10))
        .onFailure(onFailure)
        .build();
  }

  /**
   * Sends a failing message, which takes at least as long to be dead-lettered as an earlier one.
   */
  private void awaitFailurePath(String destination, String message) throws Exception {
    send(destination, message + "-failing");
    ledger.awaitDeadLetter(message + "-failing");
  }

  @Test
  void listener_finishedDuplicate_isAcknowledged() throws Exception {
    send("main-listener", "duplicate");
    ledger.awaitEvents("listener", Event.SUCCEEDED, 1);
    send("main-listener", "duplicate");
    ledger.awaitEvents("listener", Event.ALREADY_DONE, 1);
    awaitFailurePath("main-listener", "after-duplicate");

    assertThat(ledger.getRunCount("duplicate")).isEqualTo(1);
    assertThat(ledger.getEventCount("listener", Event.ALREADY_DONE)).isEqualTo(1);
    assertThat(ledger.deadLetters).containsExactly("after-duplicate-failing");
  }

  @Test
  void listenerAndService_lockedKey_runInOneDeliveryAfterRelease() throws Exception {
    List<Call<Object>> locks =
        List.of(lockKey("listener", "locked-1"), lockKey("service", "locked-2"));
    send("main-listener", "locked-1");
    send("main-service", "locked-2");
    ledger.awaitEvents("listener", Event.IN_PROGRESS, 2);
    ledger.awaitEvents("service", Event.IN_PROGRESS, 2);
    assertThat(ledger.runs).isEmpty();
    locks.forEach(Call::failed);
    ledger.awaitEvents("listener", Event.SUCCEEDED, 1);
    ledger.awaitEvents("service", Event.SUCCEEDED, 1);

    assertThat(ledger.runs).containsExactlyInAnyOrder("locked-1", "locked-2");
    assertThat(ledger.deliveries).containsExactly("locked-2");
    assertThat(ledger.deadLetters).isEmpty();
  }

  @Test
  void listenerAndService_storeOutage_runInOneDeliveryAfterRecovery() throws Exception {
    redis.process().suspend();
    try {
      send("main-listener", "outage-1");
      send("main-service", "outage-2");
      ledger.awaitEvents("listener", Event.STORE_UNAVAILABLE, 1);
      ledger.awaitEvents("service", Event.STORE_UNAVAILABLE, 1);
    } finally {
      redis.process().resume();
    }
    ledger.awaitEvents("listener", Event.SUCCEEDED, 1);
    ledger.awaitEvents("service", Event.SUCCEEDED, 1);

    assertThat(ledger.runs).containsExactlyInAnyOrder("outage-1", "outage-2");
    assertThat(ledger.deliveries).containsExactly("outage-2");
    assertThat(ledger.deadLetters).isEmpty();
  }

  /** Returns how often the broker or the container tries a permanently rejected message. */
  int getRejectedAttemptCount() {
    return 1;
  }

  @Test
  void listenerAndService_permanentRejection_isDeadLetteredOnce() throws Exception {
    getOperation("listener", OnFailure.BLOCK).begin(Key.of("blocked")).failed();
    application.getBean(OrderService.class).placeOrder("finished");
    send("main-listener", "blocked");

    send("main-service", "finished");
    List.of("blocked", "finished").forEach(ledger::awaitDeadLetter);

    assertThat(ledger.deadLetters).hasSize(2);
    assertThat(ledger.runs).containsExactly("finished");
    assertThat(
            List.of(
                ledger.getEventCount("listener", Event.OUTCOME_UNKNOWN),
                ledger.getEventCount("service", Event.ALREADY_DONE)))
        .containsOnly(getRejectedAttemptCount());
  }

  @Test
  void listenerAndService_userException_isHandledAsWithoutGuard() throws Exception {
    for (String destination : DESTINATIONS) {
      send("main-" + destination, destination + "-failing");
    }
    DESTINATIONS.forEach(destination -> ledger.awaitDeadLetter(destination + "-failing"));

    assertThat(
            List.of(ledger.getRunCount("listener-failing"), ledger.getRunCount("service-failing")))
        .containsOnly(ledger.getRunCount("plain-failing"));
  }

  @Test
  void listener_applicationClosedDuringWait_runsAfterRestart() throws Exception {
    Call<Object> lock = lockKey("listener", "interrupted");
    try (var _ = startApplication("stop-")) {
      send("stop-listener", "interrupted");
      ledger.awaitEvents("listener", Event.IN_PROGRESS, 1);
    }
    lock.failed();
    try (var _ = startApplication("stop-")) {
      ledger.awaitEvents("listener", Event.SUCCEEDED, 1);
    }

    assertThat(ledger.runs).containsExactly("interrupted");
    assertThat(ledger.deadLetters).isEmpty();
  }

  @Test
  void listener_consumerKilledInMidMessage_runsAfterLockExpires() throws Exception {
    List<String> arguments = getProperties("crash-", "repeatlimit.lease=10m");
    arguments.addFirst(getListenerConfiguration().getName());
    List<String> options = List.of("-Duser.home=" + Executables.createTempDirectory());
    try (ChildProcess consumer =
        ChildProcess.startJvm(
            Executables.findJdkTool("java"),
            options,
            ConsumerApplication.class,
            arguments.toArray())) {
      send("crash-listener", "crashed");
      // On a busy machine, a new JVM with every broker's client takes over a minute to start.
      Awaitility.await()
          .atMost(Duration.ofMinutes(4))
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .untilAsserted(
              () -> assertThat(consumer.output()).contains(ConsumerApplication.PROCESSING_MARKER));
    }
    try (var _ = startApplication("crash-")) {
      ledger.awaitEvents("listener", Event.IN_PROGRESS, 1);
      assertThat(ledger.runs).isEmpty();
      // Shortens the lease, which had to outlast the restart.
      assertThat(redis.command("PEXPIRE", redis.command("KEYS", "*crashed*").strip(), "300"))
          .isEqualTo("1");
      ledger.awaitEvents("listener", Event.SUCCEEDED, 1);
    }

    assertThat(ledger.runs).containsExactly("crashed");
    assertThat(ledger.deadLetters).isEmpty();
  }
}
