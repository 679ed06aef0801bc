package dev.repeatlimit.runtime;

/** The key is missing or over a limit. The message names the path, never a value. Nothing ran. */
public final class InvalidKeyException extends IdempotencyException {
  private static final long serialVersionUID = 1;

  InvalidKeyException(String operation, String path, String reason) {
    super(operation, operation + ": \"" + path + "\" " + reason);
  }
}
