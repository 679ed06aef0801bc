package dev.repeatlimit.runtime;

import dev.repeatlimit.runtime.internal.key.Digests;
import dev.repeatlimit.runtime.internal.key.KeyEncodingException;
import dev.repeatlimit.runtime.internal.key.KeyEscaper;
import dev.repeatlimit.runtime.internal.key.KeyLimits;
import dev.repeatlimit.runtime.internal.key.ValueEncoder;
import dev.repeatlimit.runtime.wrapper.PropertyReader;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Collects the parts of a key, and then those of its fingerprint. Generated code uses it. */
public final class KeyWriter {
  private static final String[] POSITIONAL_PATHS =
      IntStream.range(0, 16).mapToObj(i -> "part " + (i + 1)).toArray(String[]::new);

  private final String operation;
  private final boolean unquotesHeaders;
  private PropertyReader reader = (_, _) -> false;
  private String path = "";
  private @Nullable String firstBlankPath;
  private boolean hasContent;
  private boolean hasWholeObject;
  private boolean hasQuotedHeader;
  private int byteCount;

  // Concatenation is faster than a builder for a few short parts, so only long text moves to one.
  private @Nullable StringBuilder flushedText;
  private String text;
  private boolean separatorPending;
  private int operandStart = -1;

  /** The complete key, once the fingerprint has begun. */
  private @Nullable String completedKey;

  KeyWriter(String operation, String prefix, boolean unquotesHeaders) {
    this.operation = operation;
    this.text = prefix;
    this.unquotesHeaders = unquotesHeaders;
  }

  /** Whether {@code ?:} skips {@code value}: it is null, empty text or an empty optional. */
  public static boolean isMissing(@Nullable Object value) {
    return value == null
        || (value instanceof CharSequence chars && chars.isEmpty())
        || (value instanceof Optional<?> optional && optional.isEmpty());
  }

  /** Sets the reader for records and beans. */
  public void setPropertyReader(PropertyReader reader) {
    this.reader = reader;
  }

  /** Starts the next part. Error messages quote {@code path}. */
  public KeyWriter part(String path) {
    this.path = path;
    operandStart = -1;
    if (separatorPending) {
      append("");
    }
    separatorPending = true;
    return this;
  }

  /** Returns {@code value}, or throws an {@link InvalidKeyException} if it is null. */
  public <T> T require(@Nullable T value) {
    if (value == null) {
      throw createException(
          "is null, or passes through a null. Pass a value, or allow null with ?. or ?:");
    }
    return value;
  }

  /** Returns an {@code Idempotency-Key} header without the quotes and escapes of its IETF form. */
  public @Nullable String unquoteHeader(@Nullable String header) {
    if (!unquotesHeaders
        || header == null
        || header.length() < 2
        || !header.startsWith("\"")
        || !header.endsWith("\"")) {
      return header;
    }
    hasQuotedHeader = true;
    String value = header.substring(1, header.length() - 1).replaceAll("\\\\([\"\\\\])", "$1");
    if (value.isBlank() && completedKey == null) {
      throw createException("is a quoted header with no value");
    }
    return value;
  }

  /** As {@link #unquoteHeader(String)}, for an optional header. */
  public Optional<String> unquoteHeader(Optional<String> header) {
    return header.map(this::unquoteHeader);
  }

  /** Appends {@code value}, which must not be null, to the current part. */
  public KeyWriter add(@Nullable Object value) {
    return addNullable(require(value));
  }

  /** As {@link #add(Object)}, without boxing. */
  public KeyWriter add(long value) {
    operandStart = endOperand("");
    text = separatorPending ? text + ':' + value : text + value;
    separatorPending = false;
    addBytes(text.length() - operandStart);
    hasContent |= completedKey == null;
    return this;
  }

  /** As {@link #add(Object)}. This overload keeps a character from being widened to a number. */
  public KeyWriter add(char value) {
    return addNullable(value);
  }

  /** Appends {@code value} to the current part. */
  public KeyWriter addNullable(@Nullable Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return add(((Number) value).longValue());
    }
    operandStart = endOperand("");
    append(encode(value));
    if (completedKey == null && !hasContent) {
      hasContent = !ValueEncoder.isBlank(value);
      if (firstBlankPath == null) {
        firstBlankPath = path;
      }
    }
    return this;
  }

  /** Appends the constant {@code literal} to the current part. */
  public KeyWriter addLiteral(String literal) {
    String encoded = encode(literal);
    endOperand(encoded);
    operandStart = -1;
    append(encoded);
    return this;
  }

  /** Completes the key. The parts that follow are its fingerprint. */
  public void beginFingerprint() {
    if (completedKey == null) {
      completedKey = getText();
      flushedText = null;
      text = "";
      separatorPending = false;
      operandStart = -1;
      byteCount = 0;
    }
  }

  /**
   * Brackets the last value unless {@code nextLiteral} delimits it, so that {@code a_b} joined to
   * {@code c} differs from {@code a} joined to {@code b_c}.
   *
   * @return the index in {@link #text} at which the next value will start
   */
  private int endOperand(String nextLiteral) {
    if (operandStart >= 0
        && (text + nextLiteral).indexOf(nextLiteral, operandStart) != text.length()) {
      text = text.substring(0, operandStart) + '[' + text.substring(operandStart) + ']';
    }
    if (text.length() > KeyLimits.MAX_STORED_LENGTH) {
      flushedText = flushedText == null ? new StringBuilder(text) : flushedText.append(text);
      text = "";
    }
    return text.length() + (separatorPending ? 1 : 0);
  }

  private void append(String encoded) {
    text = separatorPending ? text + ':' + encoded : text + encoded;
    separatorPending = false;
  }

  private String encode(@Nullable Object value) {
    if (value instanceof String plain && KeyEscaper.isShortAndPlain(plain)) {
      addBytes(plain.length());
      return plain;
    }
    try {
      ValueEncoder encoder = new ValueEncoder(reader, byteCount);
      String encoded = encoder.encodeToText(value);
      byteCount = encoder.getByteCount();
      hasWholeObject |= completedKey == null && encoder.hasWholeObject();
      return encoded;
    } catch (KeyEncodingException failure) {
      throw createException(String.valueOf(failure.getMessage()));
    }
  }

  private void addBytes(int count) {
    byteCount += count;
    if (byteCount > KeyLimits.MAX_BYTES) {
      throw createException(KeyLimits.TOO_LARGE);
    }
  }

  private String getText() {
    if (separatorPending) {
      append("");
    }
    return flushedText == null ? text : flushedText + text;
  }

  /** Returns the readable text of the key, at any length. */
  String getKeyText() {
    if (!hasContent && firstBlankPath != null) {
      throw new InvalidKeyException(
          operation, firstBlankPath, "is null or blank, and no other part of the key has a value");
    }
    return completedKey == null ? getText() : completedKey;
  }

  /** Returns the digest of the fingerprint, or empty text if there is none. */
  String getFingerprint() {
    return completedKey == null ? "" : Digests.toBase64Digest(getText());
  }

  boolean hasWholeObject() {
    return hasWholeObject;
  }

  boolean hasQuotedHeader() {
    return hasQuotedHeader;
  }

  InvalidKeyException createException(String reason) {
    return new InvalidKeyException(operation, path, reason);
  }

  static String getPositionalPath(int index) {
    return index < POSITIONAL_PATHS.length ? POSITIONAL_PATHS[index] : "part " + (index + 1);
  }
}
