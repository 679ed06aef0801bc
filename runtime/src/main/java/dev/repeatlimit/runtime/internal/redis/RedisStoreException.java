package dev.repeatlimit.runtime.internal.redis;

import dev.repeatlimit.runtime.internal.concurrent.Futures;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A failure of Redis or Redisson, without the keys that their own messages quote. */
public final class RedisStoreException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Pattern ERROR_CODE = Pattern.compile("^[A-Z]{3,}\\b");
  private static final String DISABLE_WAIT =
      "set the replica wait to 0 (repeatlimit.redis.replica-wait)";

  private final boolean isConfigurationError;

  RedisStoreException(String message, boolean isConfigurationError) {
    super(message, null, false, false);
    this.isConfigurationError = isConfigurationError;
  }

  /** Whether every request will fail in the same way until a setting is changed. */
  public boolean isConfigurationError() {
    return isConfigurationError;
  }

  static RedisStoreException createInfoRefused() {
    return new RedisStoreException(
        "Redis refuses INFO, which shows whether there are replicas to wait for. Add +info to the user's ACL, or "
            + DISABLE_WAIT,
        true);
  }

  /** For the error reply of one command inside the script. */
  static RedisStoreException fromReply(String error) {
    return isPermissionError(error)
        ? createPermissionDenied()
        : new RedisStoreException(
            "Redis replied " + findErrorCode(error).orElse("with an error"), false);
  }

  static RedisStoreException fromFailure(Throwable failure) {
    Throwable cause = Futures.unwrap(failure);
    String text = String.valueOf(cause.getMessage());
    StringBuilder message = new StringBuilder(cause.getClass().getSimpleName());
    findErrorCode(text).ifPresent(code -> message.append(": Redis replied ").append(code));
    if (text.contains("command: (WAIT)")) {
      return new RedisStoreException(
          message + " to WAIT. If this host forbids it, " + DISABLE_WAIT,
          findErrorCode(text).isPresent());
    } else if (isPermissionError(text)) {
      return createPermissionDenied();
    }
    Stream.iterate(cause.getCause(), Objects::nonNull, Throwable::getCause)
        .filter(IOException.class::isInstance)
        .findFirst()
        .ifPresent(ioFailure -> message.append(": ").append(ioFailure.getMessage()));
    return new RedisStoreException(message.toString(), false);
  }

  private static boolean isPermissionError(String error) {
    return error.startsWith("NOPERM")
        || error.startsWith("ERR The user executing the script")
        || error.startsWith("ERR ACL failure");
  }

  private static RedisStoreException createPermissionDenied() {
    return new RedisStoreException(
        "the ACL of the Redis user denies a request. Allow the keys of the namespace, and EVAL, EVALSHA, GET, SET, DEL, PTTL, PEXPIRE, INFO and WAIT",
        true);
  }

  static boolean hasCode(Throwable failure, String code) {
    return String.valueOf(Futures.unwrap(failure).getMessage()).startsWith(code);
  }

  private static Optional<String> findErrorCode(String text) {
    return ERROR_CODE.matcher(text).results().map(MatchResult::group).findFirst();
  }
}
