package dev.repeatlimit.processor.reader;

import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.ValidationException;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.model.ReturnKind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Checks, as far as declarations show, that a stored result can be deserialized as its type. */
final class ReplayTypeValidator {
  private static final int MAX_DEPTH = 32;
  private static final Pattern JDK_VALUE_TYPES =
      Pattern.compile("java\\.lang\\.Void|java\\.net\\.URI|java\\.util\\.(Locale|Currency)");
  private static final Pattern CREATOR_ANNOTATIONS =
      Pattern.compile(
          ".*\\.(JsonCreator|JsonDeserialize|JsonTypeInfo|JsonProperty|JsonValue|Jacksonized|ConstructorProperties)");

  private final Mirrors mirrors;
  private final List<TypeMirror> visited = new ArrayList<>();

  private ReplayTypeValidator(Mirrors mirrors) {
    this.mirrors = mirrors;
  }

  static TypeMirror check(TypeMirror result, Mirrors mirrors) {
    if (Mirrors.containsType(result, type -> type.getKind() == TypeKind.TYPEVAR)) {
      throw new ValidationException(
          DiagnosticCode.NOT_REPLAYABLE,
          Mirrors.describe(result),
          "a type variable is unknown at run time. Declare a concrete result type");
    }
    boolean isResponse = Mirrors.getQualifiedName(result).equals(ReturnKind.RESPONSE_ENTITY);
    new ReplayTypeValidator(mirrors)
        .check(
            isResponse ? mirrors.getTypeArgument(result, ReturnKind.RESPONSE_ENTITY, 0) : result,
            "result",
            0);
    return result;
  }

  private void check(TypeMirror declared, String path, int depth) {
    TypeMirror type = mirrors.getBounds(declared).getFirst();
    if (depth > MAX_DEPTH
        || Mirrors.exceedsNestingLimit(type)
        || KeyTypeValidator.isSimple(type, mirrors)
        || JDK_VALUE_TYPES.matcher(Mirrors.getQualifiedName(type)).matches()
        || visited.stream().anyMatch(visitedType -> mirrors.types.isSameType(visitedType, type))) {
      return;
    }
    visited.add(type);
    List<TypeMirror> elementTypes = mirrors.getElementTypes(type);
    if (elementTypes != null) {
      elementTypes.forEach(elementType -> check(elementType, path + "[]", depth + 1));
      return;
    }
    TypeElement element = Mirrors.asTypeElement(type);
    if (hasJacksonCreator(element) || isJacksonTree(element)) {
      return;
    }
    String description = path + " (" + Mirrors.describe(declared) + ")";
    if (Mirrors.isJdkType(element)
        || element.getKind().isInterface()
        || Mirrors.hasModifier(element, Modifier.ABSTRACT)) {
      throw new ValidationException(
          DiagnosticCode.NOT_REPLAYABLE,
          description,
          "its class is not known from the declaration. Declare a record or a bean");
    } else if (element.getKind() != ElementKind.RECORD
        && ElementFilter.constructorsIn(element.getEnclosedElements()).stream()
            .noneMatch(constructor -> constructor.getParameters().isEmpty())) {
      throw new ValidationException(
          DiagnosticCode.NOT_REPLAYABLE,
          description,
          "it cannot be instantiated. Add a constructor with no arguments or a @JsonCreator, or make it a record");
    }
    for (VariableElement field : mirrors.getInstanceFields(element)) {
      if (!Mirrors.hasModifier(field, Modifier.TRANSIENT) && !hasJacksonCreator(field)) {
        check(
            mirrors.getMemberType((DeclaredType) type, field),
            path + "." + field.getSimpleName(),
            depth + 1);
      }
    }
  }

  private static boolean isJacksonTree(TypeElement type) {
    return type.getQualifiedName()
        .toString()
        .matches(".*\\.jackson\\.databind\\.(JsonNode|node\\..*)");
  }

  private static boolean hasJacksonCreator(Element element) {
    Stream<Element> creators =
        element.getEnclosedElements().stream()
            .filter(member ->
                member.getKind() == ElementKind.CONSTRUCTOR
                    || (member.getKind() == ElementKind.METHOD
                        && Mirrors.hasModifier(member, Modifier.STATIC)))
            .flatMap(member ->
                Stream.<Element>concat(
                    Stream.of(member), ((ExecutableElement) member).getParameters().stream()));
    return Stream.concat(Stream.of(element), creators)
        .flatMap(each -> each.getAnnotationMirrors().stream())
        .anyMatch(annotation ->
            CREATOR_ANNOTATIONS.matcher(Mirrors.getQualifiedName(annotation)).matches());
  }
}
