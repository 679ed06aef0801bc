package dev.repeatlimit.runtime.internal.lease;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.concurrent.Futures;
import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds the record of a call whose key differs between stored formats 1 and 2. */
final class Format1Lookup {
  private Format1Lookup() {}

  /** As {@link Store#claim}, but a record under the format 1 key also prevents the claim. */
  static CompletableFuture<Store.@Nullable Entry> claim(
      Store store, ClaimRequest request, byte[] lockRecord, long ttlMillis) {
    String format1Key = request.getFormat1Key();
    if (format1Key == null) {
      return store.claim(request.key(), lockRecord, ttlMillis);
    }

    List<CompletableFuture<Store.@Nullable Entry>> replies = new ArrayList<>();
    store.sendTogether(() -> {
      replies.add(store.claim(request.key(), lockRecord, ttlMillis));
      replies.add(store.read(format1Key));
    });
    CompletableFuture<Store.@Nullable Entry> result =
        replies
            .get(0)
            .thenCompose(entry ->
                entry != null
                    ? completedFuture(entry)
                    : replies
                        .get(1)
                        .thenCompose(format1Entry ->
                            format1Entry == null
                                ? completedFuture(null)
                                : store
                                    .remove(request.key(), lockRecord)
                                    .thenApply(_ -> format1Entry)));
    result.whenComplete((_, _) -> replies.forEach(Futures::cancel));
    return result;
  }
}
