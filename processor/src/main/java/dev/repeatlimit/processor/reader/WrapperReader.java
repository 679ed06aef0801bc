package dev.repeatlimit.processor.reader;

import static java.util.stream.Collectors.joining;

import com.palantir.javapoet.ClassName;
import dev.repeatlimit.GenerateIdempotent;
import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.DiagnosticList;
import dev.repeatlimit.processor.diagnostic.SourceLocation;
import dev.repeatlimit.processor.mirror.CompilerQuirks;
import dev.repeatlimit.processor.mirror.MethodHierarchy;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.mirror.RuntimeNames;
import dev.repeatlimit.processor.model.WrapperModel;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/** Reads one type into a {@link WrapperModel}, and checks that every member can be forwarded. */
public final class WrapperReader {
  /** Annotations that make a framework call a method on the bean, which is the wrapper. */
  private static final Pattern ENTRY_POINT =
      Pattern.compile(
          "org\\.springframework\\..*(Mapping|Listeners?|Handler|Scheduled|Schedules|ModelAttribute|InitBinder|Operation|\\.Bean)");

  /**
   * Errors that also apply to a class that inherits guarded methods without requesting a wrapper.
   */
  private static final Set<DiagnosticCode> UNCONDITIONAL_ERRORS =
      EnumSet.of(
          DiagnosticCode.ASYNC_VOID,
          DiagnosticCode.LISTENER_NEEDS_DURATION,
          DiagnosticCode.ASYNC_LISTENER);

  private final MethodHierarchy hierarchy;
  private final TypeElement type;
  private final PackageElement wrapperPackage;
  private final Mirrors mirrors;
  private final DiagnosticList diagnostics;
  private final boolean bodiesAreChecked;
  private final KeyTypeValidator keyTypeValidator;

  public WrapperReader(
      MethodHierarchy hierarchy,
      Mirrors mirrors,
      DiagnosticList diagnostics,
      boolean bodiesAreChecked) {
    this.hierarchy = hierarchy;
    this.type = hierarchy.type;
    this.wrapperPackage = mirrors.elements.getPackageOf(type);
    this.mirrors = mirrors;
    this.diagnostics = diagnostics;
    this.bodiesAreChecked = bodiesAreChecked;
    this.keyTypeValidator = new KeyTypeValidator(mirrors, wrapperPackage);
  }

  /** Returns null if the type needs no wrapper. The result is invalid if there are errors. */
  public @Nullable WrapperModel read() {
    if (mirrors.declaresGuarded(type)
        || Mirrors.hasAnnotation(type, GenerateIdempotent.class.getName())) {
      return readWrapper();
    }
    // Spring injects beans by their own class, so there an implementation needs a wrapper too.
    if (!usesSpring()
        || (type.getKind().isClass() && Mirrors.hasModifier(type, Modifier.ABSTRACT))) {
      return null;
    }
    WrapperModel wrapper = readWrapper();
    // The class may not be a bean. If it is, the starter uses another wrapper or fails at start-up.
    boolean failed = diagnostics.hasErrors();
    diagnostics.retainCodes(UNCONDITIONAL_ERRORS);
    return failed ? null : wrapper;
  }

  private @Nullable WrapperModel readWrapper() {
    Optional<String> unresolved = findUnresolvedType();
    if (!mirrors.isTypeVisible(type, RuntimeNames.IDEMPOTENCY.canonicalName())) {
      diagnostics.add(SourceLocation.of(type), DiagnosticCode.NO_RUNTIME);
      return null;
    } else if (unresolved.isPresent()) {
      diagnostics.add(SourceLocation.of(type), DiagnosticCode.UNRESOLVED, unresolved.get());
      return null;
    } else if (!mirrors.isGuarded(type)) {
      diagnostics.add(
          SourceLocation.of(type), DiagnosticCode.NO_GUARDED_METHOD, Mirrors.describe(type));
    }
    ExecutableElement constructor = new WrappedTypeValidator(type, mirrors, diagnostics).check();
    List<WrapperModel.Method> methods = new ArrayList<>();
    boolean isUnsupportedType = diagnostics.contains(DiagnosticCode.BAD_TYPE);
    for (MethodHierarchy.Member member : hierarchy.methods) {
      if (isUnsupportedType && !member.isGuarded()) {
        continue;
      }
      diagnostics
          .check(SourceLocation.of(member.element()), () -> readMethod(member))
          .flatMap(method -> method)
          .ifPresent(methods::add);
    }
    ClassName wrappedName = ClassName.get(type);
    return new WrapperModel(
        type,
        ClassName.get(
            wrappedName.packageName(), String.join("_", wrappedName.simpleNames()) + "Idempotent"),
        constructor,
        List.copyOf(methods),
        keyTypeValidator.getKeyObjects());
  }

  private boolean usesSpring() {
    return mirrors.isTypeVisible(type, "org.springframework.aop.Advisor");
  }

  private Optional<String> findUnresolvedType() {
    if (mirrors.hasUnresolvedParent(type)) {
      return Optional.of("a supertype of " + Mirrors.describe(type));
    }
    return hierarchy.methods.stream()
        .filter(member ->
            !Mirrors.hasModifier(member.element(), Modifier.PRIVATE)
                && !Mirrors.hasModifier(member.element(), Modifier.STATIC))
        .flatMap(member ->
            Stream.of(
                    List.of(member.type().getReturnType()),
                    member.type().getParameterTypes(),
                    member.thrown())
                .<TypeMirror>flatMap(List::stream))
        .filter(signatureType ->
            Mirrors.containsType(signatureType, each -> each.getKind() == TypeKind.ERROR))
        .map(Mirrors::describe)
        .findFirst();
  }

  private Optional<WrapperModel.Method> readMethod(MethodHierarchy.Member member) {
    WrapperModel.Guard guard =
        member.isGuarded()
            ? new GuardReader(member, mirrors, diagnostics, keyTypeValidator)
                .read(getDefaultOperationName(member))
            : null;
    if (!canOverride(member)) {
      return Optional.empty();
    }
    if (member.isGuarded()) {
      checkNotCalledByCompiledParent(member);
    }
    ExecutableElement namedDeclaration =
        member.declarations().stream()
            .filter(declaration -> !CompilerQuirks.lacksParameterNames(declaration))
            .findFirst()
            .orElse(member.element());
    List<String> names =
        namedDeclaration.getParameters().stream()
            .map(parameter -> parameter.getSimpleName().toString())
            .toList();
    return Optional.of(new WrapperModel.Method(member, names, guard, keepsDefault(member)));
  }

  /**
   * Includes the wrapped type's name, so that two subtypes of one generic type do not share keys.
   */
  private String getDefaultOperationName(MethodHierarchy.Member member) {
    Function<MethodHierarchy.Member, String> qualifiedParameters =
        each ->
            each.type().getParameterTypes().stream()
                .map(mirrors::getErasedName)
                .collect(joining(","));
    Function<MethodHierarchy.Member, String> simpleParameters =
        qualifiedParameters.andThen(names -> names.replaceAll("[^,]*\\.", ""));
    boolean ambiguous =
        hierarchy.methods.stream()
                .filter(other ->
                    other.getName().equals(member.getName())
                        && simpleParameters.apply(other).equals(simpleParameters.apply(member)))
                .count()
            > 1;
    return type.getQualifiedName()
        + "."
        + member.getName()
        + "("
        + (ambiguous ? qualifiedParameters : simpleParameters).apply(member)
        + ")";
  }

  /** Reports a method that cannot be overridden, unless that is harmless. */
  private boolean canOverride(MethodHierarchy.Member member) {
    ExecutableElement method = member.element();
    Optional<Modifier> blockingModifier =
        Stream.of(Modifier.PRIVATE, Modifier.STATIC, Modifier.FINAL)
            .filter(modifier -> Mirrors.hasModifier(method, modifier))
            .findFirst();
    if (blockingModifier.isEmpty() && mirrors.isAccessible(method, wrapperPackage)) {
      return true;
    }
    SourceLocation location = SourceLocation.of(method);
    Optional<String> entryPoint =
        method.getAnnotationMirrors().stream()
            .map(Mirrors::getQualifiedName)
            .filter(ENTRY_POINT.asMatchPredicate())
            .findFirst();
    if (member.isGuarded() && blockingModifier.isPresent()) {
      diagnostics.add(location, DiagnosticCode.BAD_MODIFIER, blockingModifier.get());
    } else if (member.isGuarded() || Mirrors.hasModifier(method, Modifier.ABSTRACT)) {
      diagnostics.add(
          location,
          DiagnosticCode.CANNOT_FORWARD,
          Mirrors.describe(method),
          "is not visible from package " + wrapperPackage.getQualifiedName());
    } else if (Mirrors.hasModifier(method, Modifier.STATIC)
        || Mirrors.allowsBypass(method)
        || Mirrors.allowsBypass(type)) {
      return false;
    } else if (blockingModifier.equals(Optional.of(Modifier.FINAL))
        && mirrors.isAccessible(method, wrapperPackage)) {
      if (!mirrors.getInstanceFields(Mirrors.getOwner(method)).isEmpty()) {
        diagnostics.add(location, DiagnosticCode.FINAL_METHOD, Mirrors.describe(method));
      }
    } else if (entryPoint.isPresent()) {
      diagnostics.add(
          location,
          DiagnosticCode.CANNOT_FORWARD,
          Mirrors.describe(method),
          "Spring calls for its @" + entryPoint.get().replaceAll(".*\\.", ""));
    }
    return false;
  }

  /**
   * Rejects an override of another package's protected method, which the superclass self-invokes.
   */
  private void checkNotCalledByCompiledParent(MethodHierarchy.Member member) {
    member.declarations().stream()
        .filter(parent ->
            Mirrors.hasModifier(parent, Modifier.PROTECTED)
                && !mirrors.isAccessible(parent, wrapperPackage))
        .filter(parent -> !Mirrors.allowsBypass(member.element()))
        .findFirst()
        .ifPresent(parent ->
            diagnostics.add(
                SourceLocation.of(member.element()),
                DiagnosticCode.CALLED_BY_SUPERCLASS,
                member.getName() + "()",
                Mirrors.describe(Mirrors.getOwner(parent)),
                Mirrors.BYPASS_WARNING));
  }

  /**
   * Returns whether the default method {@code member} runs on the wrapper, because on the delegate
   * it could self-invoke a guarded method. A default method whose interface declares the guarded
   * methods is checked when that interface is compiled instead.
   */
  private boolean keepsDefault(MethodHierarchy.Member member) {
    ExecutableElement method = member.element();
    if (!method.isDefault() || member.isGuarded() || Mirrors.allowsBypass(method)) {
      return false;
    }
    List<TypeElement> ownerHierarchy = mirrors.getHierarchy(Mirrors.getOwner(method));
    List<ExecutableElement> reachable =
        hierarchy.methods.stream()
            .filter(MethodHierarchy.Member::isGuarded)
            .filter(guarded ->
                guarded.declarations().stream()
                    .anyMatch(
                        declaration -> ownerHierarchy.contains(Mirrors.getOwner(declaration))))
            .flatMap(guarded -> guarded.annotated().stream())
            .toList();
    boolean checkedWithItsInterface =
        reachable.stream()
            .allMatch(annotated -> ownerHierarchy.contains(Mirrors.getOwner(annotated)));
    // On the wrapper, the method would bypass the advice that its annotations declare.
    boolean advised =
        method.getAnnotationMirrors().stream()
            .map(Mirrors::getQualifiedName)
            .anyMatch(name -> name.matches("(org\\.springframework|jakarta)\\..*"));
    boolean unchecked =
        checkedWithItsInterface ? !bodiesAreChecked && !reachable.isEmpty() : advised;
    if (unchecked && !Mirrors.allowsBypass(type)) {
      diagnostics.add(
          SourceLocation.of(method),
          DiagnosticCode.UNCHECKED_DEFAULT_METHOD,
          Mirrors.describe(method),
          Mirrors.BYPASS_WARNING);
    }
    return !checkedWithItsInterface && !advised;
  }
}
