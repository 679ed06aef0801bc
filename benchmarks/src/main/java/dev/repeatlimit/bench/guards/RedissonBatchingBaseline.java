package dev.repeatlimit.bench.guards;

import java.util.ArrayList;
import java.util.List;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.codec.StringCodec;

/**
 * The minimum cost of a guard on Redisson: one short script per batch. As a lower bound, it uses
 * one owner token for all callers, and returns no reason for a rejection.
 */
final class RedissonBatchingBaseline extends BatchingBaseline {
  @SuppressWarnings("InlineFormatString") // The script is too long to inline.
  private static final String SCRIPT =
      """
      local call, keys, claims, lock, refused = redis.call, KEYS, tonumber(ARGV[1]), ARGV[2], {}
      for i = 1, claims do
        if not call('SET', keys[i], lock, 'NX', 'PX', '30000') then
          refused[#refused + 1] = i
        end
      end
      if #keys > claims then
        for i, held in ipairs(call('MGET', unpack(keys, claims + 1))) do
          if held == lock then
            call(%s)
          else
            refused[#refused + 1] = claims + i
          end
        end
      end
      return refused
      """;

  private final RScript script;
  private final String sha;

  RedissonBatchingBaseline(RedissonClient client, boolean writesCompletionRecord) {
    script =
        client.getScript(OptionalOptions.defaults().codec(StringCodec.INSTANCE).retryAttempts(0));
    sha =
        script.scriptLoad(
            SCRIPT.formatted(
                writesCompletionRecord
                    ? "'PSETEX', keys[claims + i], '"
                        + GuardImplementation.DURATION_SECONDS
                        + "000', 'done'"
                    : "'DEL', keys[claims + i]"));
  }

  @Override
  void send(Batch batch) {
    List<Request> requests = new ArrayList<>(batch.claims());
    requests.addAll(batch.finishes());
    List<Object> keys = new ArrayList<>(requests.size());
    requests.forEach(request -> keys.add(request.key()));
    script
        .<List<Long>>evalShaAsync(
            RScript.Mode.READ_WRITE,
            sha,
            RScript.ReturnType.LIST,
            keys,
            batch.claims().size(),
            "run")
        .whenComplete((rejectedIndexes, failure) -> {
          for (int i = 0; i < requests.size(); i++) {
            requests
                .get(i)
                .accepted()
                .complete(failure == null && !rejectedIndexes.contains(i + 1L));
          }
          onBatchCompleted();
        });
  }
}
