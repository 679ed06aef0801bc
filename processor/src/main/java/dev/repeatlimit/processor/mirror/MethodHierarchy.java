package dev.repeatlimit.processor.mirror;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/**
 * The instance methods that a type has, with the declarations of each merged. It walks the
 * supertypes itself, since {@code getAllMembers} differs between compilers.
 */
public final class MethodHierarchy {
  /**
   * One method of the type.
   *
   * @param element the declaration that determines the signature
   * @param type that signature, with the type's own type arguments substituted
   * @param annotated the annotated declarations that no other annotated one overrides
   */
  public record Member(
      ExecutableElement element,
      ExecutableType type,
      List<TypeMirror> thrown,
      List<ExecutableElement> declarations,
      List<ExecutableElement> annotated) {
    public String getName() {
      return element.getSimpleName().toString();
    }

    public boolean isGuarded() {
      return !annotated.isEmpty();
    }
  }

  public final TypeElement type;
  public final List<Member> methods = new ArrayList<>();
  private final Mirrors mirrors;

  public MethodHierarchy(TypeElement type, Mirrors mirrors) {
    this.type = type;
    this.mirrors = mirrors;
    Map<String, List<ExecutableElement>> bySignature = new LinkedHashMap<>();
    for (TypeElement owner : mirrors.getHierarchy(type)) {
      if (!owner.getQualifiedName().contentEquals("java.lang.Object")) {
        for (ExecutableElement method : ElementFilter.methodsIn(owner.getEnclosedElements())) {
          bySignature.computeIfAbsent(getSignature(method), _ -> new ArrayList<>()).add(method);
        }
      }
    }
    bySignature.values().forEach(declarations -> methods.add(merge(declarations)));
  }

  /** Returns a signature that is equal for declarations that override each other. */
  private String getSignature(ExecutableElement method) {
    boolean isNotOverridable =
        Mirrors.hasModifier(method, Modifier.PRIVATE)
            || Mirrors.hasModifier(method, Modifier.STATIC);
    return (isNotOverridable ? Mirrors.getOwner(method).getQualifiedName() + "." : "")
        + method.getSimpleName()
        + getMethodType(method).getParameterTypes().stream()
            .map(mirrors::getErasedName)
            .collect(joining(",", "(", ")"));
  }

  private ExecutableType getMethodType(ExecutableElement method) {
    TypeElement owner = Mirrors.getOwner(method);
    boolean asDeclared =
        owner.equals(type)
            || Mirrors.hasModifier(method, Modifier.STATIC)
            || (owner.getTypeParameters().isEmpty() && !owner.getNestingKind().isNested());
    // Pass the declaring supertype: for the type itself, ecj returns any inherited method with that
    // signature.
    return (ExecutableType)
        (asDeclared
            ? method.asType()
            : mirrors.types.asMemberOf(findSupertype((DeclaredType) type.asType(), owner), method));
  }

  private DeclaredType findSupertype(DeclaredType subtype, TypeElement owner) {
    return subtype.asElement().equals(owner)
        ? subtype
        : mirrors.types.directSupertypes(subtype).stream()
            .filter(parent ->
                parent.getKind() == TypeKind.DECLARED
                    && mirrors.getHierarchy(Mirrors.asTypeElement(parent)).contains(owner))
            .findFirst()
            .map(parent -> findSupertype((DeclaredType) parent, owner))
            .orElse(subtype);
  }

  private Member merge(List<ExecutableElement> declarations) {
    List<ExecutableElement> nearest = removeOverridden(declarations);
    ExecutableElement first = nearest.getFirst();
    if (Mirrors.getOwner(first).getKind().isClass()
        && !Mirrors.hasModifier(first, Modifier.ABSTRACT)) {
      nearest = List.of(first); // A concrete class method implements the interface declarations.
    }
    ExecutableElement selected = first;
    List<TypeMirror> thrown = new ArrayList<>();
    for (ExecutableElement other : nearest) {
      if (isNarrower(other, selected)) {
        selected = other;
      }
      for (TypeMirror exception : getMethodType(other).getThrownTypes()) {
        if (nearest.stream()
                .allMatch(each ->
                    each.equals(other)
                        || coversException(getMethodType(each).getThrownTypes(), exception))
            && thrown.stream()
                .noneMatch(existing -> mirrors.types.isSameType(existing, exception))) {
          thrown.add(exception);
        }
      }
    }
    return new Member(
        selected,
        getMethodType(selected),
        thrown,
        declarations,
        removeOverridden(declarations.stream().filter(Mirrors::isAnnotated).toList()));
  }

  private boolean isNarrower(ExecutableElement method, ExecutableElement otherMethod) {
    if (method.equals(otherMethod)) {
      return false;
    }
    TypeMirror result = getMethodType(method).getReturnType();
    TypeMirror other = getMethodType(otherMethod).getReturnType();
    return (isErased(method) && !isErased(otherMethod))
        || (result.getKind() != TypeKind.VOID
            && !mirrors.types.isSameType(result, other)
            && mirrors.types.isSubtype(result, other))
        || (Mirrors.hasModifier(method, Modifier.PUBLIC)
            && !Mirrors.hasModifier(otherMethod, Modifier.PUBLIC));
  }

  private boolean isErased(ExecutableElement method) {
    return method.getTypeParameters().isEmpty()
        && getMethodType(method).getParameterTypes().stream()
            .allMatch(
                parameter -> mirrors.types.isSameType(parameter, mirrors.types.erasure(parameter)));
  }

  private boolean coversException(List<? extends TypeMirror> declared, TypeMirror exception) {
    return declared.stream().anyMatch(each -> mirrors.types.isSubtype(exception, each));
  }

  private List<ExecutableElement> removeOverridden(List<ExecutableElement> declarations) {
    return declarations.size() < 2
        ? declarations
        : declarations.stream()
            .filter(method -> declarations.stream().noneMatch(each -> overrides(each, method)))
            .toList();
  }

  private boolean overrides(ExecutableElement subtypeMethod, ExecutableElement supertypeMethod) {
    return !Mirrors.getOwner(subtypeMethod).equals(Mirrors.getOwner(supertypeMethod))
        && mirrors
            .getHierarchy(Mirrors.getOwner(subtypeMethod))
            .contains(Mirrors.getOwner(supertypeMethod));
  }
}
