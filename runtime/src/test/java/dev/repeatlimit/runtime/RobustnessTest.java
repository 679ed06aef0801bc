package dev.repeatlimit.runtime;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static dev.repeatlimit.testing.ConcurrentTasks.runInBackground;
import static dev.repeatlimit.testing.Polling.sleepMillis;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.internal.concurrent.PeriodicSweep;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.Executables;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Leases survive errors in the JVM and in application hooks, and {@code close()} loses no record.
 */
class RobustnessTest {
  @AutoClose private final Fixture fixture = new Fixture();
  private final FaultInjectingStore store = new FaultInjectingStore();

  /** Replies later, so that each asynchronous call has to continue on another thread. */
  private void delayReplies() {
    store.after = _ -> CompletableFuture.runAsync(() -> sleepMillis(20));
  }

  @Test
  void sweep_throwsError_runsAgainAndStopsWhenIdle() {
    AtomicInteger runCount = new AtomicInteger();
    PeriodicSweep sweep =
        new PeriodicSweep(
            1_000_000,
            () -> {
              if (runCount.incrementAndGet() < 3) {
                throw new OutOfMemoryError();
              }
            },
            () -> runCount.get() < 5);
    sweep.ensureRunning();
    waitUntil("five runs", () -> runCount.get() == 5);
    sleepMillis(50);
    assertThat(runCount).hasValue(5);
    sweep.ensureRunning();
    waitUntil("a sixth run", () -> runCount.get() == 6);
  }

  @Test
  void renewal_afterHeapExhaustion_continues() {
    assertThat(
            ChildProcess.startJvm(
                    Executables.findJdkTool("java"), List.of("-Xmx48m"), HeapExhaustion.class)
                .awaitExit())
        .contains("status IN_PROGRESS");
  }

  public static final class HeapExhaustion {
    private static Object[] retained;

    public static void main(String[] arguments) {
      Store store = InMemoryStore.create();
      Operation<Object> operation =
          createBuilder(Idempotency.builder(store).lease(Duration.ofMillis(1500)).build()).build();
      operation.run(Key.of("warm-up"), () -> sleepMillis(600));
      operation.run(Key.of("first"), HeapExhaustion::exhaustHeap);
      operation.run(
          KEY,
          () -> {
            sleepMillis(2500);
            System.out.println("status " + Idempotency.create(store).status("op", KEY));
          });
    }

    private static void exhaustHeap() {
      for (int length = 1 << 16; length > 0; length /= 4) {
        try {
          while (true) {
            Object[] chunk = new Object[length];
            chunk[0] = retained;
            retained = chunk;
          }
        } catch (OutOfMemoryError _) {
          // Continue with smaller chunks.
        }
      }
      sleepMillis(800);
      retained = null;
    }

    private HeapExhaustion() {}
  }

  @Test
  void callerRunsExecutor_afterTimeoutOrReply_runsNothingOnSchedulerOrStoreThread() {
    List<Thread> threads = new CopyOnWriteArrayList<>();
    Idempotency instance =
        fixture.createInstance(
            store,
            builder ->
                builder
                    .executor(Runnable::run)
                    .storeTimeout(Duration.ofMillis(300))
                    .listener((_, _) -> threads.add(Thread.currentThread())));
    store.after = FaultInjectingStore.on("claim", new CompletableFuture<>());
    assertThatThrownBy(
            createBuilder(instance)
                    .build()
                    .callAsync(Key.of("times out"), () -> completedFuture("ran"))
                ::join)
        .hasCauseInstanceOf(StoreUnavailableException.class);
    delayReplies();
    createBuilder(instance)
        .build()
        .callAsync(KEY, () -> completedFuture(threads.add(Thread.currentThread())))
        .join();
    assertThat(threads).hasSize(3).allMatch(Thread::isVirtual);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "transaction",
        "principal",
        "propagateContext",
        "execute",
        "decorate",
        "executor",
        "onCompletion"
      })
  void hook_throws_failsCallAndLeavesNoLock(String hook) {
    Consumer<String> failIn =
        name -> {
          if (name.equals(hook)) {
            throw new ArithmeticException(name);
          }
        };
    CallerContext context =
        new CallerContext() {
          @Override
          public Transaction transaction() {
            failIn.accept("transaction");
            return hook.equals("onCompletion") ? _ -> failIn.accept("onCompletion") : null;
          }

          @Override
          public String principal() {
            failIn.accept("principal");
            return null;
          }

          @Override
          public Executor propagateContext(Executor executor) {
            failIn.accept("propagateContext");
            return task -> {
              failIn.accept("execute");
              executor.execute(() -> {
                failIn.accept("decorate");
                task.run();
              });
            };
          }
        };
    delayReplies();
    Idempotency instance =
        fixture.createInstance(
            store,
            builder ->
                builder
                    .callerContext(context)
                    .executor(task -> {
                      failIn.accept("executor");
                      Thread.ofPlatform().start(task);
                    }));
    Operation<String> operation =
        createBuilder(instance).onFailure(OnFailure.BLOCK).replay(String.class).build();
    assertThatThrownBy(operation.callAsync(KEY, () -> completedFuture("ran"))::join)
        .hasRootCauseMessage(hook);
    waitUntil("the key is released", () -> instance.status("op", KEY) == Status.ABSENT);
  }

  @Test
  void close_callRunning_rejectsNewCallsAllowsNestedOnesAndWaitsForRecord() {
    Idempotency instance =
        fixture.createInstance(store, builder -> builder.shutdownTimeout(Fixture.MINUTE));
    Operation<Object> operation = createBuilder(instance).build();
    Call<Object> running = operation.begin(KEY);
    CompletableFuture<Void> closed =
        CompletableFuture.runAsync(instance::close, task -> Thread.ofPlatform().start(task));
    waitUntil(
        "new calls are rejected",
        () ->
            runInBackground(() -> tryCall(operation, Key.of(UUID.randomUUID())))
                .join()
                .equals(StoreUnavailableException.class));
    assertThat(tryCall(operation, Key.of("nested"))).isEqualTo("ran");
    assertThat(closed).isNotDone();
    running.returned(null);
    closed.join();
    assertThat(fixture.createInstance(store.real).status("op", KEY)).isEqualTo(Status.DONE);
  }

  @Test
  void close_callOutlastsShutdownTimeout_returnsAndLogsIt() {
    Idempotency instance =
        fixture.createInstance(store, builder -> builder.shutdownTimeout(Duration.ofMillis(50)));
    Call<Object> running = createBuilder(instance).build().begin(KEY);
    assertThat(Fixture.captureLog(_ -> instance.close()))
        .contains("1 guarded calls are still running");
    running.returned(null);
    assertThat(instance.status("op", KEY)).isEqualTo(Status.DONE);
  }
}
