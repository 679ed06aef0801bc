package dev.repeatlimit.runtime.internal.key;

/** A value cannot be part of a key. The message is the reason, without the value or its path. */
public final class KeyEncodingException extends RuntimeException {
  private static final long serialVersionUID = 1;

  KeyEncodingException(String reason) {
    super(reason, null, false, false);
  }
}
