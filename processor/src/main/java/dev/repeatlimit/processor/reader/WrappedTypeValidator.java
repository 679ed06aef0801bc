package dev.repeatlimit.processor.reader;

import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.DiagnosticList;
import dev.repeatlimit.processor.diagnostic.SourceLocation;
import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;
import org.jspecify.annotations.Nullable;

/** Checks that a wrapper can extend or implement a type. */
final class WrappedTypeValidator {
  private static final String USE_AN_INTERFACE =
      "Put the annotation on an interface that it implements";

  private final TypeElement type;
  private final Mirrors mirrors;
  private final DiagnosticList diagnostics;

  WrappedTypeValidator(TypeElement type, Mirrors mirrors, DiagnosticList diagnostics) {
    this.type = type;
    this.mirrors = mirrors;
    this.diagnostics = diagnostics;
  }

  /**
   * Checks the type. Returns the superclass constructor for the wrapper to call, or null if none.
   */
  @Nullable ExecutableElement check() {
    PackageElement wrapperPackage = mirrors.elements.getPackageOf(type);
    if (type.getKind() != ElementKind.CLASS && type.getKind() != ElementKind.INTERFACE) {
      return reportUnsupportedType(
          switch (type.getKind()) {
            case ENUM -> "an enum";
            case RECORD -> "a record";
            default -> "an annotation";
          },
          USE_AN_INTERFACE);
    }
    for (Modifier modifier : List.of(Modifier.FINAL, Modifier.SEALED)) {
      if (Mirrors.hasModifier(type, modifier)) {
        return reportUnsupportedType(
            modifier.toString(),
            "Remove '" + modifier + "', or put the annotation on an open interface");
      }
    }
    if (!mirrors.isAccessible(type, wrapperPackage)) {
      return reportUnsupportedType("private", "Make it and the types around it package-private");
    } else if (type.getKind().isInterface()) {
      return null;
    } else if (type.getNestingKind().isNested() && !Mirrors.hasModifier(type, Modifier.STATIC)) {
      return reportUnsupportedType("an inner class", "Make it static");
    }
    for (VariableElement field : mirrors.getInstanceFields(type)) {
      if (Mirrors.hasModifier(field, Modifier.PUBLIC)
          && field.getConstantValue() == null
          && !Mirrors.allowsBypass(field)
          && !Mirrors.allowsBypass(type)) {
        diagnostics.add(
            SourceLocation.of(field), DiagnosticCode.PUBLIC_FIELD, Mirrors.describe(field));
      }
    }
    Optional<ExecutableElement> constructor =
        ElementFilter.constructorsIn(type.getEnclosedElements()).stream()
            .filter(candidate -> !Mirrors.hasModifier(candidate, Modifier.PRIVATE))
            .min(Comparator.comparingInt(candidate -> candidate.getParameters().size()));
    if (constructor.isEmpty()) {
      diagnostics.add(
          SourceLocation.of(type), DiagnosticCode.NO_CONSTRUCTOR, Mirrors.describe(type));
    }
    constructor.stream()
        .flatMap(selected -> selected.getParameters().stream())
        .filter(parameter ->
            Mirrors.containsType(parameter.asType(), each -> each.getKind() == TypeKind.ERROR))
        .forEach(parameter ->
            diagnostics.add(
                SourceLocation.of(type),
                DiagnosticCode.UNRESOLVED,
                Mirrors.describe(parameter.asType())));
    return constructor.orElse(null);
  }

  private @Nullable ExecutableElement reportUnsupportedType(String description, String fix) {
    // ecj reports no line number for a record declaration.
    Element reportedElement =
        ElementFilter.methodsIn(type.getEnclosedElements()).stream()
            .filter(method -> type.getKind() == ElementKind.RECORD && Mirrors.isAnnotated(method))
            .<Element>map(method -> method)
            .findFirst()
            .orElse(type);
    diagnostics.add(
        SourceLocation.of(reportedElement),
        DiagnosticCode.BAD_TYPE,
        Mirrors.describe(type),
        description,
        fix);
    return null;
  }
}
