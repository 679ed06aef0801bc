package dev.repeatlimit.runtime.internal.redis;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.redisson.RedissonKeys;
import org.redisson.RedissonObject;
import org.redisson.api.BatchOptions;
import org.redisson.api.BatchResult;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.ObjectParams;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.command.CommandAsyncExecutor;
import org.redisson.command.CommandBatchService;
import org.redisson.connection.ConnectionManager;

/**
 * Runs the script through Redisson's command executor, alone or several times in a pipeline. {@code
 * RScript} is not used, because it would apply the client's name mapper again, on the sending
 * thread.
 */
public final class RedissonScriptClient {
  /**
   * In lower case, or a pipeline would replace it by SCRIPT LOAD, which proxies reject, and
   * EVALSHA.
   */
  private static final RedisCommand<Object> EVAL = new RedisCommand<>("eval");

  private static final RedisCommand<Object> EVALSHA = new RedisCommand<>("EVALSHA");

  /**
   * The response to one round trip.
   *
   * @param replies one for each invocation of the script
   * @param probedCount the replicas of the master that received the request, if it was asked
   * @param syncedCount the reply to the first WAIT
   */
  record BatchResponse(
      List<?> replies, BatchScript.Count probedCount, int syncedCount, long elapsedNanos) {}

  private final RedissonClient client;
  private final CommandAsyncExecutor executor;

  /** Creates a transport that shares the connections of {@code client}. */
  public RedissonScriptClient(RedissonClient client) {
    this.client = client;
    // Callers have their own timeouts and retries, which Redisson's would outlast.
    this.executor =
        ((RedissonKeys) client.getKeys())
            .getCommandExecutor()
            .copy((ObjectParams) OptionalOptions.defaults().retryAttempts(0));
  }

  /** Applies the client's name mapper to {@code key}, on this thread. */
  public String mapName(String key) {
    return ((RedissonObject) client.getBucket(key, ByteArrayCodec.INSTANCE)).getRawName();
  }

  /**
   * Returns an object that identifies the Cluster master of {@code key} while it is in the cluster.
   */
  public Object getMaster(String key) {
    ConnectionManager connections = executor.getConnectionManager();
    return Objects.<Object>requireNonNullElse(
        connections.getEntry(connections.calcSlot(key)), connections);
  }

  CompletionStage<BatchResponse> sendOne(
      List<Command> commands, BatchScript.Counting counting, boolean withSource) {
    return invoke(executor, commands.getFirst().key, commands, counting, withSource)
        .thenApply(reply -> new BatchResponse(List.of(reply), BatchScript.Count.NONE, 0, 0));
  }

  /**
   * Sends one script invocation for each list of commands, followed by WAIT unless {@code wait} is
   * zero.
   */
  CompletionStage<BatchResponse> sendPipeline(
      List<List<Command>> invocations,
      BatchScript.Counting counting,
      Duration wait,
      boolean probes,
      boolean withSource) {
    BatchOptions options = BatchOptions.defaults().retryAttempts(0);
    CommandBatchService pipeline =
        executor.createCommandBatchService(wait.isZero() ? options : options.sync(1, wait));
    String firstKey = invocations.getFirst().getFirst().key;
    invocations.forEach(
        commands -> invoke(pipeline, commands.getFirst().key, commands, counting, withSource));
    if (probes) { // Without keys it is never redirected, so it counts this master's own replicas.
      invoke(pipeline, firstKey, List.of(), counting, true);
    }
    long sentAt = System.nanoTime();
    return pipeline
        .executeAsync()
        .thenApply(result -> {
          List<?> replies = result.getResponses();
          int count = invocations.size();
          return new BatchResponse(
              replies.subList(0, count),
              probes ? BatchScript.Count.parse(replies.get(count)) : BatchScript.Count.NONE,
              result.getSyncedSlaves(),
              System.nanoTime() - sentAt);
        });
  }

  private static CompletionStage<Object> invoke(
      CommandAsyncExecutor executor,
      String routingKey,
      List<Command> commands,
      BatchScript.Counting counting,
      boolean withSource) {
    Object[] parameters = new Object[commands.size() + 3];
    parameters[0] = withSource ? BatchScript.SOURCE : BatchScript.SHA;
    parameters[1] = commands.size();
    for (int i = 0; i < commands.size(); i++) {
      parameters[i + 2] = commands.get(i).key;
    }
    parameters[parameters.length - 1] = BatchScript.encodeArgument(commands, counting);
    return executor.writeAsync(
        routingKey, ByteArrayCodec.INSTANCE, withSource ? EVAL : EVALSHA, parameters);
  }

  /**
   * Completes with the {@code maxmemory-policy} of each key's master, or null if it has no limit.
   */
  CompletableFuture<List<?>> readEvictionPolicies(List<String> keys) {
    String script =
        "return string.match(redis.call('INFO', 'memory'), 'maxmemory:[1-9].-maxmemory_policy:([%w-]+)')";
    CommandBatchService pipeline =
        executor.createCommandBatchService(BatchOptions.defaults().retryAttempts(0));
    keys.forEach(key -> pipeline.writeAsync(key, StringCodec.INSTANCE, EVAL, script, 1, key));
    return pipeline.executeAsync().toCompletableFuture().thenApply(BatchResult::getResponses);
  }
}
