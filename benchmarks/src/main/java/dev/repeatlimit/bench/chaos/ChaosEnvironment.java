package dev.repeatlimit.bench.chaos;

import static dev.repeatlimit.testing.Polling.sleepMillis;

import dev.repeatlimit.bench.guards.GuardImplementation;
import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.FaultProxy;
import dev.repeatlimit.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** One persistent Redis, and three workers that each connect through a fault proxy. */
final class ChaosEnvironment implements AutoCloseable {
  private static final int WORKER_COUNT = 3;
  private static final List<Fault.Kind> KINDS = List.of(Fault.Kind.values());

  private record WorkerProcess(int process, ChildProcess jvm, FaultProxy proxy) {}

  private final GuardImplementation implementation;
  private final Random random;
  private final Path directory = Executables.createTempDirectory();
  // Each write is in the kernel before its reply, so a kill of the process loses nothing.
  private final RedisServer redis = RedisServer.start("--appendonly", "yes", "--appendfsync", "no");
  private final List<WorkerProcess> workers = new ArrayList<>();
  private final List<History> histories = new ArrayList<>();

  ChaosEnvironment(GuardImplementation implementation, long seed) {
    this.implementation = implementation;
    this.random = new Random(seed);
    for (int i = 0; i < WORKER_COUNT; i++) {
      workers.add(startWorker(new FaultProxy(redis.getPort())));
    }
  }

  private WorkerProcess startWorker(FaultProxy proxy) {
    int process = histories.size();
    Path file = directory.resolve("history-" + process);
    histories.add(new History(file));
    ChildProcess jvm =
        ChildProcess.startJvm(
            ChaosWorker.class, implementation, proxy.getRedisUrl(), file, random.nextLong());
    jvm.awaitOutput("ready");
    return new WorkerProcess(process, jvm, proxy);
  }

  List<History> getHistories() {
    return histories;
  }

  /** Injects one fault, ends it, and waits 200 to 800 ms for recovery. */
  Fault injectRandomFault() {
    Fault.Kind kind = KINDS.get(random.nextInt(KINDS.size()));
    int index = random.nextInt(WORKER_COUNT);
    WorkerProcess worker = workers.get(index);
    // One in six lasts longer than the lease.
    long durationMillis =
        random.nextInt(6) == 0 ? ChaosMain.LEASE.toMillis() + 500 : 50 + random.nextInt(1200);
    long from = System.nanoTime();
    injectFault(kind, worker, durationMillis);
    Fault fault = new Fault(kind, worker.process(), from, System.nanoTime());
    if (kind == Fault.Kind.KILL_WORKER) {
      workers.set(index, startWorker(worker.proxy()));
    }
    sleepMillis(200 + random.nextInt(600));
    return fault;
  }

  private void injectFault(Fault.Kind kind, WorkerProcess worker, long durationMillis) {
    FaultProxy proxy = worker.proxy();
    switch (kind) {
      case KILL_WORKER -> worker.jvm().kill();
      case FREEZE_WORKER -> applyFor(durationMillis, worker.jvm()::suspend, worker.jvm()::resume);
      case INTERRUPT_WORKER -> worker.jvm().sendLine("interrupt");
      case PARTITION_WORKER ->
          applyFor(durationMillis, () -> proxy.partition(true), () -> proxy.partition(false));
      case DROP_REPLIES -> applyFor(200, () -> proxy.dropReplies(5), () -> proxy.dropReplies(0));
      case DELAY_REPLIES ->
          applyFor(500, () -> proxy.delayReplies(durationMillis / 10), () -> proxy.delayReplies(0));
      case DELAY_REQUEST -> {
        CompletableFuture<Void> release = proxy.delayNextRequest();
        sleepMillis(durationMillis);
        release.complete(null);
      }
      case BREAK_CONNECTIONS -> proxy.breakConnections();
      case FREEZE_REDIS ->
          applyFor(durationMillis, redis.process()::suspend, redis.process()::resume);
      case RESTART_REDIS -> redis.restart();
      case FLUSH_SCRIPTS -> redis.command("SCRIPT", "FLUSH");
      case EXHAUST_REDIS_MEMORY ->
          applyFor(
              durationMillis,
              () -> redis.command("CONFIG", "SET", "maxmemory", "1"),
              () -> redis.command("CONFIG", "SET", "maxmemory", "0"));
    }
  }

  private static void applyFor(long durationMillis, Runnable begin, Runnable end) {
    begin.run();
    sleepMillis(durationMillis);
    end.run();
  }

  /** Stops the calls, waits for one lease, and counts the locks that are still there. */
  int stopAndCountLocks() {
    workers.forEach(worker -> worker.jvm().sendLine("stop"));
    workers.forEach(worker -> worker.jvm().awaitOutput("stopped"));
    sleepMillis(ChaosMain.LEASE.plus(ChaosMain.STORE_TIMEOUT).toMillis());
    // Completion records last an hour, so a key with a TTL below 60 s is a lock record.
    return Integer.parseInt(
        redis.command(
            "EVAL",
            "local locks = 0 for _, key in ipairs(redis.call('KEYS', '*')) do if redis.call('TTL', key) < 60 then locks = locks + 1 end end return locks",
            "0"));
  }

  @Override
  public void close() throws IOException {
    for (WorkerProcess worker : workers) {
      worker.jvm().kill();
      worker.proxy().close();
    }
    redis.close();
  }
}
