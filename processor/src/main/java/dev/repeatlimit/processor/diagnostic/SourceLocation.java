package dev.repeatlimit.processor.diagnostic;

import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.AnnotationValue;
import javax.lang.model.element.Element;
import org.jspecify.annotations.Nullable;

/**
 * The element, annotation or annotation value that a diagnostic is reported on.
 *
 * @param messagePrefix the text that precedes each message at this location
 */
public record SourceLocation(
    Element element,
    @Nullable AnnotationMirror annotation,
    @Nullable AnnotationValue value,
    String messagePrefix) {
  public static SourceLocation of(Element element) {
    return new SourceLocation(element, null, null, "");
  }

  /** Returns this location with {@code expression} quoted before each message. */
  public SourceLocation withExpression(String expression) {
    return new SourceLocation(
        element, annotation, value, '"' + expression.replaceAll("\\R", " ") + "\": ");
  }
}
