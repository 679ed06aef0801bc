package dev.repeatlimit.runtime.internal.key;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Formats scalar values identically in every JVM, locale and time zone. */
final class ScalarFormatter {
  private ScalarFormatter() {}

  /** Returns the text of {@code value}, or null if it is not a scalar. */
  static @Nullable String format(Object value) {
    return switch (value) {
      case BigDecimal decimal -> formatDecimal(decimal);
      case BigInteger integer -> formatDecimal(new BigDecimal(integer));
      case Double number -> formatFloatingPoint(number, false);
      case Float number -> formatFloatingPoint(number, true);
      case Enum<?> constant -> constant.name();
      case byte[] bytes -> {
        KeyLimits.requireSize(bytes.length);
        yield HexFormat.of().formatHex(bytes);
      }
      case java.util.Date date -> formatDate(date);
      case Short _, Byte _, UUID _, Boolean _, Character _, ZoneId _, CharSequence _ ->
          value.toString();
      case TemporalAccessor _, TemporalAmount _
          when value.getClass().getName().startsWith("java.time.") ->
          value.toString();
      default -> null;
    };
  }

  @SuppressWarnings("JavaUtilDate")
  private static String formatDate(java.util.Date date) {
    try {
      return date.toInstant().toString(); // Keeps the nanoseconds of a java.sql.Timestamp.
    } catch (UnsupportedOperationException _) {
      // A java.sql.Date or Time is a local value, so its instant depends on the time zone.
      long millis = Math.floorMod(date.getTime(), 1000);
      return millis == 0 ? date.toString() : date + "." + Long.toString(1000 + millis).substring(1);
    }
  }

  /**
   * Returns the fewest digits that parse to {@code value}. Stored keys depend on this algorithm.
   */
  private static String formatFloatingPoint(double value, boolean isFloat) {
    if (!Double.isFinite(value)) {
      return Double.toString(value);
    }
    BigDecimal exact = new BigDecimal(value);
    for (int digitCount = isFloat ? 6 : 15; ; digitCount++) {
      String text = formatDecimal(exact.round(new MathContext(digitCount, RoundingMode.HALF_EVEN)));
      if ((isFloat ? (double) Float.parseFloat(text) : Double.parseDouble(text)) == value) {
        return text;
      }
    }
  }

  private static String formatDecimal(BigDecimal value) {
    if (value.signum() == 0) {
      return "0";
    }
    // Checked first, because 1E+999999999 is a small object with a very long text.
    KeyLimits.requireSize(
        Math.max(value.unscaledValue().bitLength() * 3L / 10, Math.abs((long) value.scale())));
    String text = value.toPlainString();
    if (value.scale() <= 0) {
      return text;
    }
    // Trimmed as text, because stripTrailingZeros takes quadratic time.
    int end = text.length();
    while (text.charAt(end - 1) == '0') {
      end--;
    }
    return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end);
  }
}
