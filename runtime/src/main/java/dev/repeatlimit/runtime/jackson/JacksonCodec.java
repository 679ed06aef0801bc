package dev.repeatlimit.runtime.jackson;

import dev.repeatlimit.runtime.ResultCodec;
import java.lang.reflect.Type;

/**
 * Stores a result's fields as JSON. The declared type alone decides what is built from it: class
 * names in stored data are never followed. Each result is read back and compared before it is
 * stored, so a replay is never a different value.
 */
public final class JacksonCodec implements ResultCodec {
  private final JsonBinding.Factory bindings;

  private JacksonCodec(JsonBinding.Factory bindings) {
    this.bindings = bindings;
  }

  /** Uses Jackson 3 if it is present, or else Jackson 2. */
  public static JacksonCodec create() {
    if (isPresent("tools.jackson.databind.json.JsonMapper")) {
      return jackson3();
    } else if (isPresent("com.fasterxml.jackson.databind.json.JsonMapper")) {
      return jackson2();
    }
    throw new IllegalStateException(
        "JacksonCodec needs Jackson. Add the dependency tools.jackson.core:jackson-databind");
  }

  /** Uses Jackson 3, with the modules that it finds on the class path. */
  public static JacksonCodec jackson3() {
    return new JacksonCodec(new Jackson3());
  }

  /** Uses Jackson 2. Times and optionals need its modules jsr310 and jdk8 on the class path. */
  public static JacksonCodec jackson2() {
    return new JacksonCodec(new Jackson2());
  }

  @Override
  public Converter converterFor(Type type) {
    return new VerifyingConverter(type, bindings);
  }

  private static boolean isPresent(String className) {
    return JacksonCodec.class.getClassLoader().getResource(className.replace('.', '/') + ".class")
        != null;
  }
}
