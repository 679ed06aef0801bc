package dev.repeatlimit.runtime.internal.key;

/** The limits on keys. */
public final class KeyLimits {
  /** The longest stored key, in characters. A longer one is shortened. */
  public static final int MAX_STORED_LENGTH = 200;

  /** The reason for a key or fingerprint whose values are over the size limit. */
  public static final String TOO_LARGE = "is over the limit of 1 MiB of key material";

  /** The size limit of the values of a key, and separately of a fingerprint. */
  public static final int MAX_BYTES = 1 << 20;

  static final int MAX_DEPTH = 32;

  private KeyLimits() {}

  static void requireSize(long byteCount) {
    if (byteCount > MAX_BYTES) {
      throw new KeyEncodingException(TOO_LARGE);
    }
  }
}
