package dev.repeatlimit.runtime;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.testing.ConcurrentTasks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What every store does. */
public abstract class StoreContract {
  private static final long MINUTE = 60_000;
  private static final byte[] OWN_LOCK = "mine".getBytes(UTF_8);
  private static final byte[] OTHER_LOCK = "theirs".getBytes(UTF_8);
  private static final byte[] COMPLETION = {0, -1, '|', '\n', 7};

  private final String key = "contract:" + UUID.randomUUID();

  protected abstract Store store();

  @Test
  void claim_second_returnsFirstRecord() {
    assertThat(store().claim(key, OWN_LOCK, MINUTE).join()).isNull();
    Store.Entry found = store().claim(key, OTHER_LOCK, 10 * MINUTE).join();
    assertThat(found.record()).isEqualTo(OWN_LOCK);
    assertThat(found.ttlMillis()).isBetween(MINUTE / 2, MINUTE);
  }

  @Test
  void claim_resent_succeedsWithNewTtl() {
    store().claim(key, OWN_LOCK, MINUTE).join();
    assertThat(store().claim(key, OWN_LOCK, 10 * MINUTE).join()).isNull();
    assertThat(store().read(key).join().ttlMillis()).isGreaterThan(MINUTE);
  }

  @Test
  void replaceAndRemove_otherOwner_fail() {
    store().claim(key, OWN_LOCK, MINUTE).join();
    assertThat(store().replace(key, OTHER_LOCK, COMPLETION, MINUTE).join()).isFalse();
    assertThat(store().remove(key, OTHER_LOCK).join()).isFalse();
    assertThat(store().read(key).join().record()).isEqualTo(OWN_LOCK);
    assertThat(store().remove(key, OWN_LOCK).join()).isTrue();
    assertThat(store().read(key).join()).isNull();
  }

  @Test
  void replace_resent_succeeds() {
    store().claim(key, OWN_LOCK, MINUTE).join();
    assertThat(store().replace(key, OWN_LOCK, COMPLETION, 10 * MINUTE).join()).isTrue();
    assertThat(store().replace(key, OWN_LOCK, COMPLETION, 10 * MINUTE).join()).isTrue();
    assertThat(store().remove(key, OWN_LOCK).join()).isFalse();
    assertThat(store().replace(key, OWN_LOCK, OWN_LOCK, MINUTE).join()).isFalse();
    assertThat(store().read(key).join().record()).isEqualTo(COMPLETION);
    assertThat(store().read(key).join().ttlMillis()).isGreaterThan(MINUTE);
  }

  @Test
  void replace_absentKey_writesNothing() {
    assertThat(store().replace(key, OWN_LOCK, OWN_LOCK, MINUTE).join()).isFalse();
    assertThat(store().read(key).join()).isNull();
  }

  @Test
  void record_expired_isAbsent() {
    store().claim(key, OWN_LOCK, 1).join();
    waitUntil("it expires", () -> store().read(key).join() == null);
    assertThat(store().replace(key, OWN_LOCK, COMPLETION, MINUTE).join()).isFalse();
    assertThat(store().remove(key, OWN_LOCK).join()).isFalse();
    assertThat(store().claim(key, OTHER_LOCK, MINUTE).join()).isNull();
  }

  @Test
  void keys_similarUnderCollation_areDistinct() {
    for (String end :
        List.of("a", "A", "a ", "á", "a\u0301", "😀", "😁", "订单", "'; --", "订".repeat(150))) {
      assertThat(store().claim(key + end, end.getBytes(UTF_8), MINUTE).join()).as(end).isNull();
    }
  }

  @Test
  void record_largeWithLongTtl_isStoredExactly() {
    byte[] large = new byte[(1 << 20) + 100];
    new Random(1).nextBytes(large);
    long century = Duration.ofDays(36_500).toMillis();
    store().claim(key, OWN_LOCK, MINUTE).join();
    store().replace(key, OWN_LOCK, large, century).join();
    Store.Entry found = store().claim(key, OTHER_LOCK, MINUTE).join();
    assertThat(found.record()).isEqualTo(large);
    assertThat(found.ttlMillis()).isBetween(century - MINUTE, century);
  }

  @Test
  void claims_concurrent_oneSucceedsPerKey() {
    List<CompletableFuture<Store.Entry>> claims =
        IntStream.range(0, 400)
            .mapToObj(i -> store().claim(key + i / 8, ("owner" + i).getBytes(UTF_8), MINUTE))
            .toList();
    assertThat(IntStream.range(0, 400).filter(i -> claims.get(i).join() == null).map(i -> i / 8))
        .containsExactlyElementsOf(IntStream.range(0, 50).boxed().toList());
  }

  @Test
  void requests_concurrent_keepOwnRecordAndTtl() {
    Random random = new Random(1);
    long[] ttls = random.longs(300, 1, 4).map(hours -> hours * 60 * MINUTE).toArray();
    IntStream.range(0, ttls.length)
        .mapToObj(i ->
            store()
                .claim(key + i, OWN_LOCK, ttls[i])
                .thenCompose(won ->
                    switch (i % 3) {
                      case 0 -> store().replace(key + i, OWN_LOCK, COMPLETION, 2 * ttls[i]);
                      case 1 -> store().replace(key + i, OTHER_LOCK, COMPLETION, MINUTE);
                      default -> store().remove(key + i, OTHER_LOCK);
                    }))
        .toList()
        .forEach(CompletableFuture::join);

    for (int i = 0; i < ttls.length; i++) {
      Store.Entry found = store().read(key + i).join();
      long ttl = i % 3 == 0 ? 2 * ttls[i] : ttls[i];
      assertThat(found.record()).isEqualTo(i % 3 == 0 ? COMPLETION : OWN_LOCK);
      assertThat(found.ttlMillis()).isBetween(ttl - MINUTE, ttl);
    }
  }

  @Test
  void twoInstances_sameKeys_runEachOnce() {
    Map<Integer, Integer> runs = new ConcurrentHashMap<>();
    try (Idempotency a = Idempotency.create(store());
        Idempotency b = Idempotency.create(store())) {
      List<Object> listEndings =
          ConcurrentTasks.runConcurrently(
              8,
              thread ->
                  () -> {
                    Operation<Object> operation =
                        (thread % 2 == 0 ? a : b)
                            .operation(key)
                            .duration(Duration.ofMinutes(1))
                            .waitFor(Duration.ofSeconds(30))
                            .skipDuplicates()
                            .build();
                    IntStream.range(0, 30)
                        .forEach(
                            i -> operation.run(Key.of(i), () -> runs.merge(i, 1, Integer::sum)));
                    return "done";
                  });
      assertThat(listEndings).containsOnly("done");
    }
    assertThat(runs.values()).hasSize(30).containsOnly(1);
  }

  @Test
  void beginBatch_mixedElements_runsOnlyNewOnesAndSharesKeysWithSingleCalls() {
    try (Idempotency first = Idempotency.create(store());
        Idempotency second = Idempotency.create(store())) {
      Operation<Object> single = first.operation(key).duration(Duration.ofMinutes(1)).build();
      Operation<Object> batch = second.operation(key).duration(Duration.ofMinutes(1)).build();
      List<Integer> elements = IntStream.range(0, 600).map(i -> 599 - i).boxed().toList();
      single.run(Key.of(7), () -> {});
      Call<Object> running = single.begin(Key.of(300));
      assertThatThrownBy(() -> batch.beginBatch(elements, Key::of))
          .isInstanceOf(InProgressException.class);
      assertThat(List.of(first.status(key, 0), first.status(key, 599))).containsOnly(Status.ABSENT);
      running.failed();
      BatchCall<Integer> call = batch.beginBatch(elements, Key::of);
      assertThat(call.getElements())
          .isEqualTo(elements.stream().filter(element -> element != 7).toList());
      call.returned();
      assertThat(single.beginBatch(elements, Key::of).isEmpty()).isTrue();
      assertThatThrownBy(() -> single.begin(Key.of(0))).isInstanceOf(AlreadyDoneException.class);
    }
  }

  @Test
  void beginBatch_overlappingBatchesInOppositeOrder_runEachElementOnce() {
    Map<Integer, Integer> runCounts = new ConcurrentHashMap<>();
    List<Object> outcomes =
        ConcurrentTasks.runConcurrently(
            4,
            thread ->
                () -> {
                  try (Idempotency instance = Idempotency.create(store())) {
                    Operation<Object> operation =
                        instance
                            .operation(key)
                            .duration(Duration.ofMinutes(1))
                            .waitFor(Duration.ofSeconds(50))
                            .build();
                    for (int start = 0; start < 100; start += 20) {
                      List<Integer> elements = IntStream.range(start, start + 30).boxed().toList();
                      operation.runEach(
                          thread % 2 == 0 ? elements : elements.reversed(),
                          Key::of,
                          element -> runCounts.merge(element, 1, Integer::sum));
                    }
                    return "done";
                  }
                });
    assertThat(outcomes).containsOnly("done");
    assertThat(runCounts.values()).hasSize(110).containsOnly(1);
  }
}
