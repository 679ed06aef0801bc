package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.ElementWork;
import dev.repeatlimit.runtime.IdempotencyException;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.InvalidKeyException;
import dev.repeatlimit.runtime.PayloadMismatchException;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.lease.ClaimResult;
import dev.repeatlimit.runtime.internal.lease.Lease;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The claimed elements of one batch, each with its own {@link Execution}. */
public final class BatchExecution<E extends @Nullable Object> {
  private record Claimed<E extends @Nullable Object>(
      int index, E element, Execution execution, CallScope scope) {}

  /** In key order, which is the order of their claims. */
  private final List<Claimed<E>> claimed = new ArrayList<>();

  private final CallScope sharedScope = new CallScope();
  private final CallerContext callerContext;

  /** The first permanent rejection. It is thrown last, so that it cannot hold up other elements. */
  private @Nullable RuntimeException rejection;

  /**
   * Claims the keys of {@code elements}, or throws a transient rejection with no key claimed.
   *
   * @param runsTogether whether one method invocation will process all new elements
   */
  public BatchExecution(
      OperationConfig config,
      Collection<? extends E> elements,
      Function<? super E, ClaimRequest> createRequest,
      boolean runsTogether) {
    callerContext = config.runtime().callerContext();
    List<E> all = new ArrayList<>(elements);
    SortedMap<String, Integer> indexesByKey = new TreeMap<>();
    ClaimRequest[] requests = new ClaimRequest[all.size()];
    for (int i = 0; i < requests.length; i++) {
      try {
        requests[i] = createRequest.apply(all.get(i));
        Integer first = indexesByKey.putIfAbsent(requests[i].key(), i);
        if (first != null && requests[i].hasFingerprintMismatch(requests[first].fingerprint())) {
          deferRejection(
              i,
              config.publishRejection(
                  Event.PAYLOAD_MISMATCH, new PayloadMismatchException(config.getName())));
        } else if (first != null) {
          config.runtime().events().publish(config.getName(), Event.SKIPPED);
        }
      } catch (InvalidKeyException invalid) {
        deferRejection(i, invalid);
      }
    }
    List<Integer> indexes = List.copyOf(indexesByKey.values());
    CallerSnapshot caller = CallerSnapshot.capture(config, callerContext);
    boolean isTransactional = !indexes.isEmpty() && config.canEnlist();
    List<ClaimResult> results =
        new BatchClaim(config, caller, indexes.stream().map(index -> requests[index]).toList())
            .acquireAll(isTransactional);
    for (int i = 0; i < results.size(); i++) {
      int index = indexes.get(i);
      if (results.get(i) instanceof ClaimResult.Acquired(Lease lease)) {
        CallScope scope = runsTogether ? sharedScope : new CallScope();
        try {
          claimed.add(
              new Claimed<>(
                  index, all.get(index), new Execution(config, lease, caller, scope), scope));
        } catch (Throwable failure) {
          BatchClaim.release(results.subList(i + 1, results.size()));
          BatchClaim.release(results.subList(0, i));
          throw failure;
        }
      } else if (DuplicateHandler.findDoneRecord(results.get(i), requests[index]) != null) {
        config.runtime().events().publish(config.getName(), Event.SKIPPED);
      } else {
        deferRejection(index, DuplicateHandler.reject(config, results.get(i), requests[index]));
      }
    }
    if (claimed.isEmpty()) {
      throwDeferredRejection();
    } else if (runsTogether) {
      sharedScope.attach();
    }
  }

  private void deferRejection(int index, RuntimeException exception) {
    if (exception instanceof IdempotencyException elementRejection) {
      callerContext.onElementRejected(index, elementRejection);
    }
    rejection = rejection == null ? exception : rejection;
  }

  private void throwDeferredRejection() {
    if (rejection != null) {
      throw rejection;
    }
  }

  /** Whether no element is new. */
  public boolean isEmpty() {
    return claimed.isEmpty();
  }

  private List<Claimed<E>> getInOriginalOrder() {
    return claimed.stream().sorted(Comparator.comparingInt(Claimed::index)).toList();
  }

  /** Returns the new elements, in their original order. */
  public List<E> getElements() {
    List<E> elements = new ArrayList<>(claimed.size());
    getInOriginalOrder().forEach(each -> elements.add(each.element()));
    return elements;
  }

  /** Records a success for each new element, and then throws any permanent rejection. */
  public void finishReturned() {
    List<CompletableFuture<Void>> finishes = new ArrayList<>();
    try {
      // In reverse order, because the first lease owns a transaction that was started for the
      // batch.
      while (!claimed.isEmpty()) {
        finishes.add(claimed.removeLast().execution().finishSucceeded());
      }
    } catch (Throwable failure) {
      claimed.reversed().forEach(each -> each.execution().finishFailed(failure));
      throw failure;
    }
    finishes.forEach(CompletableFuture::join);
    throwDeferredRejection();
  }

  /** Applies the failure rule to each new element. */
  public void finishFailed(Throwable failure) {
    claimed.reversed().stream()
        .map(each -> each.execution().finishFailed(failure))
        .toList()
        .forEach(CompletableFuture::join);
    claimed.getFirst().execution().throwIfNested(failure);
  }

  /**
   * Runs {@code action} on each new element. Stops at a failure, and releases the later elements.
   */
  public <X extends Throwable> void runEach(ElementWork<? super E, X> action) throws X {
    Deque<Claimed<E>> remaining = new ArrayDeque<>(getInOriginalOrder());
    List<CompletableFuture<Void>> finishes = new ArrayList<>();
    try {
      while (!remaining.isEmpty()) {
        Claimed<E> next = remaining.remove();
        next.scope().attach();
        try {
          action.run(next.element());
        } catch (Throwable failure) {
          finishes.add(next.execution().finishFailed(failure));
          next.execution().throwIfNested(failure);
          throw failure;
        }
        finishes.add(next.execution().finishSucceeded());
      }
    } finally {
      remaining.forEach(each -> finishes.add(each.execution().finishUnstarted()));
      finishes.forEach(CompletableFuture::join);
    }
    throwDeferredRejection();
  }
}
