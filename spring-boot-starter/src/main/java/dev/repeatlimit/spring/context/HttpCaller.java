package dev.repeatlimit.spring.context;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.method.HandlerMethod;

/**
 * The HTTP request in which a call is made.
 *
 * @param principalName the user that the server or a filter has authenticated
 * @param onReplay adds the replay header, if this call is the handler method's own
 */
record HttpCaller(
    @Nullable String principalName,
    @Nullable String authorization,
    @Nullable String sessionId,
    Runnable onReplay) {
  /**
   * Set by the first replaying call of a request, which is the handler's own if that is guarded.
   */
  static final String HANDLER_CALL_ATTRIBUTE = HttpCaller.class.getName();

  /** A caller who cannot be identified, and therefore matches nobody. */
  static HttpCaller createUnknown() {
    return new HttpCaller(null, null, UUID.randomUUID().toString(), () -> {});
  }

  /** The prefixes keep the kinds of identity apart, also from a Spring Security name. */
  @Nullable String getCallerId() {
    return principalName != null
        ? "\0principal\0" + principalName
        : authorization != null
            ? "\0authorization\0" + authorization
            : sessionId != null ? "\0session\0" + sessionId : null;
  }

  /**
   * Whether {@code handler} replays a plain body. A replayed {@code ResponseEntity} has the header
   * itself.
   */
  static boolean replaysBody(@Nullable Object handler) {
    return handler instanceof HandlerMethod method
        && Optional.ofNullable(method.getMethodAnnotation(RepeatExecuteLimit.class))
            .filter(annotation -> annotation.onDuplicate() == OnDuplicate.REPLAY)
            .isPresent()
        && !method
            .getMethod()
            .getGenericReturnType()
            .getTypeName()
            .contains(ResponseEntity.class.getName());
  }
}
