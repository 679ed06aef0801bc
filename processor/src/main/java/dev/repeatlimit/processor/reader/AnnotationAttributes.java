package dev.repeatlimit.processor.reader;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.processor.diagnostic.SourceLocation;
import dev.repeatlimit.processor.mirror.CompilerQuirks;
import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.AnnotationValue;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/** The attribute values of one {@code @RepeatExecuteLimit}, and their source locations. */
final class AnnotationAttributes {
  private final ExecutableElement method;
  private final AnnotationMirror annotation;
  private final Map<String, AnnotationValue> explicitValues = new HashMap<>();
  private final Map<String, AnnotationValue> allValues = new TreeMap<>();

  AnnotationAttributes(ExecutableElement method, Mirrors mirrors) {
    this.method = method;
    this.annotation =
        requireNonNull(Mirrors.findAnnotation(method, RepeatExecuteLimit.class.getName()));
    annotation
        .getElementValues()
        .forEach((name, value) -> explicitValues.put(name.getSimpleName().toString(), value));
    mirrors
        .elements
        .getElementValuesWithDefaults(annotation)
        .forEach((name, value) -> allValues.put(name.getSimpleName().toString(), value));
  }

  /** Returns false while a value is missing or refers to a constant that is not generated yet. */
  boolean isResolved() {
    return allValues.containsKey("keys")
        && explicitValues.values().stream().noneMatch(CompilerQuirks::isUnresolved);
  }

  boolean isExplicit(String name) {
    return explicitValues.containsKey(name);
  }

  String getString(String name) {
    return (String) getValue(name);
  }

  long getLong(String name) {
    return ((Number) getValue(name)).longValue();
  }

  <E extends Enum<E>> E getEnum(String name, Class<E> type) {
    return Enum.valueOf(type, ((VariableElement) getValue(name)).getSimpleName().toString());
  }

  List<TypeMirror> getTypes(String name) {
    return getValues(name).stream().map(value -> (TypeMirror) value.getValue()).toList();
  }

  List<AnnotationValue> getValues(String name) {
    return getValue(name) instanceof List<?> values
        ? values.stream().map(AnnotationValue.class::cast).toList()
        : List.of(requireNonNull(allValues.get(name)));
  }

  /** Returns a list that is equal for two annotations with the same effective values. */
  List<Object> getNormalizedValues() {
    List<Object> normalized = new ArrayList<>(List.of(isExplicit("fingerprint")));
    allValues
        .keySet()
        .forEach(name ->
            normalized.add(
                getValues(name).stream().map(value -> String.valueOf(value.getValue())).toList()));
    return normalized;
  }

  /** Returns the location of attribute {@code name}, or of the annotation if it is omitted. */
  SourceLocation locateAttribute(String name) {
    return locateValue(explicitValues.get(name));
  }

  SourceLocation locateAnnotation() {
    return locateValue(null);
  }

  SourceLocation locateValue(@Nullable AnnotationValue value) {
    return new SourceLocation(method, annotation, value, "");
  }

  private Object getValue(String name) {
    return requireNonNull(allValues.get(name)).getValue();
  }
}
