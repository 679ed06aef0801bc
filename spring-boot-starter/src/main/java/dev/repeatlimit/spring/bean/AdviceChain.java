package dev.repeatlimit.spring.bean;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/**
 * The interceptors of one guarded method, split at the guard.
 *
 * @param outer method security and validation, so that a replay is authorized, an unauthorized
 *     caller cannot claim a key, and keys are computed from valid arguments
 * @param inner all other advice, in the application's order
 */
record AdviceChain(List<Object> outer, List<Object> inner) {
  /** Splits {@code interceptors}, which are in invocation order and exclude the guard. */
  static AdviceChain split(List<Object> interceptors) {
    List<Object> outer = new ArrayList<>();
    List<Object> inner = new ArrayList<>();
    boolean followsOtherAdvice = false;
    for (Object interceptor : interceptors) {
      boolean isSecurity =
          interceptor.getClass().getName().startsWith("org.springframework.security.");
      boolean isValidation = isValidation(interceptor.getClass());
      if (isSecurity || isValidation) {
        outer.add(interceptor);
      }
      // Security that the application has ordered inside a transaction must still roll it back.
      if (isSecurity ? followsOtherAdvice : !isValidation) {
        inner.add(interceptor);
        followsOtherAdvice |= !(interceptor instanceof ExposeInvocationInterceptor);
      }
    }
    return new AdviceChain(List.copyOf(outer), List.copyOf(inner));
  }

  /** Compares names, because the interceptor's class needs the optional Bean Validation API. */
  private static boolean isValidation(@Nullable Class<?> type) {
    return type != null
        && (type.getName()
                .equals("org.springframework.validation.beanvalidation.MethodValidationInterceptor")
            || isValidation(type.getSuperclass()));
  }
}
