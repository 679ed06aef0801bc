package dev.repeatlimit.runtime.reactor;

import dev.repeatlimit.runtime.CallerContext;
import reactor.core.publisher.Mono;

/** A {@link CallerContext} that can also read a subscriber's transaction and principal. */
public interface ReactiveCallerContext extends CallerContext {
  /**
   * Emits the context of the subscriber. It is called on the thread that assembles the publisher.
   *
   * @param needsIdentity whether the operation replays results, so that the caller must be
   *     identified
   */
  Mono<CallerContext> getSubscriberContext(boolean needsIdentity);
}
