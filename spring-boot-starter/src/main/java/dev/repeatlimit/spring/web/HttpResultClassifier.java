package dev.repeatlimit.spring.web;

import dev.repeatlimit.runtime.internal.call.MethodOutcome;
import dev.repeatlimit.runtime.internal.call.ResultClassifier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpEntity;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.ErrorResponse;

/** Treats a returned 4xx status as a declined request, and a 5xx status as a failure. */
public final class HttpResultClassifier implements ResultClassifier {
  @Override
  public @Nullable MethodOutcome classify(Object result) {
    int status =
        switch (result) {
          case ResponseEntity<?> response -> response.getStatusCode().value();
          case ProblemDetail problem -> problem.getStatus();
          case ErrorResponse error -> error.getStatusCode().value();
          default -> 0;
        };
    return status >= 500 ? MethodOutcome.FAILED : status >= 400 ? MethodOutcome.DECLINED : null;
  }

  @Override
  public @Nullable Object getBody(Object result) {
    return result instanceof HttpEntity<?> entity ? entity.getBody() : result;
  }
}
