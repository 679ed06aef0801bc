package dev.repeatlimit.processor.reader;

import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.ValidationException;
import dev.repeatlimit.processor.mirror.Accessors;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.model.WrapperModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Checks that a type has a deterministic key encoding, and collects its records and beans. */
final class KeyTypeValidator {
  private static final String TRANSIENT_WARNING = "repeatlimit:transient";
  private static final int MAX_DEPTH = 32;
  private static final Pattern SIMPLE_TYPES =
      Pattern.compile(
          "java\\.lang\\.(Boolean|Character|Byte|Short|Integer|Long|Float|Double)|java\\.math\\.Big(Integer|Decimal)"
              + "|java\\.util\\.(UUID|Optional(Int|Long|Double))"
              + "|java\\.time\\.(Instant|Duration|Period|Year|YearMonth|MonthDay|(Local|Offset|Zoned)(Date)?(Time)?)");
  private static final List<String> SIMPLE_SUPERTYPES =
      List.of("java.lang.CharSequence", "java.lang.Enum", "java.util.Date", "java.time.ZoneId");

  private final Mirrors mirrors;
  private final Accessors accessors;
  private final Map<String, WrapperModel.KeyObject> objects = new TreeMap<>();

  private boolean allowsTransientProperties;

  KeyTypeValidator(Mirrors mirrors, PackageElement fromPackage) {
    this.mirrors = mirrors;
    this.accessors = new Accessors(mirrors, fromPackage);
  }

  static boolean isSimple(TypeMirror type, Mirrors mirrors) {
    return type.getKind().isPrimitive()
        || SIMPLE_TYPES.matcher(Mirrors.getQualifiedName(type)).matches()
        || SIMPLE_SUPERTYPES.stream().anyMatch(parent -> mirrors.isSubtype(type, parent));
  }

  /** Whether {@code element} or its type suppresses the error for a transient property. */
  static boolean allowsTransientProperties(Element element) {
    return Mirrors.suppressesWarning(element, TRANSIENT_WARNING);
  }

  void setAllowsTransientProperties(boolean allowed) {
    allowsTransientProperties = allowed;
  }

  List<WrapperModel.KeyObject> getKeyObjects() {
    return List.copyOf(objects.values());
  }

  /** Returns whether values of the type can contain records or beans. */
  boolean check(TypeMirror type, String path) {
    return check(type, path, new ArrayList<>(), 0);
  }

  private boolean check(TypeMirror declared, String path, List<TypeMirror> visited, int depth) {
    List<TypeMirror> bounds = mirrors.getBounds(declared);
    if (bounds.stream().anyMatch(bound -> isSimple(bound, mirrors))) {
      return false;
    }
    TypeMirror type = bounds.getFirst();
    if (visited.stream().anyMatch(visitedType -> mirrors.types.isSameType(visitedType, type))) {
      return false;
    } else if (depth > MAX_DEPTH || Mirrors.exceedsNestingLimit(type)) {
      throw new ValidationException(
          DiagnosticCode.UNSTABLE_TYPE,
          path.split("\\.", 2)[0],
          "nested more than " + MAX_DEPTH + " levels deep");
    }
    visited.add(type);
    List<TypeMirror> elementTypes = mirrors.getElementTypes(type);
    if (elementTypes != null) {
      checkAddsNoState(type, path);
      boolean hasObjects = false;
      for (TypeMirror elementType : elementTypes) {
        hasObjects |= check(elementType, path + "[]", visited, depth + 1);
      }
      return hasObjects;
    }
    TypeElement element = Mirrors.asTypeElement(type);
    boolean isAbstract =
        element.getKind().isInterface() || Mirrors.hasModifier(element, Modifier.ABSTRACT);
    if (Mirrors.isJdkType(element)
        || (isAbstract && !Mirrors.hasModifier(element, Modifier.SEALED))) {
      throw new ValidationException(DiagnosticCode.UNSTABLE_TYPE, path, Mirrors.describe(declared));
    }
    for (TypeMirror permitted : element.getPermittedSubclasses()) {
      TypeMirror variant = parameterizeSubclass((DeclaredType) type, permitted);
      if (Mirrors.asTypeElement(variant).getKind() == ElementKind.ENUM) {
        checkEnumVariant(Mirrors.asTypeElement(variant));
      } else {
        check(variant, path, visited, depth + 1);
      }
    }
    if (!isAbstract) {
      checkObject((DeclaredType) type, path, visited, depth);
    }
    return true;
  }

  /** Two enums of one sealed type may have constants of the same name. */
  private void checkEnumVariant(TypeElement variant) {
    checkAccessible(variant);
    Element name = accessors.findMethod(variant, "name", false).orElseThrow();
    objects.put(
        variant.getQualifiedName().toString(),
        new WrapperModel.KeyObject(variant, true, new TreeMap<>(Map.of("name", name))));
  }

  /** Rejects a container with additional fields, since only its elements are encoded. */
  private void checkAddsNoState(TypeMirror container, String path) {
    if (container.getKind() != TypeKind.DECLARED) {
      return;
    }
    TypeElement element = Mirrors.asTypeElement(container);
    boolean extendsJdkContainer =
        mirrors.getHierarchy(element).stream()
            .anyMatch(owner ->
                Mirrors.isJdkType(owner)
                    && !Mirrors.hasModifier(owner, Modifier.ABSTRACT)
                    && owner.getKind().isClass()
                    && mirrors.getElementTypes(owner.asType()) != null);
    if (extendsJdkContainer) {
      checkOmitsNoProperty(element);
    }
    for (VariableElement field : mirrors.getInstanceFields(element)) {
      if (extendsJdkContainer
          && !Mirrors.isJdkType(Mirrors.getOwner(field))
          && !Mirrors.hasModifier(field, Modifier.TRANSIENT)) {
        throw new ValidationException(
            DiagnosticCode.CONTAINER_WITH_FIELD, path, field.getSimpleName());
      }
    }
  }

  private void checkObject(DeclaredType type, String path, List<TypeMirror> visited, int depth) {
    TypeElement element = Mirrors.asTypeElement(type);
    checkAccessible(element);
    checkOmitsNoProperty(element);
    // Enumerate fields, because a computed getter may return a different value on each call.
    SortedMap<String, Element> properties = new TreeMap<>();
    for (String name : listStateFields(element)) {
      Element accessor =
          accessors
              .findProperty(element, name, false)
              .filter(candidate ->
                  accessors.isAccessible(candidate) && !throwsCheckedException(candidate))
              .orElseThrow(() ->
                  new ValidationException(
                      DiagnosticCode.UNREADABLE_FIELD, Mirrors.describe(element), name));
      properties.put(name, accessor);
      check(mirrors.getMemberType(type, accessor), path + "." + name, visited, depth + 1);
    }
    boolean isVariant =
        mirrors.getHierarchy(element).stream()
            .anyMatch(owner -> Mirrors.hasModifier(owner, Modifier.SEALED));
    if (properties.isEmpty() && !isVariant && element.getKind() != ElementKind.RECORD) {
      throw new ValidationException(DiagnosticCode.UNSTABLE_TYPE, path, Mirrors.describe(type));
    }
    objects.put(
        Mirrors.getQualifiedName(type), new WrapperModel.KeyObject(element, isVariant, properties));
  }

  private void checkOmitsNoProperty(TypeElement type) {
    for (VariableElement field : mirrors.getInstanceFields(type)) {
      String name = field.getSimpleName().toString();
      if (!allowsTransientProperties
          && Mirrors.hasModifier(field, Modifier.TRANSIENT)
          && !Mirrors.isJdkType(Mirrors.getOwner(field))
          && accessors
              .findProperty(type, name, false)
              .filter(ExecutableElement.class::isInstance)
              .filter(accessors::isAccessible)
              .isPresent()) {
        throw new ValidationException(
            DiagnosticCode.TRANSIENT_PROPERTY, Mirrors.describe(type), name, TRANSIENT_WARNING);
      }
    }
  }

  private void checkAccessible(TypeElement type) {
    if (!accessors.isAccessible(type)) {
      throw new ValidationException(DiagnosticCode.INACCESSIBLE, Mirrors.describe(type));
    }
  }

  private List<String> listStateFields(TypeElement type) {
    Stream<? extends Element> state =
        type.getKind() == ElementKind.RECORD
            ? type.getRecordComponents().stream()
            : mirrors.getInstanceFields(type).stream()
                .filter(field -> !Mirrors.hasModifier(field, Modifier.TRANSIENT));
    return state.map(field -> field.getSimpleName().toString()).toList();
  }

  private boolean throwsCheckedException(Element accessor) {
    return accessor instanceof ExecutableElement method
        && method.getThrownTypes().stream()
            .anyMatch(thrown ->
                !mirrors.isSubtype(thrown, "java.lang.RuntimeException")
                    && !mirrors.isSubtype(thrown, "java.lang.Error"));
  }

  /** Returns {@code permitted} with the type arguments that it shares with {@code parent}. */
  private TypeMirror parameterizeSubclass(DeclaredType parent, TypeMirror permitted) {
    TypeElement child = Mirrors.asTypeElement(mirrors.getBounds(permitted).getFirst());
    List<? extends TypeMirror> parentArguments =
        mirrors.resolveWildcards(parent).getTypeArguments();
    TypeMirror[] arguments =
        child.getTypeParameters().stream()
            .map(parameter ->
                IntStream.range(0, parentArguments.size())
                    .filter(i ->
                        mirrors.types.isSameType(
                            mirrors.getTypeArgument(
                                child.asType(), Mirrors.getQualifiedName(parent), i),
                            parameter.asType()))
                    .<TypeMirror>mapToObj(parentArguments::get)
                    .findFirst()
                    .orElse(parameter.asType()))
            .toArray(TypeMirror[]::new);
    return mirrors.types.getDeclaredType(child, arguments);
  }
}
