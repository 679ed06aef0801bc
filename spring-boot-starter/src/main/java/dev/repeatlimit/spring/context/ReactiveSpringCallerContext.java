package dev.repeatlimit.spring.context;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.reactor.ReactiveCallerContext;
import dev.repeatlimit.spring.support.ClasspathDetector;
import dev.repeatlimit.spring.support.HttpHeaderNames;
import dev.repeatlimit.spring.transaction.ReactiveTransactions;
import java.security.Identity;
import java.security.Principal;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Adds what Spring keeps in a subscriber's context. */
public final class ReactiveSpringCallerContext extends SpringCallerContext
    implements ReactiveCallerContext {
  private static final String HANDLER_ATTRIBUTE =
      "org.springframework.web.reactive.HandlerMapping.bestMatchingHandler";

  private ReactiveSpringCallerContext(BeanFactory beans, boolean isWebFlux) {
    super(beans, isWebFlux);
  }

  /** Returns the interface type, so that the calling class can be loaded without Reactor. */
  public static CallerContext create(BeanFactory beans, boolean isWebFlux) {
    return new ReactiveSpringCallerContext(beans, isWebFlux);
  }

  /** Returns the filter that makes the exchange visible to {@link #getSubscriberContext}. */
  public static WebFilter createExchangeFilter() {
    return (exchange, chain) ->
        chain.filter(exchange).contextWrite(context -> context.put(HttpCaller.class, exchange));
  }

  @Override
  public Mono<CallerContext> getSubscriberContext(boolean needsIdentity) {
    Mono<Optional<Transaction>> transaction =
        (ClasspathDetector.HAS_TRANSACTIONS
                ? ReactiveTransactions.getCurrent()
                : Mono.<Transaction>empty())
            .singleOptional();
    // Also read now, because the publisher may be subscribed on a thread that has no request.
    ThreadState assembly = needsIdentity ? readThreadState() : null;
    return Mono.zip(
        assembly == null
            ? Mono.just(NONE.getIdentity())
            : Mono.deferContextual(context -> findIdentity(context, assembly)),
        transaction,
        (identity, open) -> new SubscriberContext(identity, open.orElse(null), this));
  }

  private record ThreadState(
      @Nullable String resolvedCaller,
      @Nullable Principal authentication,
      @Nullable HttpCaller request) {}

  private ThreadState readThreadState() {
    return new ThreadState(resolveCaller(), getAuthentication(), getServletCaller());
  }

  private Mono<Identity> findIdentity(ContextView context, ThreadState assembly) {
    ThreadState thread =
        assembly.equals(new ThreadState(null, null, null)) ? readThreadState() : assembly;
    String resolvedCaller = thread.resolvedCaller();
    Mono<Principal> authentication =
        (ClasspathDetector.HAS_SECURITY
                ? ReactiveSecurity.getAuthentication()
                : Mono.<Principal>empty())
            .switchIfEmpty(Mono.justOrEmpty(thread.authentication()));
    Mono<HttpCaller> request =
        context.hasKey(HttpCaller.class)
            ? readExchange(context.get((Object) HttpCaller.class))
            : Mono.justOrEmpty(thread.request());
    return Mono.zip(
        authentication.singleOptional(),
        request.singleOptional(),
        (user, http) -> createIdentity(resolvedCaller, user.orElse(null), http.orElse(null)));
  }

  private static Mono<HttpCaller> readExchange(ServerWebExchange exchange) {
    boolean isHandlerCall =
        HttpCaller.replaysBody(exchange.getAttribute(HANDLER_ATTRIBUTE))
            && exchange.getAttributes().put(HttpCaller.HANDLER_CALL_ATTRIBUTE, true) == null;
    Runnable onReplay =
        isHandlerCall
            ? () -> exchange.getResponse().getHeaders().set(HttpHeaderNames.REPLAYED, "true")
            : () -> {};
    String authorization = exchange.getRequest().getHeaders().getFirst(HttpHeaders.AUTHORIZATION);
    Mono<String> principalName =
        exchange
            .<Principal>getPrincipal()
            .filter(principal ->
                !ClasspathDetector.HAS_SECURITY || !SecurityContextAccess.isAnonymous(principal))
            .map(Principal::getName);
    Mono<String> sessionId =
        authorization == null
            ? exchange.getSession().filter(WebSession::isStarted).map(WebSession::getId)
            : Mono.empty();
    return Mono.zip(
        principalName.singleOptional(),
        sessionId.singleOptional(),
        (name, session) ->
            new HttpCaller(name.orElse(null), authorization, session.orElse(null), onReplay));
  }

  private record SubscriberContext(
      Identity identity, @Nullable Transaction transaction, CallerContext threadContext)
      implements CallerContext {
    @Override
    public Identity getIdentity() {
      return identity;
    }

    @Override
    public Executor propagateContext(Executor executor) {
      return threadContext.propagateContext(executor);
    }
  }

  /** Loaded only if Spring Security is on the class path. */
  private static final class ReactiveSecurity {
    static Mono<Principal> getAuthentication() {
      return ReactiveSecurityContextHolder.getContext()
          .mapNotNull(context -> context.getAuthentication());
    }
  }
}
