package dev.repeatlimit.bench.guards;

import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.redis.RedissonStore;
import java.time.Duration;
import java.util.function.Consumer;
import org.redisson.api.RedissonClient;

/**
 * A guard that uses only frozen API and no generated class, so it also runs on the released jar.
 */
public final class PlainApiGuard implements Consumer<Purchase> {
  private final Operation<?> operation;

  public PlainApiGuard(RedissonClient client) {
    operation =
        Idempotency.create(RedissonStore.create(client))
            .operation("createOrder")
            .duration(Duration.ofSeconds(GuardImplementation.DURATION_SECONDS))
            .build();
  }

  @Override
  public void accept(Purchase order) {
    operation.run(Key.of(order.getUserId(), order.getProgramId()), order::run);
  }
}
