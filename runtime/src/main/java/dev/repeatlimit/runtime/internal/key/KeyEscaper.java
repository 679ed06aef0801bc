package dev.repeatlimit.runtime.internal.key;

import java.util.HexFormat;

/** Percent-escapes the characters that have a meaning in a stored key, and shortens long keys. */
public final class KeyEscaper {
  private static final int READABLE_PREFIX_LENGTH = 120;
  private static final boolean[] RESERVED_IN_NAMES = createReservedTable("%:{}#");
  private static final boolean[] RESERVED_IN_VALUES = createReservedTable("%:{}#[](),=~'");
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private KeyEscaper() {}

  /** Escapes a namespace or an operation name. */
  public static String escapeName(String name) {
    StringBuilder output = new StringBuilder();
    appendEscaped(output, name, RESERVED_IN_NAMES);
    return output.toString();
  }

  /** Returns {@code keyText}, or its beginning and its digest if it is too long. */
  public static String shorten(String keyText) {
    return keyText.length() <= KeyLimits.MAX_STORED_LENGTH
        ? keyText
        : truncate(keyText) + '#' + Digests.toHexDigest(keyText);
  }

  /** Returns a key that shows {@code keyPrefix} and none of the values in {@code keyText}. */
  public static String toDigestKey(String keyPrefix, String keyText) {
    return truncate(keyPrefix) + ":#" + Digests.toHexDigest(keyText);
  }

  private static String truncate(String text) {
    return text.length() <= READABLE_PREFIX_LENGTH
        ? text
        : text.substring(
            0,
            READABLE_PREFIX_LENGTH
                - (Character.isLowSurrogate(text.charAt(READABLE_PREFIX_LENGTH)) ? 1 : 0));
  }

  /** Whether {@code value} is short ASCII text that needs no escaping, as most IDs are. */
  public static boolean isShortAndPlain(String value) {
    if (value.isEmpty() || value.length() > KeyLimits.MAX_STORED_LENGTH) {
      return false;
    }
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c >= RESERVED_IN_VALUES.length || RESERVED_IN_VALUES[c]) {
        return false;
      }
    }
    return true;
  }

  /** Appends {@code text} escaped, and returns its unescaped size in UTF-8. */
  static int appendValue(StringBuilder output, String text) {
    if (text.isEmpty()) {
      output.append("''");
      return 0;
    }
    return appendEscaped(output, text, RESERVED_IN_VALUES);
  }

  private static int appendEscaped(StringBuilder output, String text, boolean[] reserved) {
    int length = text.length();
    int byteCount = length;
    int copiedLength = 0;
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      if (c < reserved.length) {
        if (reserved[c]) {
          output.append(text, copiedLength, i).append('%').append(HEX.toHexDigits((byte) c));
          copiedLength = i + 1;
        }
      } else if (!Character.isSurrogate(c)) {
        byteCount += c < 0x800 ? 1 : 2;
      } else if (Character.isSupplementaryCodePoint(text.codePointAt(i))) {
        byteCount += 2;
        i++;
      } else {
        // UTF-8 would encode every unpaired surrogate as the same '?'.
        output.append(text, copiedLength, i).append("%u").append(HEX.toHexDigits(c));
        copiedLength = i + 1;
        byteCount += 2;
      }
    }
    output.append(copiedLength == 0 ? text : text.substring(copiedLength));
    return byteCount;
  }

  private static boolean[] createReservedTable(String characters) {
    boolean[] table = new boolean[128];
    for (char c = 0; c < table.length; c++) {
      table[c] = Character.isISOControl(c) || characters.indexOf(c) >= 0;
    }
    return table;
  }
}
