package dev.repeatlimit.runtime.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;

/** SHA-256 digests of text, in the two stored forms. */
public final class Digests {
  private Digests() {}

  /** Returns all 256 bits, as 64 hexadecimal digits. */
  public static String toHexDigest(String text) {
    return HexFormat.of().formatHex(computeSha256(text));
  }

  /** Returns the first 144 bits, as 24 Base64url characters. */
  public static String toBase64Digest(String text) {
    return Base64.getUrlEncoder().encodeToString(Arrays.copyOf(computeSha256(text), 18));
  }

  private static byte[] computeSha256(String text) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM supports SHA-256", e);
    }
  }
}
