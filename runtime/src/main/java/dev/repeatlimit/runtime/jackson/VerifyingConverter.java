package dev.repeatlimit.runtime.jackson;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.runtime.ResultCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Stores a result only if it is read back with the same value. */
final class VerifyingConverter implements ResultCodec.Converter {
  /**
   * Precedes JSON that was written without presentation annotations. No JSON text starts with it.
   */
  private static final byte PLAIN_MARKER = '~';

  private final JsonBinding annotatedBinding;
  private final JsonBinding plainBinding;
  private volatile boolean prefersPlain;

  VerifyingConverter(Type type, JsonBinding.Factory factory) {
    annotatedBinding = factory.create(type, false);
    plainBinding = factory.create(type, true);
  }

  @Override
  public byte[] encode(Object result) throws Exception {
    return requireNonNull(encode(result, Integer.MAX_VALUE));
  }

  @Override
  public byte @Nullable [] encode(Object result, int maxBytes) throws Exception {
    boolean plainFirst = prefersPlain;
    try {
      return encodeAndVerify(result, maxBytes, plainFirst);
    } catch (Exception _) {
      byte[] bytes = encodeAndVerify(result, maxBytes, !plainFirst);
      prefersPlain = !plainFirst;
      return bytes;
    }
  }

  private byte @Nullable [] encodeAndVerify(Object result, int maxBytes, boolean plain)
      throws IOException, IllegalAccessException {
    BoundedBuffer buffer = new BoundedBuffer(maxBytes);
    try {
      if (plain) {
        buffer.write(PLAIN_MARKER);
      }
      (plain ? plainBinding : annotatedBinding).write(result, buffer);
    } catch (IOException | RuntimeException failure) {
      if (buffer.overflowed) {
        return null;
      }
      throw failure;
    }
    byte[] bytes = buffer.bytes.toByteArray();
    DeepComparator.requireEqual(result, decode(bytes));
    return bytes;
  }

  @Override
  public Object decode(byte[] bytes) throws IOException {
    return bytes.length > 0 && bytes[0] == PLAIN_MARKER
        ? plainBinding.read(bytes, 1)
        : annotatedBinding.read(bytes, 0);
  }

  /** Throws instead of growing past its limit. */
  private static final class BoundedBuffer extends OutputStream {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final int maxBytes;
    private boolean overflowed;

    BoundedBuffer(int maxBytes) {
      this.maxBytes = maxBytes;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      if (length > maxBytes - bytes.size()) {
        overflowed = true;
        throw new IOException("the result is over the limit of " + maxBytes + " bytes");
      }
      bytes.write(source, offset, length);
    }
  }
}
