package dev.repeatlimit.runtime;

import dev.repeatlimit.runtime.internal.key.ValueEncoder;
import org.jspecify.annotations.Nullable;

/** Identifies one call of an operation. Generated code writes it from the key paths. */
@FunctionalInterface
public interface Key {
  /** Writes the parts. Called once, before the method runs. */
  void writeTo(KeyWriter key) throws Exception;

  /**
   * The key that generated code makes from paths with these values. A record or bean is given as a
   * map of its properties, and a null that {@code ?.} allows as {@link #NULL}.
   */
  static Key of(Object... parts) {
    return key -> {
      for (int i = 0; i < parts.length; i++) {
        key.part(KeyWriter.getPositionalPath(i)).add(parts[i]);
      }
    };
  }

  /** Represents a part that is intentionally null. */
  Object NULL = ValueEncoder.NULL_MARKER;

  /** Returns this key with {@code values} that must be equal when it is used again. */
  default Key withFingerprint(@Nullable Object... values) {
    return key -> {
      writeTo(key);
      key.beginFingerprint();
      for (Object value : values) {
        key.part("fingerprint").addNullable(value);
      }
    };
  }
}
