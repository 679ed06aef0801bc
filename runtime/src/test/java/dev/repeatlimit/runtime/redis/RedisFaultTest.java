package dev.repeatlimit.runtime.redis;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Call;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.StoreUnavailableException;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.ConcurrentTasks;
import dev.repeatlimit.testing.Polling;
import dev.repeatlimit.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

class RedisFaultTest extends RedisTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void outage_beforeCall_runsNothingAndRecovers(boolean frozen) {
    stopRedis(frozen);
    Throwable rejection =
        catchThrowable(() ->
            operation.run(
                Key.of("personal"),
                () -> {
                  throw new AssertionError("ran");
                }));
    assertThat(rejection).isInstanceOf(StoreUnavailableException.class);
    assertThat(Stream.iterate(rejection, Objects::nonNull, Throwable::getCause))
        .noneMatch(e -> e.toString().contains("personal"));
    restoreRedis(frozen);
    waitUntil(
        "the refused call can be retried",
        () -> tryCall(operation, Key.of("personal")).equals("ran"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void outage_duringCall_returnsResultAndWritesRecordLater(boolean frozen) {
    Object result =
        operation.call(
            KEY,
            () -> {
              stopRedis(frozen);
              return "ran";
            });
    assertThat(result).isEqualTo("ran");
    fixture.awaitEvent(Event.FINISH_DELAYED);
    restoreRedis(frozen);
    awaitStatus(Status.DONE);
    if (!frozen) {
      fixture.awaitEvent(Event.LEASE_LOST);
    }
  }

  private void stopRedis(boolean frozen) {
    if (frozen) {
      redis.process().suspend();
    } else {
      redis.process().kill();
    }
  }

  private void restoreRedis(boolean frozen) {
    if (frozen) {
      redis.process().resume();
    } else {
      redis.restart();
    }
  }

  @Test
  void script_flushed_isReloaded() {
    redis.command("SCRIPT", "FLUSH");
    operation.run(KEY, () -> redis.command("SCRIPT", "FLUSH"));
    assertThat(remote.status("op", "k")).isEqualTo(Status.DONE);
    assertThat(fixture.events).containsExactly(Event.SUCCEEDED);
  }

  @Test
  void maxmemory_reached_rejectsClaimsAndAllowsFinishes() {
    operation.run(KEY, () -> redis.command("CONFIG", "SET", "maxmemory", "1"));
    assertThat(tryCall(createBuilder(remote).build(), KEY)).isEqualTo(AlreadyDoneException.class);
    assertThatThrownBy(() -> operation.begin(Key.of("new")))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("OOM");
  }

  @Test
  void lockRecord_evicted_isReported() {
    operation.run(
        KEY,
        () -> {
          redis.command("CONFIG", "SET", "maxmemory-policy", "volatile-ttl", "maxmemory", "1");
          waitUntil("it is evicted", () -> redis.command("DBSIZE").equals("0"));
          redis.command("CONFIG", "SET", "maxmemory", "0");
        });
    fixture.awaitEvent(Event.LEASE_LOST);
    assertThat(remote.status("op", "k")).isEqualTo(Status.DONE);
  }

  @Test
  void claimAndFinish_replyLost_succeedOnResend() {
    Operation<Object> longTimeoutOperation =
        createBuilder(
                fixture.createInstance(
                    createStore(proxy.getRedisUrl()), b -> b.storeTimeout(Duration.ofSeconds(20))))
            .build();
    tryCall(longTimeoutOperation, Key.of("warm"));
    proxy.dropReplies(1);
    longTimeoutOperation.run(KEY, () -> proxy.dropReplies(1));
    assertThat(remote.status("op", "k")).isEqualTo(Status.DONE);
    assertThat(fixture.events).containsOnly(Event.SUCCEEDED);
  }

  @Test
  void claim_replyTimesOut_isReleased() {
    proxy.delayReplies(1500);
    assertThat(tryCall(createBuilder(local).onFailure(OnFailure.BLOCK).build(), KEY))
        .isEqualTo(StoreUnavailableException.class);
    proxy.delayReplies(0);
    awaitStatus(Status.ABSENT);
  }

  @Test
  void claim_delayedPastRelease_isReleasedAndDelaysNoOtherCall() {
    List<CompletableFuture<Void>> held = new ArrayList<>();
    for (Key key : List.of(KEY, Key.of("second"))) {
      held.add(proxy.delayNextRequest());
      assertThat(tryCall(createBuilder(local).onFailure(OnFailure.BLOCK).build(), key))
          .isEqualTo(StoreUnavailableException.class);
      Polling.sleepMillis(100);
    }
    waitUntil("other calls pass", () -> tryCall(operation, Key.of("other")).equals("ran"));
    held.forEach(request -> request.complete(null));
    Polling.sleepMillis(50);
    awaitStatus(Status.ABSENT);
  }

  @Test
  void renewal_afterPartition_resumes() {
    Call<Object> call =
        createBuilder(
                fixture.createInstance(
                    createStore(proxy.getRedisUrl()), b -> b.lease(Duration.ofSeconds(3))))
            .build()
            .begin(KEY);
    proxy.partition(true);
    Polling.sleepMillis(1300);
    proxy.breakConnections();
    proxy.partition(false);
    Polling.sleepMillis(2500);
    assertThat(remote.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    call.returned(null);
    assertThat(fixture.events).containsExactly(Event.SUCCEEDED);
  }

  @Test
  void interrupt_anyStep_changesNoOutcome() {
    Thread caller = Thread.currentThread();
    caller.interrupt();
    assertThat(tryCall(operation, Key.of("before"))).isEqualTo("ran");
    assertThat(Thread.interrupted()).isTrue();
    operation.run(Key.of("inside"), caller::interrupt);
    assertThat(Thread.interrupted()).isTrue();

    Runnable interruptTheNextRequest =
        () -> {
          CompletableFuture<Void> request = proxy.delayNextRequest();
          ConcurrentTasks.runInBackground(() -> {
            waitUntil("the caller waits", () -> caller.getState() == Thread.State.WAITING);
            caller.interrupt();
            return request.complete(null);
          });
        };
    interruptTheNextRequest.run();
    assertThat(tryCall(operation, Key.of("claiming"))).isEqualTo("ran");
    assertThat(Thread.interrupted()).isTrue();
    operation.run(Key.of("finishing"), interruptTheNextRequest);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(
            Stream.of("before", "inside", "claiming", "finishing")
                .map(key -> remote.status("op", key)))
        .containsOnly(Status.DONE);
  }

  @ParameterizedTest
  @CsvSource({"RELEASE,ABSENT", "BLOCK,OUTCOME_UNKNOWN"})
  void holder_killed_keepsKeyForOneLease(OnFailure onFailure, Status after) {
    try (ChildProcess holder = ChildProcess.startJvm(Holder.class, redis.getUrl(), onFailure)) {
      holder.awaitOutput("running");
      assertThat(tryCall(operation, KEY)).isEqualTo(InProgressException.class);
      holder.kill();
      Polling.sleepMillis(Holder.LEASE.toMillis() + 5);
      assertThat(remote.status("op", "k")).isEqualTo(after);
    }
  }

  @Test
  void holder_pausedPastLease_reportsLossAndKeepsNewRecord() {
    try (ChildProcess holder =
        ChildProcess.startJvm(Holder.class, redis.getUrl(), OnFailure.RELEASE)) {
      holder.awaitOutput("running");
      holder.suspend();
      awaitStatus(Status.ABSENT);
      Call<Object> next = operation.begin(KEY);
      String record = redis.command("GET", "repeatlimit:op:k");
      holder.resume();
      holder.sendLine("return");
      assertThat(holder.awaitExit()).contains("heard LEASE_LOST");
      assertThat(redis.command("GET", "repeatlimit:op:k")).isEqualTo(record);
      next.failed();
    }
  }

  /**
   * Holds the key until it reads a line. It never closes its Idempotency, yet its JVM listEndings.
   */
  public static final class Holder {
    static final Duration LEASE = Duration.ofSeconds(1);

    public static void main(String[] arguments) throws Exception {
      RedissonClient client = Redisson.create(RedisServer.createConfig(arguments[0]));
      CountDownLatch lost = new CountDownLatch(1);
      Idempotency instance =
          Idempotency.builder(RedissonStore.create(client))
              .lease(LEASE)
              .listener((name, event) -> {
                System.out.println("heard " + event);
                if (event.isIncident()) {
                  lost.countDown();
                }
              })
              .build();
      createBuilder(instance)
          .onFailure(OnFailure.valueOf(arguments[1]))
          .build()
          .call(
              KEY,
              () -> {
                System.out.println("running");
                return System.in.read();
              });
      lost.await();
      var _ = createBuilder(instance).build().begin(Key.of("left running"));
      client.shutdown(0, 1, SECONDS);
    }

    private Holder() {}
  }
}
