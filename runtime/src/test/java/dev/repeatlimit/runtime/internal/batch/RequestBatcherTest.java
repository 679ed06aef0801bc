package dev.repeatlimit.runtime.internal.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RequestBatcherTest {
  record Request(CompletableFuture<Object> reply, int size) implements RequestBatcher.Request {
    Request() {
      this(new CompletableFuture<>(), 1);
    }

    @Override
    public CompletableFuture<?> getReply() {
      return reply;
    }

    @Override
    public int getByteCount() {
      return size;
    }
  }

  private final List<CompletableFuture<Void>> roundTrips = new ArrayList<>();
  private long now;

  private RequestBatcher<Request> createRecordingBatcher() {
    return new RequestBatcher<>(
        () -> now,
        batch -> {
          roundTrips.add(new CompletableFuture<>());
          return roundTrips.get(roundTrips.size() - 1);
        });
  }

  @Test
  void submit_duringRecentRoundTrip_isDeferredUntilItCompletes() {
    RequestBatcher<Request> batcher = createRecordingBatcher();
    Stream.generate(Request::new).limit(3).forEach(batcher::submit);
    assertThat(roundTrips).hasSize(1);
    roundTrips.get(0).complete(null);
    assertThat(roundTrips).hasSize(2);
  }

  @Test
  void sendTogether_moreThanOneBatch_sendsFullBatchesConcurrently() {
    List<Integer> batchSizes = new ArrayList<>();
    RequestBatcher<Request> batcher =
        new RequestBatcher<>(
            () -> now,
            batch -> {
              batchSizes.add(batch.size());
              return new CompletableFuture<>();
            });
    RequestBatcher.sendTogether(
        () -> Stream.generate(Request::new).limit(500).forEach(batcher::submit));
    assertThat(batchSizes).containsExactly(256, 244);
  }

  @Test
  void submit_roundTripStalled_sendsSecondBatch() {
    RequestBatcher<Request> batcher = createRecordingBatcher();
    Stream.generate(Request::new).limit(12).forEach(batcher::submit);
    roundTrips.get(0).complete(null);
    assertThat(roundTrips).hasSize(2);
    now += 1_000_000;
    batcher.submit(new Request());
    assertThat(roundTrips).hasSize(3);
  }

  @Test
  void queue_fullOrCancelled_rejectsAndSkipsRequests() {
    List<List<Request>> sent = new ArrayList<>();
    CompletableFuture<Void> pendingResponse = new CompletableFuture<>();
    RequestBatcher<Request> batcher =
        new RequestBatcher<>(
            () -> now,
            batch -> {
              sent.add(batch);
              return pendingResponse;
            });
    List<Request> requests = Stream.generate(Request::new).limit(100_257 + 1).toList();
    requests.forEach(batcher::submit);
    assertThat(requests.stream().filter(request -> request.reply().isDone()))
        .containsExactly(requests.get(100_257));
    requests.subList(257, 99_957).forEach(request -> request.reply().cancel(false));
    now += 1_000_000;
    pendingResponse.complete(null);
    assertThat(sent).extracting(List::size).containsExactly(1, 256, 256, 44);
  }
}
