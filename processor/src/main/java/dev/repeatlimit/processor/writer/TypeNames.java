package dev.repeatlimit.processor.writer;

import com.palantir.javapoet.AnnotationSpec;
import com.palantir.javapoet.ArrayTypeName;
import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeVariableName;
import com.palantir.javapoet.WildcardTypeName;
import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;

/**
 * Converts types to source, and records the warnings to suppress for it. JavaPoet's conversion
 * drops type annotations, and lets a method's type variable shadow the class's.
 */
final class TypeNames {
  private final Mirrors mirrors;
  private final Set<String> classVariables;
  private final SortedSet<String> suppressedWarnings = new TreeSet<>();

  TypeNames(TypeElement wrapped, Mirrors mirrors) {
    this.mirrors = mirrors;
    this.classVariables =
        wrapped.getTypeParameters().stream()
            .map(parameter -> parameter.getSimpleName().toString())
            .collect(Collectors.toSet());
  }

  SortedSet<String> getSuppressedWarnings() {
    return suppressedWarnings;
  }

  void suppress(String... warnings) {
    suppressedWarnings.addAll(List.of(warnings));
  }

  void recordUse(Element element) {
    recordUse(mirrors.elements.isDeprecated(element));
  }

  void recordUse(boolean deprecated) {
    if (deprecated) {
      suppress("deprecation", "removal");
    }
  }

  ClassName getClassName(TypeElement type) {
    for (Element each = type; each instanceof TypeElement; each = each.getEnclosingElement()) {
      recordUse(each);
      if (each.getEnclosingElement() instanceof PackageElement
          && !Mirrors.hasModifier(each, Modifier.PUBLIC)) {
        suppress("auxiliaryclass"); // It may be declared in the file of another class.
      }
    }
    return ClassName.get(type);
  }

  TypeName getTypeName(TypeMirror type) {
    TypeName name =
        switch (type.getKind()) {
          case DECLARED -> getDeclaredTypeName((DeclaredType) type, this::getTypeName);
          case ARRAY -> ArrayTypeName.of(getTypeName(((ArrayType) type).getComponentType()));
          case TYPEVAR -> TypeVariableName.get(getVariableName((TypeVariable) type));
          case WILDCARD -> convertWildcard((WildcardType) type);
          default -> TypeName.get(type);
        };
    List<AnnotationSpec> nullness =
        type.getAnnotationMirrors().stream()
            .filter(annotation ->
                annotation
                    .getAnnotationType()
                    .asElement()
                    .getSimpleName()
                    .toString()
                    .matches("Nullable|NonNull"))
            .map(AnnotationSpec::get)
            .toList();
    return nullness.isEmpty() ? name : name.annotated(nullness);
  }

  /** A type variable with its bounds, as it is declared. */
  TypeVariableName declareTypeVariable(TypeVariable variable) {
    TypeMirror upper = variable.getUpperBound();
    List<? extends TypeMirror> bounds =
        upper.getKind() == TypeKind.INTERSECTION
            ? ((IntersectionType) upper).getBounds()
            : List.of(upper);
    return TypeVariableName.get(
        getVariableName(variable), bounds.stream().map(this::getTypeName).toArray(TypeName[]::new));
  }

  /** Returns the nearest supertype of {@code type} that uses no method type variable. */
  TypeName getFieldTypeName(TypeMirror type) {
    if (!Mirrors.containsType(type, TypeNames::isMethodVariable)) {
      return getTypeName(type).box().withoutAnnotations();
    }
    return switch (type.getKind()) {
      case DECLARED ->
          getDeclaredTypeName(
              (DeclaredType) type,
              argument ->
                  Mirrors.containsType(argument, TypeNames::isMethodVariable)
                      ? WildcardTypeName.subtypeOf(getFieldTypeName(argument))
                      : getTypeName(argument));
      case ARRAY -> ArrayTypeName.of(getFieldTypeName(((ArrayType) type).getComponentType()));
      default -> {
        TypeMirror bound = mirrors.getBounds(type).getFirst();
        yield bound.getKind() == TypeKind.DECLARED
                && Mirrors.containsType(bound, TypeNames::isMethodVariable)
            ? getWildcardTypeName(Mirrors.asTypeElement(bound))
            : getFieldTypeName(bound);
      }
    };
  }

  /** Returns {@code type} with a wildcard for each type argument. */
  TypeName getWildcardTypeName(TypeElement type) {
    TypeName[] wildcards = new TypeName[type.getTypeParameters().size()];
    Arrays.fill(wildcards, WildcardTypeName.subtypeOf(Object.class));
    return wildcards.length == 0
        ? getClassName(type)
        : ParameterizedTypeName.get(getClassName(type), wildcards);
  }

  private TypeName getDeclaredTypeName(DeclaredType type, Function<TypeMirror, TypeName> argument) {
    TypeElement element = Mirrors.asTypeElement(type);
    ClassName raw = getClassName(element);
    List<TypeName> arguments = type.getTypeArguments().stream().map(argument).toList();
    if (arguments.size() < element.getTypeParameters().size()) {
      suppress("rawtypes", "unchecked");
    }
    if (type.getEnclosingType().getKind() == TypeKind.DECLARED
        && !Mirrors.hasModifier(element, Modifier.STATIC)
        && getDeclaredTypeName((DeclaredType) type.getEnclosingType(), argument)
            instanceof ParameterizedTypeName outer) {
      return outer.nestedClass(raw.simpleName(), arguments);
    }
    return arguments.isEmpty()
        ? raw
        : ParameterizedTypeName.get(raw, arguments.toArray(TypeName[]::new));
  }

  private TypeName convertWildcard(WildcardType type) {
    if (type.getSuperBound() != null) {
      return WildcardTypeName.supertypeOf(getTypeName(type.getSuperBound()));
    }
    return WildcardTypeName.subtypeOf(
        type.getExtendsBound() == null ? ClassName.OBJECT : getTypeName(type.getExtendsBound()));
  }

  private String getVariableName(TypeVariable variable) {
    String name = variable.asElement().getSimpleName().toString();
    while (isMethodVariable(variable) && classVariables.contains(name)) {
      name += "_";
    }
    return name;
  }

  private static boolean isMethodVariable(TypeMirror type) {
    return type.getKind() == TypeKind.TYPEVAR
        && ((TypeVariable) type).asElement() instanceof TypeParameterElement parameter
        && parameter.getGenericElement() instanceof ExecutableElement;
  }
}
