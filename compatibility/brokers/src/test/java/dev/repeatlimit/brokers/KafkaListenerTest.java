package dev.repeatlimit.brokers;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListener;

class KafkaListenerTest extends KafkaContract {
  private ConfigurableApplicationContext variants;

  static class Listeners {
    private final Ledger ledger;
    private final OrderService orders;

    Listeners(Ledger ledger, OrderService orders) {
      this.ledger = ledger;
      this.orders = orders;
    }

    /** The default handler, with a recoverer that records and does not log. */
    @Bean
    static DefaultErrorHandler createErrorHandler(Ledger ledger) {
      return new DefaultErrorHandler(
          (record, _) -> ledger.deadLetters.add((String) record.value()));
    }

    @KafkaListener(id = "${prefix}listener", topics = "${prefix}listener")
    @RepeatExecuteLimit(name = "listener", keys = "#message", durationTime = 600)
    void consumeGuarded(String message) {
      ledger.process(message);
    }

    @KafkaListener(id = "${prefix}service", topics = "${prefix}service")
    void callService(String message) {
      ledger.deliveries.add(message);
      orders.placeOrder(message);
    }

    @KafkaListener(id = "${prefix}plain", topics = "${prefix}plain")
    void consumePlain(String message) {
      ledger.process(message);
    }
  }

  @Override
  Class<?> getListenerConfiguration() {
    return Listeners.class;
  }

  /** Spring Cloud Stream on the class path changes these defaults to byte arrays. */
  @Override
  List<String> getBrokerProperties() {
    List<String> properties = new ArrayList<>(super.getBrokerProperties());
    properties.add(
        "spring.kafka.consumer.value-deserializer=" + StringDeserializer.class.getName());
    properties.add("spring.kafka.producer.value-serializer=" + StringSerializer.class.getName());
    return properties;
  }

  @BeforeAll
  void startVariants() throws Exception {
    createTopics(
        List.of(
            "handler",
            "share",
            "share-manual",
            "retryable",
            "manual",
            "batch",
            "indexed",
            "rejected",
            "transactional",
            "output",
            "late",
            "evicted"));
    for (String group : List.of("share", "share-manual")) {
      admin
          .incrementalAlterConfigs(
              Map.of(
                  new ConfigResource(ConfigResource.Type.GROUP, group),
                  List.of(
                      new AlterConfigOp(
                          new ConfigEntry("share.auto.offset.reset", "earliest"),
                          AlterConfigOp.OpType.SET))))
          .all()
          .get();
    }
    variants = startApplication(KafkaVariants.class);
  }

  @AfterAll
  void stopVariants() {
    variants.close();
  }

  private Lifecycle getContainer(String id) {
    return variants.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(id);
  }

  /** Sends {@code messages} before the container starts, so that it polls them as one batch. */
  private void consumeTogether(String topic, String... messages) throws Exception {
    for (String message : messages) {
      send(topic, message);
    }
    getContainer(topic).start();
  }

  @ParameterizedTest
  @ValueSource(strings = {"handler", "share", "share-manual", "retryable"})
  void variant_duplicateAndLockedKey_runsEachMessageOnce(String topic) throws Exception {
    Call<Object> lock = lockKey("variant", topic + "-locked");
    for (String suffix : List.of("-first", "-first", "-locked", "-last")) {
      send(topic, topic + suffix);
    }
    ledger.awaitEvents("variant", Event.IN_PROGRESS, 2);
    lock.failed();
    ledger.awaitEvents("variant", Event.SUCCEEDED, 3);
    // A share consumer fetches again only after it has acknowledged every record.
    send(topic, topic + "-next-poll");
    ledger.awaitEvents("variant", Event.SUCCEEDED, 4);

    assertThat(ledger.runs)
        .containsExactly(
            topic + "-first", topic + "-locked", topic + "-last", topic + "-next-poll");
    assertThat(ledger.getEventCount("variant", Event.ALREADY_DONE)).isEqualTo(1);
    assertThat(ledger.handledErrors).isEmpty();
    assertThat(ledger.deadLetters).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"handler", "share"})
  void variant_containerStoppedDuringWait_runsAfterRestart(String topic) throws Exception {
    Call<Object> lock = lockKey("variant", topic + "-stopped");
    send(topic, topic + "-stopped");
    ledger.awaitEvents("variant", Event.IN_PROGRESS, 1);
    getContainer(topic).stop();
    lock.failed();
    getContainer(topic).start();
    ledger.awaitEvents("variant", Event.SUCCEEDED, 1);

    assertThat(ledger.runs).containsExactly(topic + "-stopped");
    assertThat(ledger.handledErrors).isEmpty();
  }

  @Test
  void listener_duplicateFromApplicationCode_isRejected() {
    Listeners listeners = application.getBean(Listeners.class);
    listeners.consumeGuarded("called");

    assertThatThrownBy(() -> listeners.consumeGuarded("called"))
        .isInstanceOf(AlreadyDoneException.class)
        .hasNoCause();
  }

  @Test
  void retryableTopic_permanentRejection_skipsRetryTopics() throws Exception {
    send("retryable", " ");
    ledger.awaitDeadLetter(" ");

    assertThat(ledger.getEventCount("variant", Event.INVALID_KEY)).isEqualTo(1);
  }

  @Test
  void listener_waitExceedsMaxPollInterval_runsOnceAndCommits() throws Exception {
    Call<Object> lock = lockKey("variant", "evicted");
    consumeTogether("evicted", "evicted");
    ledger.awaitEvents("variant", Event.IN_PROGRESS, 4);
    lock.failed();
    awaitCommittedOffset("evicted", 1);

    assertThat(ledger.runs).containsExactly("evicted");
  }

  @Test
  void manualAcknowledgement_nackThenDuplicate_rerunsAndCommitsBoth() throws Exception {
    consumeTogether("manual", "manual-flaky", "manual-flaky");
    awaitCommittedOffset("manual", 2);

    assertThat(ledger.runs).containsExactly("manual-flaky", "manual-flaky");
  }

  @Test
  void forEach_lockedKeyNackAndNothingNew_commitsEveryRecord() throws Exception {
    Call<Object> lock = lockKey("variant", "batch-locked");
    consumeTogether("batch", "batch-1", "batch-1", "batch-locked", "batch-flaky");
    ledger.awaitEvents("variant", Event.IN_PROGRESS, 1);
    assertThat(ledger.runs).isEmpty();
    lock.failed();
    awaitCommittedOffset("batch", 4);
    send("batch", "batch-flaky");
    awaitCommittedOffset("batch", 5);

    assertThat(ledger.runs)
        .containsExactly("batch-1", "batch-locked", "batch-flaky", "batch-flaky");
  }

  @Test
  void forEach_failureIndexAfterRemovedElement_recoversFailedRecord() throws Exception {
    consumeTogether("indexed", "indexed-1", "indexed-1", "indexed-failing", "indexed-2");
    awaitCommittedOffset("indexed", 4);

    assertThat(ledger.deadLetters).containsExactly("indexed-failing");
    assertThat(ledger.runs).containsOnlyOnce("indexed-1", "indexed-2");
  }

  @Test
  void forEach_rejectedElements_recoversOnlyThose() throws Exception {
    consumeTogether("rejected", "rejected-1", " ", "rejected-flaky", "  ", "rejected-2");
    awaitCommittedOffset("rejected", 5);

    assertThat(ledger.deadLetters).containsExactly(" ", "  ");
    assertThat(ledger.runs)
        .containsExactly("rejected-1", "rejected-flaky", "rejected-flaky", "rejected-2");
  }

  @Test
  void shareGroup_transientRejectionEscapes_redeliversRecord() throws Exception {
    send("share", "share-contended");
    ledger.awaitEvents("variant", Event.SUCCEEDED, 1);

    assertThat(ledger.runs).containsExactly("share-contended", "share-contended");
  }

  @Test
  void transaction_abortedAfterGuardedSend_sendsOutputAgain() throws Exception {
    consumeTogether("transactional", "forwarded", "forwarded-flaky");
    waitUntil("the output is committed", () -> ledger.deliveries.contains("forwarded-flaky"));

    assertThat(ledger.deliveries).containsExactly("forwarded", "forwarded-flaky");
  }

  @Test
  void containerCreatedAfterStartUp_lockedKey_runsInOneDelivery() throws Exception {
    Call<Object> lock = lockKey("service", "late");
    var container =
        application.getBean(ConcurrentKafkaListenerContainerFactory.class).createContainer("late");
    container.getContainerProperties().setGroupId("late");
    container.setupMessageListener(
        (MessageListener<String, String>)
            record -> {
              ledger.deliveries.add(record.value());
              application.getBean(OrderService.class).placeOrder(record.value());
            });
    container.start();
    try {
      send("late", "late");
      ledger.awaitEvents("service", Event.IN_PROGRESS, 2);
      lock.failed();
      awaitCommittedOffset("late", 1);
    } finally {
      container.stop();
    }

    assertThat(ledger.deliveries).containsExactly("late");
    assertThat(ledger.runs).containsExactly("late");
  }
}
