package dev.repeatlimit.processor.mirror;

import com.palantir.javapoet.ClassName;

/** The classes that generated code calls. The processor itself does not depend on them. */
public final class RuntimeNames {
  private static final String RUNTIME = "dev.repeatlimit.runtime";

  public static final ClassName IDEMPOTENCY = ClassName.get(RUNTIME, "Idempotency");
  public static final ClassName WRAPPER = ClassName.get(RUNTIME + ".wrapper", "IdempotentWrapper");
  public static final ClassName WRAPPER_SUPPORT =
      ClassName.get(RUNTIME + ".wrapper", "WrapperSupport");
  public static final ClassName PROPERTY_SINK =
      ClassName.get(RUNTIME + ".wrapper", "PropertyReader", "PropertySink");

  public static final ClassName OPERATION = ClassName.get(RUNTIME, "Operation");
  public static final ClassName CALL = ClassName.get(RUNTIME, "Call");
  public static final ClassName KEY_WRITER = ClassName.get(RUNTIME, "KeyWriter");
  public static final ClassName RESULT_TYPE = ClassName.get(RUNTIME, "ResultType");
  public static final ClassName REACTOR_CALLS = ClassName.get(RUNTIME + ".reactor", "ReactorCalls");

  /** Declared in {@code java.compiler}, which a user's module may not read. */
  public static final String GENERATED_ANNOTATION = "javax.annotation.processing.Generated";

  private RuntimeNames() {}

  /** Whether {@code headerName} is a header whose value {@code KeyWriter} unquotes. */
  public static boolean isIdempotencyKeyHeader(String headerName) {
    return headerName.matches("(?i)(x-)?idempotency-key");
  }
}
