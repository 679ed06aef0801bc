package dev.repeatlimit.runtime.reactor;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Forwards the elements and demand of a flux, and reports its completion. After the subscriber has
 * cancelled, it drains the flux. A flux that still emits one lease later may be infinite, so it is
 * cancelled at that element and counts as failed.
 */
final class FluxRelay<T> extends BaseSubscriber<T> {
  private final FluxSink<T> sink;
  private final Duration lease;
  private final CompletableFuture<Void> completion = new CompletableFuture<>();
  private volatile long drainUntil;
  private volatile boolean draining;

  FluxRelay(FluxSink<T> sink, Duration lease) {
    this.sink = sink;
    this.lease = lease;
    sink.onCancel(this::drain);
  }

  CompletableFuture<Void> subscribeTo(Flux<? extends T> flux) {
    flux.subscribe(this);
    return completion;
  }

  private void drain() {
    drainUntil = System.nanoTime() + lease.toNanos();
    draining = true;
    // On another thread, because a synchronous flux would block the cancelling one.
    Schedulers.boundedElastic().schedule(this::requestUnbounded);
  }

  @Override
  public Context currentContext() {
    return Context.of(sink.contextView());
  }

  @Override
  protected void hookOnSubscribe(org.reactivestreams.Subscription subscription) {
    sink.onRequest(this::request);
    if (draining) {
      drain();
    }
  }

  @Override
  protected void hookOnNext(T element) {
    if (!draining) {
      sink.next(element);
    } else if (System.nanoTime() - drainUntil > 0) {
      cancel();
      completion.cancel(false);
    }
  }

  @Override
  protected void hookOnComplete() {
    completion.complete(null);
  }

  @Override
  protected void hookOnError(Throwable failure) {
    completion.completeExceptionally(failure);
  }
}
