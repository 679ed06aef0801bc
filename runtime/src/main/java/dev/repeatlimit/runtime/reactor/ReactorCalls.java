package dev.repeatlimit.runtime.reactor;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.Work;
import java.security.Identity;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Guards reactive work. The key is fixed when these methods are called, and each subscription
 * claims it. Cancelling says nothing of whether the work has stopped, so it is not passed on: the
 * work runs to its end, and that end is recorded.
 */
public final class ReactorCalls {
  private ReactorCalls() {}

  /** Guards the work until its {@code Mono} terminates. */
  public static <R, T extends R> Mono<T> mono(
      Operation<R> operation, Key key, Work<? extends Mono<? extends T>, ?> work) {
    Operation<R>.Prepared call = operation.prepare(key);
    Mono<CallerContext> caller = getCallerContext(call);
    return Mono.deferContextual(
        context -> guard(call, caller, () -> work.run().contextWrite(context).toFuture()));
  }

  /** Guards the work until its {@code Flux} terminates. */
  public static <T> Flux<T> flux(
      Operation<Object> operation, Key key, Work<? extends Flux<? extends T>, ?> work) {
    Operation<Object>.Prepared call = operation.prepare(key);
    Mono<CallerContext> caller = getCallerContext(call);
    return Flux.create(sink -> {
      FluxRelay<T> relay = new FluxRelay<>(sink, call.getLease());
      sink.onDispose(
          guard(call, caller, () -> relay.subscribeTo(work.run()))
              .contextWrite(sink.contextView())
              .subscribe(null, sink::error, sink::complete));
    });
  }

  private static <R, T extends R> Mono<T> guard(
      Operation<R>.Prepared call,
      Mono<CallerContext> caller,
      Work<? extends CompletionStage<? extends T>, ?> work) {
    return caller.flatMap(context -> Mono.fromFuture(call.<T>start(context, false, work)));
  }

  /** Reactive work takes no part in a transaction that is bound to the subscribing thread. */
  private static Mono<CallerContext> getCallerContext(Operation<?>.Prepared call) {
    return call.getCallerContext() instanceof ReactiveCallerContext reactive
        ? reactive.getSubscriberContext(call.replaysResults())
        : Mono.fromSupplier(() -> withoutTransaction(call.getCallerContext()));
  }

  private static CallerContext withoutTransaction(CallerContext context) {
    return new CallerContext() {
      @Override
      public Identity getIdentity() {
        return context.getIdentity();
      }

      @Override
      public Executor propagateContext(Executor executor) {
        return context.propagateContext(executor);
      }
    };
  }
}
