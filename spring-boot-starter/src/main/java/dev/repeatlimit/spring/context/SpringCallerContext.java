package dev.repeatlimit.spring.context;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.CallerResolver;
import dev.repeatlimit.runtime.IdempotencyException;
import dev.repeatlimit.spring.messaging.Brokers;
import dev.repeatlimit.spring.messaging.ListenerCall;
import dev.repeatlimit.spring.messaging.ListenerLifecycle;
import dev.repeatlimit.spring.support.ClasspathDetector;
import dev.repeatlimit.spring.transaction.CallerTransaction;
import java.security.Identity;
import java.security.Principal;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.request.RequestContextHolder;

/** What Spring knows about the calling thread. */
public class SpringCallerContext implements CallerContext {
  private final ObjectProvider<TaskDecorator> taskDecorator;
  private final Supplier<Optional<CallerResolver>> callerResolver;
  private final Supplier<Optional<ListenerLifecycle>> listeners;
  private final boolean isWebFlux;

  public SpringCallerContext(BeanFactory beans, boolean isWebFlux) {
    this.taskDecorator = beans.getBeanProvider(TaskDecorator.class);
    this.callerResolver =
        SingletonSupplier.of(() ->
            Optional.ofNullable(beans.getBeanProvider(CallerResolver.class).getIfAvailable()));
    this.listeners =
        SingletonSupplier.of(() ->
            Optional.ofNullable(beans.getBeanProvider(ListenerLifecycle.class).getIfAvailable()));
    this.isWebFlux = isWebFlux;
  }

  @Override
  public @Nullable Transaction transaction() {
    Transaction transaction =
        ClasspathDetector.HAS_TRANSACTIONS ? CallerTransaction.getCurrent() : null;
    return transaction == null ? ListenerCall.joinBrokerTransaction() : transaction;
  }

  @Override
  public @Nullable Delivery findDelivery() {
    return Brokers.findDelivery(listeners);
  }

  @Override
  public void onElementRejected(int index, IdempotencyException rejection) {
    ListenerCall.onElementRejected(index, rejection);
  }

  @Override
  public Identity getIdentity() {
    Principal authentication = getAuthentication();
    // Under WebFlux only a subscriber can see the request.
    Identity identity =
        createIdentity(
            resolveCaller(),
            authentication,
            isWebFlux && (ClasspathDetector.HAS_SECURITY || isInReactivePipeline())
                ? HttpCaller.createUnknown()
                : getServletCaller());
    return isWebFlux && ClasspathDetector.HAS_SECURITY && authentication == null
        ? new Identity(identity.callerId(), identity.callerId(), identity.onReplay())
        : identity;
  }

  private static boolean isInReactivePipeline() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith("reactor.core.")));
  }

  static @Nullable Principal getAuthentication() {
    return ClasspathDetector.HAS_SECURITY ? SecurityContextAccess.getAuthentication() : null;
  }

  static @Nullable HttpCaller getServletCaller() {
    return ClasspathDetector.HAS_SERVLET ? ServletCallers.getCurrent() : null;
  }

  final @Nullable String resolveCaller() {
    return callerResolver
        .get()
        .map(CallerResolver::resolveCaller)
        .filter(StringUtils::hasText)
        .orElse(null);
  }

  /**
   * The first of {@code resolvedCaller}, {@code authentication} and {@code request} that names a
   * caller.
   */
  static Identity createIdentity(
      @Nullable String resolvedCaller,
      @Nullable Principal authentication,
      @Nullable HttpCaller request) {
    String callerId =
        resolvedCaller != null
            ? "\0resolver\0" + resolvedCaller
            : authentication != null && !SecurityContextAccess.isAnonymous(authentication)
                ? authentication.getName()
                : request == null ? null : request.getCallerId();
    return new Identity(
        callerId,
        authentication == null ? null : authentication.getName(),
        request == null ? () -> {} : request.onReplay());
  }

  @Override
  public Executor propagateContext(Executor executor) {
    Executor propagating =
        ContextPropagation.propagateThreadLocal(
            executor,
            MDC::getCopyOfContextMap,
            map -> MDC.setContextMap(map == null ? Map.of() : map));
    propagating =
        ContextPropagation.propagateThreadLocal(
            propagating,
            LocaleContextHolder::getLocaleContext,
            LocaleContextHolder::setLocaleContext);
    propagating =
        ContextPropagation.propagateThreadLocal(
            propagating,
            RequestContextHolder::getRequestAttributes,
            RequestContextHolder::setRequestAttributes);
    propagating =
        ClasspathDetector.HAS_SECURITY
            ? SecurityContextAccess.propagateContext(propagating)
            : propagating;
    TaskDecorator decorator = taskDecorator.getIfUnique();
    return decorator == null
        ? propagating
        : ContextPropagation.applyDecorator(propagating, decorator);
  }
}
