package dev.repeatlimit.runtime;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Converts results to bytes and back, for {@code REPLAY}. */
public interface ResultCodec {
  /**
   * Returns the converter for the declared result {@code type}. Called when an operation is built.
   */
  Converter converterFor(Type type);

  /** Converts the results of one type. It never receives a null result. */
  interface Converter {
    /**
     * Returns the bytes to store. Must throw if {@link #decode} would not return an equal value.
     */
    byte[] encode(Object result) throws Exception;

    /**
     * As {@link #encode(Object)}, but may stop and return null once it exceeds {@code maxBytes}.
     */
    default byte @Nullable [] encode(Object result, int maxBytes) throws Exception {
      return encode(result);
    }

    /** Returns a new copy of the result. */
    Object decode(byte[] bytes) throws Exception;
  }
}
