package dev.repeatlimit.spring.context;

import dev.repeatlimit.spring.support.HttpHeaderNames;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/**
 * Reads the servlet request of this thread. Loaded only if the Servlet API is on the class path.
 */
final class ServletCallers {
  private static final String HANDLER_ATTRIBUTE =
      "org.springframework.web.servlet.HandlerMapping.bestMatchingHandler";

  private ServletCallers() {}

  /** Returns null outside a servlet request. */
  static @Nullable HttpCaller getCurrent() {
    if (!(RequestContextHolder.getRequestAttributes()
        instanceof ServletRequestAttributes attributes)) {
      return null;
    }
    try {
      HttpServletRequest request = attributes.getRequest();
      HttpServletResponse response = attributes.getResponse();
      Principal principal = request.getUserPrincipal();
      HttpSession session = request.getSession(false);
      boolean isHandlerCall =
          HttpCaller.replaysBody(request.getAttribute(HANDLER_ATTRIBUTE))
              && request.getAttribute(HttpCaller.HANDLER_CALL_ATTRIBUTE) == null;
      if (isHandlerCall) {
        request.setAttribute(HttpCaller.HANDLER_CALL_ATTRIBUTE, true);
      }
      return new HttpCaller(
          principal == null ? null : principal.getName(),
          request.getHeader(HttpHeaders.AUTHORIZATION),
          session == null ? null : session.getId(),
          isHandlerCall && response != null
              ? () -> response.setHeader(HttpHeaderNames.REPLAYED, "true")
              : () -> {});
    } catch (IllegalStateException _) {
      return HttpCaller.createUnknown(); // Asynchronous work has outlived its request.
    }
  }
}
