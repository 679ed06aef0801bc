package dev.repeatlimit.bench.guards;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;

/** One claim and one finish for each call, under an owner token. It renews no lease. */
final class TwoScriptGuard implements Consumer<Purchase> {
  private final RScript script;
  private final String claimSha;
  private final String finishSha;
  private final String instanceId = UUID.randomUUID().toString();
  private final AtomicLong callCounter = new AtomicLong();

  TwoScriptGuard(RedissonClient client) {
    script = client.getScript(StringCodec.INSTANCE);
    claimSha =
        script.scriptLoad(
            "return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', 30000) and 'won' or redis.call('GET', KEYS[1])");
    finishSha =
        script.scriptLoad(
            "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('SET', KEYS[1], 'done', 'EX', "
                + GuardImplementation.DURATION_SECONDS
                + ") end");
  }

  @Override
  public void accept(Purchase order) {
    List<Object> key = List.of("two:" + order.getKey());
    String token = instanceId + callCounter.incrementAndGet();
    if (!"won".equals(evalScript(claimSha, key, token))) {
      throw new DuplicateRejectedException();
    }
    order.run();
    evalScript(finishSha, key, token);
  }

  private @Nullable Object evalScript(String sha, List<Object> key, String token) {
    return script.evalSha(RScript.Mode.READ_WRITE, sha, RScript.ReturnType.VALUE, key, token);
  }
}
