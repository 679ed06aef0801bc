package dev.repeatlimit.spring.context;

import java.security.Principal;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;
import org.springframework.security.core.context.SecurityContextHolder;

/** Reads Spring Security's context. Loaded only if that is on the class path. */
final class SecurityContextAccess {
  private SecurityContextAccess() {}

  static @Nullable Principal getAuthentication() {
    return SecurityContextHolder.getContext().getAuthentication();
  }

  static boolean isAnonymous(Principal principal) {
    return principal instanceof AnonymousAuthenticationToken;
  }

  static Executor propagateContext(Executor executor) {
    return new DelegatingSecurityContextExecutor(executor, SecurityContextHolder.getContext());
  }
}
