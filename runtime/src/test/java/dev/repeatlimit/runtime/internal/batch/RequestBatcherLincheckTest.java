package dev.repeatlimit.runtime.internal.batch;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lincheck searches the interleavings of callers and replies in a batcher. */
@Tag("slow")
public class RequestBatcherLincheckTest {
  private final AtomicInteger submitted = new AtomicInteger();
  private final Queue<RequestBatcherTest.Request> sent = new ConcurrentLinkedQueue<>();
  private final Queue<CompletableFuture<Void>> roundTrips = new ConcurrentLinkedQueue<>();
  private final RequestBatcher<RequestBatcherTest.Request> batcher =
      new RequestBatcher<>(
          () -> 0,
          batch -> {
            sent.addAll(batch);
            CompletableFuture<Void> roundTrip = new CompletableFuture<>();
            roundTrips.add(roundTrip);
            return roundTrip;
          });

  @Operation
  public void submit() {
    submitted.incrementAndGet();
    batcher.submit(new RequestBatcherTest.Request());
  }

  @Operation
  public void answer() {
    CompletableFuture<Void> roundTrip = roundTrips.poll();
    if (roundTrip != null) {
      roundTrip.complete(null);
    }
  }

  @Validate
  public void validateEachRequestIsSentOnce() {
    if (roundTrips.size() > 2
        || sent.size() > submitted.get()
        || (roundTrips.isEmpty() && sent.size() < submitted.get())) {
      throw new AssertionError(
          roundTrips.size() + " round roundTrips, " + sent.size() + " sent of " + submitted);
    }
  }

  @Test
  void submitAndReply_anyInterleaving_keepsInvariants() {
    new ModelCheckingOptions()
        .iterations(15)
        .invocationsPerIteration(500)
        .threads(3)
        .actorsPerThread(2)
        .actorsBefore(3)
        .actorsAfter(0)
        .check(getClass());
  }
}
