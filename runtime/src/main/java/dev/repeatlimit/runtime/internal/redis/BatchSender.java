package dev.repeatlimit.runtime.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.repeatlimit.runtime.internal.redis.RedissonScriptClient.BatchResponse;
import dev.repeatlimit.runtime.internal.redis.ReplicaTracker.Plan;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Sends batches to one master, and resends writes that were redirected or not replicated. */
public final class BatchSender {
  /** After this long without an acknowledgement, the script no longer counts a replica. */
  private static final long MAX_REPLICA_LAG_NANOS = SECONDS.toNanos(2);

  /** One try. {@code firstWaitAt} is when these commands first waited in full for a replica. */
  private record Attempt(Plan plan, boolean withSource, @Nullable Long firstWaitAt) {
    Attempt withPlan(Plan next) {
      return new Attempt(
          next,
          false,
          firstWaitAt == null && next == Plan.AWAIT
              ? Long.valueOf(System.nanoTime())
              : firstWaitAt);
    }
  }

  private final RedissonScriptClient client;
  private final @Nullable EndpointProbe probe;
  private final ReplicaTracker replicas;

  /** {@code probe} is null on a Cluster, where one script never has several keys. */
  public BatchSender(
      RedissonScriptClient client, @Nullable EndpointProbe probe, Duration replicaWait) {
    this.client = client;
    this.probe = probe;
    this.replicas = new ReplicaTracker(probe == null, replicaWait);
  }

  /** Completes the reply of each command, and then the returned stage. */
  public CompletionStage<?> send(List<Command> commands) {
    commands.sort(Comparator.comparing(command -> command.kind));
    return send(commands, new Attempt(Plan.IGNORE, false, null).withPlan(replicas.choosePlan()));
  }

  private CompletionStage<Void> send(List<Command> commands, Attempt attempt) {
    List<List<Command>> invocations =
        probe != null && probe.isUnsharded()
            ? List.of(commands)
            : commands.stream().map(List::of).toList();
    boolean isLastTry =
        attempt.firstWaitAt() != null
            && System.nanoTime() - attempt.firstWaitAt() >= MAX_REPLICA_LAG_NANOS;
    return sendRoundTrip(invocations, attempt)
        .thenCompose(response ->
            resend(complete(invocations, attempt.plan(), response, isLastTry), attempt, response))
        .exceptionallyCompose(failure -> recover(commands, failure, attempt));
  }

  private CompletionStage<BatchResponse> sendRoundTrip(
      List<List<Command>> invocations, Attempt attempt) {
    BatchScript.Counting counting = replicas.getCounting(attempt.plan());
    Duration wait = replicas.getWait(attempt.plan());
    boolean probes = replicas.needsProbe(attempt.plan());
    try {
      return invocations.size() == 1 && wait.isZero() && !probes
          ? client.sendOne(invocations.getFirst(), counting, attempt.withSource())
          : client.sendPipeline(invocations, counting, wait, probes, attempt.withSource());
    } catch (RuntimeException failure) {
      return failedFuture(failure);
    }
  }

  /** Completes the commands, except the writes that must be sent again, which it returns. */
  private List<Command> complete(
      List<List<Command>> invocations, Plan plan, BatchResponse response, boolean isLastTry) {
    replicas.update(response);
    boolean confirmed = replicas.isConfirmed(plan, response);
    List<Command> unconfirmed = new ArrayList<>();
    for (int i = 0; i < invocations.size(); i++) {
      ByteBuffer replies = ByteBuffer.wrap((byte[]) response.replies().get(i));
      int replicaCount = BatchScript.Count.readFrom(replies).replicas();
      boolean resends = !confirmed && !isLastTry && ReplicaTracker.needsReplica(plan, replicaCount);
      RedisStoreException replicationError =
          resends ? null : replicas.getReplicationError(replicaCount, confirmed);
      for (Command command : invocations.get(i)) {
        if (resends && command.isNextReplyAWrite(replies)) {
          replies.get();
          unconfirmed.add(command);
        } else {
          command.complete(replies, replicationError);
        }
      }
    }
    return unconfirmed;
  }

  /** A write that is sent again finds its own record, and succeeds again. */
  private CompletionStage<Void> resend(
      List<Command> unconfirmed, Attempt attempt, BatchResponse response) {
    Plan plan = attempt.plan();
    unconfirmed.removeIf(command -> command.getReply().isDone());
    if (unconfirmed.isEmpty()) {
      return completedFuture(null);
    } else if (plan == Plan.IGNORE || replicas.getOwnCount(response).replicas() == 0) {
      return sendSeparately(
          unconfirmed,
          attempt.withPlan(plan == Plan.AWAIT ? Plan.COUNT : Plan.AWAIT)); // They were redirected.
    }
    // A count follows each wait, so that a replica that has stopped is not waited for again.
    return send(unconfirmed, attempt.withPlan(plan == Plan.COUNT ? Plan.AWAIT : Plan.COUNT));
  }

  private CompletionStage<Void> sendSeparately(List<Command> commands, Attempt attempt) {
    return CompletableFuture.allOf(
        commands.stream()
            .map(command -> send(List.of(command), attempt).toCompletableFuture())
            .toArray(CompletableFuture<?>[]::new));
  }

  private CompletionStage<Void> recover(
      List<Command> commands, Throwable failure, Attempt attempt) {
    List<Command> pending =
        commands.stream().filter(command -> !command.getReply().isDone()).toList();
    boolean isCrossSlot = RedisStoreException.hasCode(failure, "CROSSSLOT");
    if (isCrossSlot && probe != null) {
      probe.markSharded();
    }
    if (!pending.isEmpty()
        && !attempt.withSource()
        && RedisStoreException.hasCode(failure, "NOSCRIPT")) {
      return send(pending, new Attempt(attempt.plan(), true, attempt.firstWaitAt()));
    } else if ((probe == null || isCrossSlot) && commands.size() > 1) {
      // While slots move, the keys of one pipeline may belong to several masters.
      return sendSeparately(pending, attempt.withPlan(Plan.COUNT));
    }
    RedisStoreException redacted = RedisStoreException.fromFailure(failure);
    pending.forEach(command -> command.getReply().completeExceptionally(redacted));
    return completedFuture(null);
  }
}
