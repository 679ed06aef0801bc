package dev.repeatlimit.runtime.internal.key;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The identity of one call, computed before its method runs.
 *
 * @param fingerprint empty if the call has none
 * @param format1 the same call as stored format 1 identifies it, or null if that is the same
 */
public record ClaimRequest(String key, String fingerprint, @Nullable ClaimRequest format1) {
  /** Whether {@code storedFingerprint} shows that the key was used for another request. */
  public boolean hasFingerprintMismatch(String storedFingerprint) {
    return !fingerprint.isEmpty()
        && !storedFingerprint.isEmpty()
        && !storedFingerprint.equals(fingerprint)
        && (format1 == null || format1.hasFingerprintMismatch(storedFingerprint));
  }

  /** Returns this request with {@code resolver} applied to its keys. */
  public ClaimRequest resolveKeys(UnaryOperator<String> resolver) {
    return new ClaimRequest(
        resolver.apply(key), fingerprint, format1 == null ? null : format1.resolveKeys(resolver));
  }

  /** Returns the other key under which format 1 stored this call, or null if there is none. */
  public @Nullable String getFormat1Key() {
    return format1 == null || format1.key.equals(key) ? null : format1.key;
  }
}
