package dev.repeatlimit.runtime.internal.key;

import dev.repeatlimit.runtime.wrapper.PropertyReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Encodes one value, so that equal values give the same text and different values never do. */
public final class ValueEncoder {
  /** Represents a null that is an intended part of a key. */
  public static final Object NULL_MARKER = new Object();

  private final StringBuilder output = new StringBuilder(64);
  private final PropertyReader reader;
  private final PropertyReader.PropertySink propertySink = this::encodeProperty;
  private long byteCount;
  private int depth;
  private boolean hasWholeObject;

  /** Whether the current object has no property in {@link #output} yet. */
  private boolean awaitsFirstProperty;

  /** Creates an encoder for a value that follows {@code byteCount} bytes of key material. */
  public ValueEncoder(PropertyReader reader, int byteCount) {
    this.reader = reader;
    this.byteCount = byteCount;
  }

  /** Returns the text of {@code value}, or throws a {@link KeyEncodingException}. */
  public String encodeToText(@Nullable Object value) {
    encode(value);
    return output.toString();
  }

  /** Returns the size of the key material, including the encoded value. */
  public int getByteCount() {
    return (int) byteCount;
  }

  /** Whether the encoded value was or contained a record, a bean or a map. */
  public boolean hasWholeObject() {
    return hasWholeObject;
  }

  /** Whether {@code value} cannot identify a call by itself. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean isBlank(@Nullable Object value) {
    return switch (value) {
      case null -> true;
      case CharSequence _, Character _ -> value.toString().isBlank();
      case byte[] bytes -> bytes.length == 0;
      default -> {
        Optional<?> optional = toOptional(value);
        yield optional == null ? value == NULL_MARKER : isBlank(optional.orElse(null));
      }
    };
  }

  @SuppressWarnings("ReferenceEquality")
  private void encode(@Nullable Object value) {
    if (value instanceof String text) {
      appendText(text);
    } else if (value instanceof Long || value instanceof Integer) {
      int start = output.length();
      addBytes(output.append(((Number) value).longValue()).length() - start);
    } else if (value == null || value == NULL_MARKER) {
      output.append('~');
      addBytes(1);
    } else if (!encodeObject(value)) {
      encodeOtherType(value);
    }
  }

  private void appendText(String text) {
    KeyLimits.requireSize(byteCount + text.length());
    addBytes(KeyEscaper.appendValue(output, text));
  }

  /** Tried first, because the reader compares exact classes, which is faster than interfaces. */
  private boolean encodeObject(Object value) {
    awaitsFirstProperty = true;
    boolean isKnown = reader.readProperties(value, propertySink);
    if (isKnown) {
      beginObjectIfPending();
      output.append(')');
      depth--;
    }
    awaitsFirstProperty = false;
    return isKnown;
  }

  private boolean beginObjectIfPending() {
    boolean isPending = awaitsFirstProperty;
    if (isPending) {
      awaitsFirstProperty = false;
      hasWholeObject = true;
      increaseDepth();
      output.append('(');
    }
    return isPending;
  }

  private void encodeProperty(String name, @Nullable Object value) {
    if (!beginObjectIfPending()) {
      output.append(',');
    }
    output.append(name).append('=');
    encode(value);
  }

  private void encodeOtherType(Object value) {
    String text = ScalarFormatter.format(value);
    if (text == null) {
      increaseDepth();
      encodeContainer(value);
      depth--;
    } else if (value instanceof byte[] bytes) {
      KeyEscaper.appendValue(output, text);
      addBytes(bytes.length);
    } else {
      appendText(text);
    }
  }

  private void increaseDepth() {
    if (++depth > KeyLimits.MAX_DEPTH) {
      throw new KeyEncodingException(
          "is nested more than " + KeyLimits.MAX_DEPTH + " levels deep, or contains itself");
    }
    addBytes(1);
  }

  private void encodeContainer(Object value) {
    switch (Objects.<Object>requireNonNullElse(toOptional(value), value)) {
      case Optional<?> optional when optional.isEmpty() -> output.append("~~");
      case Optional<?> optional when toOptional(optional.get()) != null ->
          encodeOrdered(optional.stream().iterator());
      case Optional<?> optional -> encode(optional.get());
      // A priority queue iterates in an order that depends on its history.
      case PriorityQueue<?> _, PriorityBlockingQueue<?> _ ->
          encodeUnordered((Collection<?>) value, this::encode);
      case List<?> _, Queue<?> _ -> encodeOrdered(((Collection<?>) value).iterator());
      case Collection<?> elements -> encodeUnordered(elements, this::encode);
      case Map<?, ?> map -> {
        hasWholeObject = true;
        encodeUnordered(map.entrySet(), this::encodeEntry);
      }
      default -> encodeOrdered(iterateArray(value));
    }
  }

  private void encodeOrdered(Iterator<?> elements) {
    output.append('[');
    while (elements.hasNext()) {
      encode(elements.next());
      if (elements.hasNext()) {
        output.append(',');
      }
    }
    output.append(']');
  }

  private <T> void encodeUnordered(Collection<T> elements, Consumer<T> encoder) {
    int start = output.length();
    List<String> texts = new ArrayList<>();
    for (T element : elements) {
      encoder.accept(element);
      texts.add(output.substring(start));
      output.setLength(start);
    }
    Collections.sort(texts);
    output.append('(').append(String.join(",", texts).replace('\0', '=')).append(')');
  }

  private void encodeEntry(Map.Entry<?, ?> entry) {
    encode(entry.getKey());
    output.append(
        '\0'); // Replaces '=' while sorting, so that entries sort by key as properties do.
    encode(entry.getValue());
  }

  private void addBytes(int count) {
    byteCount += Math.max(1, count);
    KeyLimits.requireSize(byteCount);
  }

  @SuppressWarnings("NullableOptional") // Null if value is not an optional.
  private static @Nullable Optional<?> toOptional(Object value) {
    return switch (value) {
      case Optional<?> optional -> optional;
      case OptionalInt optional -> optional.stream().boxed().findAny();
      case OptionalLong optional -> optional.stream().boxed().findAny();
      case OptionalDouble optional -> optional.stream().boxed().findAny();
      default -> null;
    };
  }

  private static Iterator<?> iterateArray(Object value) {
    return switch (value) {
      case Object[] array -> Arrays.asList(array).iterator();
      case int[] array -> Arrays.stream(array).iterator();
      case long[] array -> Arrays.stream(array).iterator();
      case double[] array -> Arrays.stream(array).iterator();
      case float[] array -> iterateIndexes(array.length, i -> array[i]);
      case short[] array -> iterateIndexes(array.length, i -> array[i]);
      case char[] array -> iterateIndexes(array.length, i -> array[i]);
      case boolean[] array -> iterateIndexes(array.length, i -> array[i]);
      default ->
          throw new KeyEncodingException(
              "contains a "
                  + value.getClass().getName()
                  + ", whose state the key cannot read. Name the properties that identify the call");
    };
  }

  private static Iterator<?> iterateIndexes(int length, IntFunction<?> element) {
    return IntStream.range(0, length).mapToObj(element).iterator();
  }
}
