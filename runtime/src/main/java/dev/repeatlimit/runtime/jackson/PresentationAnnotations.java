package dev.repeatlimit.runtime.jackson;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * Identifies the Jackson annotations that shape an HTTP response, and not the object's structure.
 */
final class PresentationAnnotations {
  private PresentationAnnotations() {}

  /**
   * Whether {@code annotation} on {@code element} only affects presentation. {@code @JsonIgnore}
   * and write-only properties do not count, so that a secret is never stored.
   */
  static boolean isPresentation(
      @Nullable Annotation annotation, @Nullable AnnotatedElement element) {
    return switch (annotation) {
      case null -> false;
      case JsonIgnoreProperties ignored -> ignored.allowGetters();
      case JsonProperty property ->
          element instanceof Method getter
              && getter.getParameterCount() == 0
              && property.access() != JsonProperty.Access.WRITE_ONLY;
      default ->
          switch (annotation.annotationType().getSimpleName()) {
            case "JsonFormat",
                "JsonInclude",
                "JsonFilter",
                "JsonRawValue",
                "JsonGetter",
                "JsonAppend",
                "JsonUnwrapped" ->
                true;
            case "JsonSerialize", "JsonDeserialize" -> !(element instanceof Class);
            default -> false;
          };
    };
  }

  /** Returns {@code access} without a read-only restriction. */
  static JsonProperty.@Nullable Access ignoreReadOnly(JsonProperty.@Nullable Access access) {
    return access == JsonProperty.Access.READ_ONLY ? JsonProperty.Access.AUTO : access;
  }
}
