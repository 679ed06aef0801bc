package dev.repeatlimit.bench.jmh;

import dev.repeatlimit.bench.guards.DuplicateRejectedException;
import dev.repeatlimit.bench.guards.Purchase;
import dev.repeatlimit.runtime.AlreadyDoneException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** One thread's supply of keys that were never used. */
@State(Scope.Thread)
public class KeyGenerator {
  private final long userId = ThreadLocalRandom.current().nextLong(1L << 40);
  private long programId;

  Purchase nextPurchase() {
    return new Purchase(userId, ++programId);
  }

  void callOnce(Consumer<Purchase> method) {
    Purchase order = nextPurchase();
    method.accept(order);
    order.requireRunCount(1);
  }

  /** Calls {@code method} with the latest key again, and returns the expected rejection. */
  RuntimeException callDuplicate(Consumer<Purchase> method) {
    Purchase order = new Purchase(userId, programId);
    try {
      method.accept(order);
    } catch (DuplicateRejectedException | AlreadyDoneException rejection) {
      order.requireRunCount(0);
      return rejection;
    }
    throw new AssertionError("a duplicate ran");
  }
}
