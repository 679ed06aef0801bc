package dev.repeatlimit.processor.reader;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.OnFailure;
import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.DiagnosticList;
import dev.repeatlimit.processor.diagnostic.SourceLocation;
import dev.repeatlimit.processor.expression.PathResolver;
import dev.repeatlimit.processor.expression.SuccessCondition;
import dev.repeatlimit.processor.mirror.CompilerQuirks;
import dev.repeatlimit.processor.mirror.MethodHierarchy;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.model.ReturnKind;
import dev.repeatlimit.processor.model.WrapperModel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Name;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/** Reads and checks the annotation of one method. */
final class GuardReader {
  private static final Duration MAX_DURATION = Duration.ofDays(36_500);

  private final MethodHierarchy.Member member;
  private final Mirrors mirrors;
  private final DiagnosticList diagnostics;
  private final KeyTypeValidator keyTypeValidator;
  private final PathResolver resolver;
  private final AnnotationAttributes attributes;
  private final PathResolver.Scope parameters;

  GuardReader(
      MethodHierarchy.Member member,
      Mirrors mirrors,
      DiagnosticList diagnostics,
      KeyTypeValidator keyTypeValidator) {
    this.member = member;
    this.mirrors = mirrors;
    this.diagnostics = diagnostics;
    this.keyTypeValidator = keyTypeValidator;
    this.resolver = new PathResolver(mirrors, mirrors.elements.getPackageOf(diagnostics.type));
    ExecutableElement annotated = member.annotated().getFirst();
    this.attributes = new AnnotationAttributes(annotated, mirrors);
    this.parameters =
        new PathResolver.Scope(
            annotated.getSimpleName() + "()",
            annotated.getParameters().stream()
                .map(parameter -> parameter.getSimpleName().toString())
                .toList(),
            member.type().getParameterTypes(),
            CompilerQuirks.lacksParameterNames(annotated));
  }

  WrapperModel.@Nullable Guard read(String defaultName) {
    if (!attributes.isResolved()) {
      diagnostics.add(
          attributes.locateAnnotation(), DiagnosticCode.UNRESOLVED, "a value of this annotation");
      return null;
    }
    checkInheritedAnnotationsMatch();
    TypeMirror returnType = member.type().getReturnType();
    ReturnKind kind = ReturnKind.of(returnType);
    TypeMirror result = kind.getResultType(returnType, mirrors);
    boolean hasResult =
        result.getKind() != TypeKind.VOID
            && !Mirrors.getQualifiedName(result).equals("java.lang.Void");
    if (member.type().getParameterTypes().stream()
        .anyMatch(
            type -> Mirrors.getQualifiedName(type).equals("kotlin.coroutines.Continuation"))) {
      diagnostics.add(attributes.locateAnnotation(), DiagnosticCode.SUSPEND_FUNCTION);
    } else if (ReturnKind.isLazy(result, mirrors)) {
      diagnostics.add(
          attributes.locateAnnotation(), DiagnosticCode.LAZY_RESULT, Mirrors.describe(returnType));
    }
    OnDuplicate onDuplicate = attributes.getEnum("onDuplicate", OnDuplicate.class);
    checkOnDuplicate(onDuplicate, kind, result, hasResult);
    checkOtherAnnotations();
    checkListener();
    WrapperModel.Batch batch = readBatch(onDuplicate);
    if (batch == null && !attributes.getString("forEach").isBlank()) {
      return null;
    }
    KeyPartReader partReader =
        new KeyPartReader(
            attributes,
            resolver,
            batch == null ? parameters : BatchReader.createElementScope(parameters, batch),
            keyTypeValidator,
            mirrors,
            diagnostics);
    keyTypeValidator.setAllowsTransientProperties(
        member.declarations().stream().anyMatch(KeyTypeValidator::allowsTransientProperties));
    List<WrapperModel.Part> keys = partReader.readParts("keys");
    if (batch != null
        && keys.size() == attributes.getValues("keys").size()
        && !BatchReader.readsElement(keys, batch)) {
      diagnostics.add(
          attributes.locateAttribute("keys"),
          DiagnosticCode.BAD_BATCH,
          "no key starts from #element, so all elements would be duplicates of the first. Write a key such as #element.id");
    }
    String name = attributes.getString("name").strip();
    return new WrapperModel.Guard(
        name.isEmpty() ? defaultName : name,
        readDuration(),
        readTimeSpan("waitMillis", MILLISECONDS),
        attributes.getString("message"),
        onDuplicate,
        attributes.getEnum("onFailure", OnFailure.class),
        readFailureRules("releaseOn"),
        readFailureRules("blockOn"),
        batch,
        FrameworkAnnotations.findIdempotencyKeyHeaders(member),
        FrameworkAnnotations.runsOutsideCallerTransaction(member, diagnostics.type),
        kind,
        result,
        hasResult,
        keys,
        partReader.readFingerprint(onDuplicate),
        readSuccessCondition(result, hasResult && kind != ReturnKind.FLUX));
  }

  private WrapperModel.@Nullable Batch readBatch(OnDuplicate onDuplicate) {
    String path = attributes.getString("forEach");
    if (path.isBlank()) {
      return null;
    } else if (onDuplicate == OnDuplicate.REPLAY) {
      diagnostics.add(
          attributes.locateAttribute("onDuplicate"),
          DiagnosticCode.BAD_BATCH,
          "forEach always skips duplicates, and has no result to replay. Remove REPLAY");
      return null;
    }
    return diagnostics
        .check(
            attributes.locateAttribute("forEach").withExpression(path),
            () -> BatchReader.read(path, member, parameters, resolver, mirrors))
        .orElse(null);
  }

  private List<TypeMirror> readFailureRules(String attribute) {
    List<TypeMirror> types = attributes.getTypes(attribute);
    SourceLocation location = attributes.locateAttribute(attribute);
    boolean blocks = attribute.equals("blockOn");
    if (blocks && !types.isEmpty() && attributes.getLong("durationTime") == 0) {
      diagnostics.add(location, DiagnosticCode.NEEDS_DURATION, attribute);
    }
    for (TypeMirror type : types) {
      if (type.getKind() != TypeKind.DECLARED) {
        diagnostics.add(location, DiagnosticCode.UNRESOLVED, Mirrors.describe(type));
      } else if (!mirrors.isAccessible(
          Mirrors.asTypeElement(type), mirrors.elements.getPackageOf(diagnostics.type))) {
        diagnostics.add(location, DiagnosticCode.INACCESSIBLE, Mirrors.describe(type));
      } else if (blocks
          && attributes.getTypes("releaseOn").stream()
              .anyMatch(other -> mirrors.types.isSameType(other, type))) {
        diagnostics.add(location, DiagnosticCode.CONFLICTING_RULES, Mirrors.describe(type));
      }
    }
    return types;
  }

  private void checkListener() {
    TypeMirror returnType = member.type().getReturnType();
    ListenerDetector.findListenerKind(member, diagnostics.type, mirrors)
        .ifPresent(kind -> {
          if (ReturnKind.of(returnType) != ReturnKind.BLOCKING) {
            diagnostics.add(
                attributes.locateAnnotation(),
                DiagnosticCode.ASYNC_LISTENER,
                kind,
                Mirrors.describe(returnType));
          } else if (returnType.getKind().isPrimitive()) {
            diagnostics.add(
                attributes.locateAnnotation(),
                DiagnosticCode.PRIMITIVE_LISTENER,
                kind,
                Mirrors.describe(returnType));
          }
          if (!attributes.isExplicit("durationTime")) {
            diagnostics.add(
                attributes.locateAnnotation(), DiagnosticCode.LISTENER_NEEDS_DURATION, kind);
          }
        });
  }

  private void checkInheritedAnnotationsMatch() {
    ExecutableElement first = member.annotated().getFirst();
    for (ExecutableElement other : member.annotated().subList(1, member.annotated().size())) {
      boolean sameNames =
          IntStream.range(0, parameters.names().size())
              .allMatch(i ->
                  other
                      .getParameters()
                      .get(i)
                      .getSimpleName()
                      .contentEquals(parameters.names().get(i)));
      boolean reordered =
          !sameNames
              && other.getParameters().stream()
                  .anyMatch(parameter ->
                      parameters.names().contains(parameter.getSimpleName().toString()));
      if (reordered
          || !new AnnotationAttributes(other, mirrors)
              .getNormalizedValues()
              .equals(attributes.getNormalizedValues())) {
        diagnostics.add(
            SourceLocation.of(diagnostics.type),
            DiagnosticCode.CONFLICT,
            member.getName() + "()",
            Mirrors.describe(Mirrors.getOwner(first)),
            Mirrors.describe(Mirrors.getOwner(other)));
      }
    }
  }

  private WrapperModel.TimeSpan readDuration() {
    WrapperModel.TimeSpan duration =
        readTimeSpan("durationTime", attributes.getEnum("timeUnit", TimeUnit.class));
    if (attributes.getLong("durationTime") == 0) {
      OnDuplicate onDuplicate = attributes.getEnum("onDuplicate", OnDuplicate.class);
      if (onDuplicate != OnDuplicate.REJECT) {
        diagnostics.add(
            attributes.locateAttribute("onDuplicate"), DiagnosticCode.NEEDS_DURATION, onDuplicate);
      }
      if (attributes.getEnum("onFailure", OnFailure.class) == OnFailure.BLOCK) {
        diagnostics.add(
            attributes.locateAttribute("onFailure"),
            DiagnosticCode.NEEDS_DURATION,
            OnFailure.BLOCK);
      }
    }
    return duration;
  }

  private WrapperModel.TimeSpan readTimeSpan(String attribute, TimeUnit unit) {
    long amount = attributes.getLong(attribute);
    if (amount < 0 || unit.toNanos(amount) > MAX_DURATION.toNanos()) {
      diagnostics.add(attributes.locateAttribute(attribute), DiagnosticCode.BAD_TIME, attribute);
      return new WrapperModel.TimeSpan(0, unit);
    }
    return new WrapperModel.TimeSpan(amount, unit);
  }

  private void checkOnDuplicate(
      OnDuplicate onDuplicate, ReturnKind kind, TypeMirror result, boolean hasResult) {
    String returnType = Mirrors.describe(member.type().getReturnType());
    if (hasResult && onDuplicate == OnDuplicate.SKIP) {
      diagnostics.add(
          attributes.locateAttribute("onDuplicate"), DiagnosticCode.SKIP_WITH_RESULT, returnType);
    } else if (hasResult && onDuplicate == OnDuplicate.REPLAY && kind == ReturnKind.FLUX) {
      diagnostics.add(
          attributes.locateAttribute("onDuplicate"),
          DiagnosticCode.NOT_REPLAYABLE,
          returnType,
          "a stream is not stored. Return a Mono of a List");
    } else if (hasResult && onDuplicate == OnDuplicate.REPLAY) {
      diagnostics.check(
          attributes.locateAttribute("onDuplicate"),
          () -> ReplayTypeValidator.check(result, mirrors));
    }
  }

  /**
   * Checks the framework annotations on every declaration of the method, since all of them apply.
   */
  private void checkOtherAnnotations() {
    for (ExecutableElement declaration : member.declarations()) {
      if (member.type().getReturnType().getKind() == TypeKind.VOID
          && FrameworkAnnotations.isAsync(declaration)) {
        diagnostics.add(SourceLocation.of(declaration), DiagnosticCode.ASYNC_VOID);
      }
      for (AnnotationMirror annotation : declaration.getAnnotationMirrors()) {
        Name name = annotation.getAnnotationType().asElement().getSimpleName();
        TypeMirror returnType = member.type().getReturnType();
        if (name.toString().matches("Schedule[ds]")
            && Mirrors.getQualifiedName(returnType).startsWith("reactor.")
            && attributes.getValues("keys").stream()
                .anyMatch(path -> path.getValue().toString().matches("(?s).*T\\s*\\(.*"))) {
          diagnostics.add(
              attributes.locateAttribute("keys"),
              DiagnosticCode.SCHEDULED_PUBLISHER,
              Mirrors.describe(returnType));
        }
      }
    }
  }

  private @Nullable SuccessCondition readSuccessCondition(
      TypeMirror result, boolean hasSingleResult) {
    String text = attributes.getString("successWhen");
    if (text.isBlank()) {
      return null;
    } else if (!hasSingleResult) {
      diagnostics.add(
          attributes.locateAttribute("successWhen"),
          DiagnosticCode.NO_RESULT,
          Mirrors.describe(member.type().getReturnType()));
      return null;
    } else if (Mirrors.containsType(
        result, type -> type.getKind() == TypeKind.TYPEVAR && mirrors.getBounds(type).size() > 1)) {
      diagnostics.add(
          attributes.locateAttribute("successWhen"),
          DiagnosticCode.SEVERAL_BOUNDS,
          Mirrors.describe(result));
      return null;
    }
    return diagnostics
        .check(
            attributes.locateAttribute("successWhen").withExpression(text),
            () -> SuccessCondition.read(text, result, resolver, mirrors))
        .orElse(null);
  }
}
