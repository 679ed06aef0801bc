package dev.repeatlimit.runtime.jackson;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Type;

/** The part of a Jackson mapper that the codec needs, because the two Jacksons share no type. */
interface JsonBinding {
  /** Writes {@code result} as JSON. */
  void write(Object result, OutputStream output) throws IOException;

  /** Reads the JSON in {@code bytes} from {@code offset} on. */
  Object read(byte[] bytes, int offset) throws IOException;

  /** Creates the bindings of one Jackson version. */
  interface Factory {
    /**
     * Returns the binding for {@code type}, which may ignore the {@link PresentationAnnotations}.
     */
    JsonBinding create(Type type, boolean ignoresPresentation);
  }
}
