package dev.repeatlimit.runtime;

import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.key.KeyEscaper;

/** Evaluates a {@link Key}. */
final class ClaimRequests {
  private ClaimRequests() {}

  /**
   * Returns the stored key and fingerprint, with their format 1 form if that differs and is read.
   */
  static ClaimRequest create(
      String operation, String keyPrefix, Key key, boolean readsFormat1Keys) {
    KeyWriter writer = write(key, new KeyWriter(operation, keyPrefix, true));
    String keyText = writer.getKeyText();
    String storedKey =
        writer.hasWholeObject()
            ? KeyEscaper.toDigestKey(keyPrefix, keyText)
            : KeyEscaper.shorten(keyText);
    String fingerprint = writer.getFingerprint();
    ClaimRequest format1 = null;
    if (readsFormat1Keys && writer.hasQuotedHeader()) {
      KeyWriter verbatim = write(key, new KeyWriter(operation, keyPrefix, false));
      format1 =
          new ClaimRequest(
              KeyEscaper.shorten(verbatim.getKeyText()), verbatim.getFingerprint(), null);
    } else if (readsFormat1Keys && writer.hasWholeObject()) {
      format1 = new ClaimRequest(KeyEscaper.shorten(keyText), fingerprint, null);
    }
    return new ClaimRequest(storedKey, fingerprint, format1);
  }

  private static KeyWriter write(Key key, KeyWriter writer) {
    try {
      key.writeTo(writer);
      return writer;
    } catch (RuntimeException unchecked) {
      throw unchecked;
    } catch (Exception checked) {
      InvalidKeyException invalid = writer.createException("threw " + checked.getClass().getName());
      invalid.initCause(checked);
      throw invalid;
    }
  }
}
