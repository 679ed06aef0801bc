package dev.repeatlimit.spring.web;

import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.IdempotencyException;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.InvalidKeyException;
import dev.repeatlimit.runtime.NestedRejectionException;
import dev.repeatlimit.runtime.OutcomeUnknownException;
import dev.repeatlimit.runtime.PayloadMismatchException;
import dev.repeatlimit.runtime.RepeatExecutionException;
import dev.repeatlimit.runtime.StoreUnavailableException;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Answers rejections in MVC and WebFlux. The application's own handlers take precedence. */
@RestControllerAdvice
public final class ProblemDetailAdvice {
  private static final Logger log = LoggerFactory.getLogger(ProblemDetailAdvice.class);

  @ExceptionHandler
  ResponseEntity<ProblemDetail> handleRejection(IdempotencyException rejection) {
    // Spring also matches the causes of an exception that an outer guarded method has thrown.
    for (Throwable suppressed : rejection.getSuppressed()) {
      if (suppressed instanceof NestedRejectionException nested) {
        return handleNestedRejection(nested);
      }
    }
    return switch (rejection) {
      case RepeatExecutionException duplicate -> handleDuplicate(duplicate);
      case PayloadMismatchException _ -> handlePayloadMismatch();
      case InvalidKeyException invalid -> handleInvalidKey(invalid);
      case StoreUnavailableException unavailable -> handleStoreUnavailable(unavailable);
      case NestedRejectionException nested -> handleNestedRejection(nested);
    };
  }

  private static ResponseEntity<ProblemDetail> handleDuplicate(RepeatExecutionException rejection) {
    String detail = rejection.getMessage();
    return switch (rejection) {
      case InProgressException _ ->
          createResponse(409, "in-progress", "Request in progress", detail, true);
      case AlreadyDoneException _ ->
          createResponse(409, "already-done", "Request already processed", detail, false);
      case OutcomeUnknownException _ ->
          createResponse(409, "outcome-unknown", "Outcome unknown", detail, false);
    };
  }

  private static ResponseEntity<ProblemDetail> handlePayloadMismatch() {
    return createResponse(
        422,
        "payload-mismatch",
        "Key already used",
        "This key was already used for a different request.",
        false);
  }

  // The messages of the next three exceptions name code and hosts, so they go only to the log.

  private static ResponseEntity<ProblemDetail> handleInvalidKey(InvalidKeyException invalid) {
    log.warn("{}", invalid.getMessage());
    return createResponse(
        400,
        "invalid-key",
        "Invalid idempotency key",
        "A value that identifies this request is missing, blank or too large.",
        false);
  }

  private static ResponseEntity<ProblemDetail> handleStoreUnavailable(
      StoreUnavailableException unavailable) {
    log.warn("{}", unavailable.getMessage());
    return createResponse(
        503,
        "store-unavailable",
        "Service unavailable",
        "The request was not processed. Try again.",
        true);
  }

  private static ResponseEntity<ProblemDetail> handleNestedRejection(
      NestedRejectionException nested) {
    log.warn("{}", nested.getMessage(), nested);
    return createResponse(
        nested.isTransient() ? 503 : 500,
        "nested-rejection",
        "Request not completed",
        "A step of this request was rejected, so the request was not completed.",
        nested.isTransient());
  }

  private static ResponseEntity<ProblemDetail> createResponse(
      int status, String type, String title, @Nullable String detail, boolean isRetryable) {
    ProblemDetail problem = ProblemDetail.forStatus(status);
    problem.setType(URI.create("urn:repeatlimit:" + type));
    problem.setTitle(title);
    problem.setDetail(detail);
    ResponseEntity.BodyBuilder response = ResponseEntity.status(status);
    return (isRetryable ? response.header("Retry-After", "1") : response).body(problem);
  }
}
