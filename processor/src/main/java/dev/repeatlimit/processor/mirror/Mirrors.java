package dev.repeatlimit.processor.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.repeatlimit.RepeatExecuteLimit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;
import org.jspecify.annotations.Nullable;

/** Queries on elements and types that give the same results on every compiler. */
public final class Mirrors {
  /** The {@code @SuppressWarnings} value that allows a call to bypass the guard. */
  public static final String BYPASS_WARNING = "repeatlimit:bypass";

  /** javac takes exponential time to compare types that are nested deeper. */
  private static final int MAX_TYPE_ARGUMENT_DEPTH = 10;

  public final Elements elements;
  public final Types types;
  private final Map<TypeElement, List<TypeElement>> hierarchies = new HashMap<>();
  private final Map<TypeElement, Boolean> declaresGuarded = new HashMap<>();
  private final Map<String, Boolean> visibilityByName = new HashMap<>();
  private final Map<PackageElement, Boolean> hidesJavaLang = new HashMap<>();

  public Mirrors(ProcessingEnvironment environment) {
    this.elements = environment.getElementUtils();
    this.types = environment.getTypeUtils();
  }

  public static @Nullable AnnotationMirror findAnnotation(Element element, String name) {
    for (AnnotationMirror annotation : element.getAnnotationMirrors()) {
      if (asTypeElement(annotation.getAnnotationType()).getQualifiedName().contentEquals(name)) {
        return annotation;
      }
    }
    return null;
  }

  public static boolean hasAnnotation(Element element, String annotation) {
    return findAnnotation(element, annotation) != null;
  }

  public static boolean isAnnotated(Element method) {
    return hasAnnotation(method, RepeatExecuteLimit.class.getName());
  }

  public static String getQualifiedName(AnnotationMirror annotation) {
    return getQualifiedName(annotation.getAnnotationType());
  }

  /**
   * Returns the qualified name of a declared {@code type}, or an empty string for any other type.
   */
  public static String getQualifiedName(TypeMirror type) {
    return type.getKind() == TypeKind.DECLARED
        ? asTypeElement(type).getQualifiedName().toString()
        : "";
  }

  public static TypeElement asTypeElement(TypeMirror declared) {
    return (TypeElement) ((DeclaredType) declared).asElement();
  }

  public static TypeElement getOwner(Element member) {
    return (TypeElement) requireNonNull(member.getEnclosingElement());
  }

  public static boolean hasModifier(Element element, Modifier modifier) {
    return element.getModifiers().contains(modifier);
  }

  public static boolean isJdkType(TypeElement type) {
    String name = type.getQualifiedName().toString();
    return name.startsWith("java.") || name.startsWith("javax.");
  }

  /** Returns whether {@code element} or an enclosing element suppresses {@link #BYPASS_WARNING}. */
  public static boolean allowsBypass(@Nullable Element element) {
    return suppressesWarning(element, BYPASS_WARNING);
  }

  /** Whether {@code element} or an enclosing element suppresses {@code warning}. */
  public static boolean suppressesWarning(@Nullable Element element, String warning) {
    if (element == null) {
      return false;
    }
    SuppressWarnings suppressed = element.getAnnotation(SuppressWarnings.class);
    return (suppressed != null && List.of(suppressed.value()).contains(warning))
        || suppressesWarning(element.getEnclosingElement(), warning);
  }

  public static String describe(Element element) {
    return element instanceof TypeElement
        ? element.getSimpleName().toString()
        : getOwner(element).getSimpleName()
            + "."
            + element.getSimpleName()
            + (element instanceof ExecutableElement ? "()" : "");
  }

  /** Formats {@code type} with simple names, for diagnostics. */
  public static String describe(TypeMirror type) {
    return switch (type.getKind()) {
      case ARRAY -> describe(((ArrayType) type).getComponentType()) + "[]";
      case TYPEVAR -> ((TypeVariable) type).asElement().getSimpleName().toString();
      case WILDCARD -> "?";
      case DECLARED, ERROR -> {
        List<? extends TypeMirror> arguments = ((DeclaredType) type).getTypeArguments();
        yield asTypeElement(type).getSimpleName()
            + (arguments.isEmpty()
                ? ""
                : arguments.stream().map(Mirrors::describe).collect(joining(", ", "<", ">")));
      }
      default -> type.getKind().name().toLowerCase(Locale.ROOT);
    };
  }

  public String getErasedName(TypeMirror type) {
    TypeMirror erased = types.erasure(type);
    return switch (erased.getKind()) {
      case ARRAY -> getErasedName(((ArrayType) erased).getComponentType()) + "[]";
      case DECLARED -> getQualifiedName(erased);
      default -> describe(erased);
    };
  }

  /** Returns {@code type}, its superclasses and then its interfaces, without duplicates. */
  public List<TypeElement> getHierarchy(TypeElement type) {
    List<TypeElement> hierarchy = hierarchies.get(type);
    if (hierarchy == null) {
      Set<TypeElement> supertypes = new LinkedHashSet<>(List.of(type));
      getDirectSupertypes(type)
          .filter(parent -> parent.getKind() == TypeKind.DECLARED)
          .forEach(parent -> supertypes.addAll(getHierarchy(asTypeElement(parent))));
      hierarchy =
          supertypes.stream()
              .sorted(Comparator.comparing(owner -> owner.getKind().isInterface()))
              .toList();
      hierarchies.put(type, hierarchy);
    }
    return hierarchy;
  }

  private static Stream<TypeMirror> getDirectSupertypes(TypeElement type) {
    return Stream.concat(Stream.of(type.getSuperclass()), type.getInterfaces().stream());
  }

  public boolean hasUnresolvedParent(TypeElement type) {
    return getHierarchy(type).stream()
        .flatMap(Mirrors::getDirectSupertypes)
        .anyMatch(parent -> parent.getKind() == TypeKind.ERROR);
  }

  public boolean isSubtype(TypeElement type, String name) {
    return getHierarchy(type).stream()
        .anyMatch(owner -> owner.getQualifiedName().contentEquals(name));
  }

  public boolean isSubtype(TypeMirror type, String name) {
    return type.getKind() == TypeKind.DECLARED && isSubtype(asTypeElement(type), name);
  }

  public boolean declaresGuarded(TypeElement type) {
    return declaresGuarded.computeIfAbsent(
        type,
        owner ->
            !isJdkType(owner)
                && ElementFilter.methodsIn(owner.getEnclosedElements()).stream()
                    .anyMatch(Mirrors::isAnnotated));
  }

  public boolean isGuarded(TypeElement type) {
    return getHierarchy(type).stream().anyMatch(this::declaresGuarded);
  }

  /** Returns whether the class {@code name} is visible from the module of {@code origin}. */
  public boolean isTypeVisible(TypeElement origin, String name) {
    ModuleElement module = elements.getModuleOf(origin);
    boolean isNamedModule = module != null && !module.isUnnamed();
    return visibilityByName.computeIfAbsent(
        (isNamedModule ? module.getQualifiedName() : "") + "/" + name,
        _ ->
            (isNamedModule ? elements.getTypeElement(module, name) : elements.getTypeElement(name))
                != null);
  }

  /** Returns whether a class in {@code packageElement} shadows a class of {@code java.lang}. */
  public boolean hidesJavaLang(PackageElement packageElement) {
    // Without a module to look in, javac searches all of them for each name.
    ModuleElement baseModule = elements.getModuleElement("java.base");
    return hidesJavaLang.computeIfAbsent(
        packageElement,
        _ ->
            packageElement.getEnclosedElements().stream()
                .map(type -> "java.lang." + type.getSimpleName())
                .anyMatch(name ->
                    (baseModule == null
                            ? elements.getTypeElement(name)
                            : elements.getTypeElement(baseModule, name))
                        != null));
  }

  /**
   * Returns whether {@code element} is accessible from {@code fromPackage}, outside any subclass.
   */
  public boolean isAccessible(Element element, PackageElement fromPackage) {
    boolean isVisible =
        hasModifier(element, Modifier.PUBLIC)
            || (!hasModifier(element, Modifier.PRIVATE)
                && elements.getPackageOf(element).equals(fromPackage));
    return isVisible
        && (!(element instanceof TypeElement
                && element.getEnclosingElement() instanceof TypeElement outer)
            || isAccessible(outer, fromPackage));
  }

  /**
   * Returns the upper bounds of {@code type}; throws {@link UnresolvedTypeException} for an error
   * type.
   */
  public List<TypeMirror> getBounds(TypeMirror type) {
    return switch (type.getKind()) {
      case TYPEVAR -> getBounds(((TypeVariable) type).getUpperBound());
      case INTERSECTION ->
          ((IntersectionType) type)
              .getBounds().stream().flatMap(bound -> getBounds(bound).stream()).toList();
      case WILDCARD -> {
        TypeMirror bound = ((WildcardType) type).getExtendsBound();
        yield bound == null ? List.of(getObjectType()) : getBounds(bound);
      }
      case ERROR -> throw new UnresolvedTypeException(describe(type));
      default -> List.of(type);
    };
  }

  /** Returns {@code type} with each wildcard argument replaced by its upper bound. */
  public DeclaredType resolveWildcards(DeclaredType type) {
    List<? extends TypeMirror> arguments = type.getTypeArguments();
    if (arguments.stream().noneMatch(argument -> argument.getKind() == TypeKind.WILDCARD)) {
      return type;
    }
    TypeMirror[] bounds = new TypeMirror[arguments.size()];
    for (int i = 0; i < bounds.length; i++) {
      bounds[i] = arguments.get(i);
      if (bounds[i].getKind() == TypeKind.WILDCARD) {
        TypeMirror upperBound = ((WildcardType) bounds[i]).getExtendsBound();
        bounds[i] =
            upperBound != null
                ? upperBound
                : types.erasure(asTypeElement(type).getTypeParameters().get(i).asType());
      }
    }
    return type.getEnclosingType().getKind() == TypeKind.DECLARED
        ? types.getDeclaredType((DeclaredType) type.getEnclosingType(), asTypeElement(type), bounds)
        : types.getDeclaredType(asTypeElement(type), bounds);
  }

  /** Returns the field type or return type of {@code member} as a member of {@code type}. */
  public TypeMirror getMemberType(DeclaredType type, Element member) {
    TypeMirror memberType = types.asMemberOf(resolveWildcards(type), member);
    return member instanceof ExecutableElement
        ? ((ExecutableType) memberType).getReturnType()
        : memberType;
  }

  /** Returns the type argument at {@code index} of {@code supertype}, or Object if that is raw. */
  public TypeMirror getTypeArgument(TypeMirror type, String supertype, int index) {
    if (getQualifiedName(type).equals(supertype)) {
      List<? extends TypeMirror> arguments =
          resolveWildcards((DeclaredType) type).getTypeArguments();
      return arguments.isEmpty() ? getObjectType() : arguments.get(index);
    }
    return types.directSupertypes(resolveWildcards((DeclaredType) type)).stream()
        .filter(parent -> isSubtype(parent, supertype))
        .findFirst()
        .map(parent -> getTypeArgument(parent, supertype, index))
        .orElseGet(this::getObjectType);
  }

  /**
   * Returns the element types (for a map, key and value), or null if {@code type} is no container.
   */
  public @Nullable List<TypeMirror> getElementTypes(TypeMirror type) {
    if (type.getKind() == TypeKind.ARRAY) {
      return List.of(((ArrayType) type).getComponentType());
    } else if (isSubtype(type, "java.util.Map")) {
      return List.of(
          getTypeArgument(type, "java.util.Map", 0), getTypeArgument(type, "java.util.Map", 1));
    }
    return Stream.of("java.util.Collection", "java.util.Optional")
        .filter(container -> isSubtype(type, container))
        .findFirst()
        .map(container -> List.of(getTypeArgument(type, container, 0)))
        .orElse(null);
  }

  public List<VariableElement> getInstanceFields(TypeElement type) {
    return getHierarchy(type).stream()
        .flatMap(owner -> ElementFilter.fieldsIn(owner.getEnclosedElements()).stream())
        .filter(field -> !hasModifier(field, Modifier.STATIC))
        .toList();
  }

  /** Detects the unbounded expansion of a recursive type such as {@code A<T>(A<List<T>> next)}. */
  public static boolean exceedsNestingLimit(TypeMirror type) {
    return getNestingDepth(type) > MAX_TYPE_ARGUMENT_DEPTH;
  }

  private static int getNestingDepth(TypeMirror type) {
    return type.getKind() == TypeKind.DECLARED
        ? 1
            + ((DeclaredType) type)
                .getTypeArguments().stream().mapToInt(Mirrors::getNestingDepth).max().orElse(0)
        : 0;
  }

  /**
   * Returns whether {@code type}, or a component, argument or bound of it, matches {@code
   * predicate}.
   */
  public static boolean containsType(@Nullable TypeMirror type, Predicate<TypeMirror> predicate) {
    if (type == null) {
      return false;
    }
    return predicate.test(type)
        || switch (type.getKind()) {
          case ARRAY -> containsType(((ArrayType) type).getComponentType(), predicate);
          case DECLARED ->
              ((DeclaredType) type)
                  .getTypeArguments().stream()
                      .anyMatch(argument -> containsType(argument, predicate));
          case WILDCARD ->
              containsType(((WildcardType) type).getExtendsBound(), predicate)
                  || containsType(((WildcardType) type).getSuperBound(), predicate);
          default -> false;
        };
  }

  private TypeMirror getObjectType() {
    return elements.getTypeElement("java.lang.Object").asType();
  }
}
