package dev.repeatlimit.processor.expression;

import com.palantir.javapoet.CodeBlock;
import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.Suggestions;
import dev.repeatlimit.processor.diagnostic.ValidationException;
import dev.repeatlimit.processor.expression.ResolvedExpression.Access;
import dev.repeatlimit.processor.mirror.Accessors;
import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/** Resolves each step of a path against the type of the previous step. */
public final class PathResolver {
  private static final Pattern POSITIONAL_NAME = Pattern.compile("[pa]([0-9]{1,3})");

  /** The variables that {@code #name} can refer to: a method's parameters, or its result. */
  public record Scope(
      String owner, List<String> names, List<? extends TypeMirror> types, boolean lacksNames) {}

  private final Mirrors mirrors;
  private final PackageElement fromPackage;
  private final Accessors accessors;

  public PathResolver(Mirrors mirrors, PackageElement fromPackage) {
    this.mirrors = mirrors;
    this.fromPackage = fromPackage;
    this.accessors = new Accessors(mirrors, fromPackage);
  }

  public ResolvedExpression resolve(Syntax.Atom atom, Scope scope) {
    return switch (atom) {
      case Syntax.Path path -> resolvePath(path, scope);
      case Syntax.Literal literal -> new ResolvedExpression.Constant(literal);
    };
  }

  ResolvedExpression.Chain resolvePath(Syntax.Path path, Scope scope) {
    TypeElement owner = path.isStatic() ? findType(path.root()) : null;
    int variableIndex = owner == null ? findVariableIndex(path.root(), scope) : -1;
    TypeMirror root =
        owner == null ? scope.types().get(variableIndex) : mirrors.types.erasure(owner.asType());
    List<Access> accesses = new ArrayList<>();
    TypeMirror type = root;
    for (Syntax.Step step : path.steps()) {
      Syntax.Literal index = step.index();
      Access access =
          index != null
              ? resolveIndex(type, index, step)
              : resolveMember(type, step, owner != null && accesses.isEmpty());
      accesses.add(access);
      type = access.type();
    }
    return new ResolvedExpression.Chain(variableIndex, owner, root, List.copyOf(accesses));
  }

  private static int findVariableIndex(String name, Scope scope) {
    Matcher positionalName = POSITIONAL_NAME.matcher(name);
    if (scope.names().contains(name)) {
      return scope.names().indexOf(name);
    } else if (positionalName.matches()
        && Integer.parseInt(positionalName.group(1)) < scope.names().size()) {
      return Integer.parseInt(positionalName.group(1));
    } else if (scope.lacksNames()) {
      throw new ValidationException(DiagnosticCode.NO_PARAMETER_NAMES, scope.owner());
    }
    throw new ValidationException(
        DiagnosticCode.UNKNOWN_PARAMETER,
        scope.owner(),
        name,
        Suggestions.suggestName(name, scope.names()));
  }

  private TypeElement findType(String name) {
    return Stream.of(
            name,
            name.replace('$', '.'),
            fromPackage.getQualifiedName() + "." + name,
            "java.lang." + name)
        .filter(SourceVersion::isName)
        .map(mirrors.elements::getTypeElement)
        .filter(type -> type != null && accessors.isAccessible(type))
        .findFirst()
        .orElseThrow(() -> new ValidationException(DiagnosticCode.UNKNOWN_TYPE, name));
  }

  private Access resolveMember(TypeMirror type, Syntax.Step step, boolean isStatic) {
    List<String> names = new ArrayList<>();
    for (TypeMirror bound : mirrors.getBounds(type)) {
      if (bound.getKind() == TypeKind.ARRAY && step.name().equals("length") && !step.isCall()) {
        return new Access(
            Access.Kind.FIELD,
            "length",
            mirrors.types.getPrimitiveType(TypeKind.INT),
            step.nullSafe(),
            false);
      } else if (bound.getKind() == TypeKind.DECLARED) {
        TypeElement owner = Mirrors.asTypeElement(bound);
        Optional<Element> accessor =
            step.isCall()
                ? accessors.findMethod(owner, step.name(), isStatic)
                : accessors.findProperty(owner, step.name(), isStatic);
        if (accessor.isPresent()) {
          return createAccess((DeclaredType) bound, accessor.get(), step);
        }
        names.addAll(accessors.listMemberNames(owner, isStatic, step.isCall()));
      }
    }
    if (step.name().equals("hashCode") || step.name().equals("toString")) {
      throw new ValidationException(DiagnosticCode.UNSTABLE_METHOD, step.name() + "()");
    } else if (step.isCall()) {
      throw new ValidationException(
          DiagnosticCode.UNKNOWN_METHOD,
          Mirrors.describe(type),
          step.name(),
          Suggestions.suggestName(step.name() + "()", names));
    }
    throw new ValidationException(
        DiagnosticCode.UNKNOWN_PROPERTY,
        Mirrors.describe(type),
        step.name(),
        mirrors.isSubtype(type, "java.util.Map")
            ? "Did you mean ['" + step.name() + "']?"
            : Suggestions.suggestName(step.name(), names));
  }

  private Access createAccess(DeclaredType receiverType, Element member, Syntax.Step step) {
    String name = member.getSimpleName().toString();
    TypeElement owner = Mirrors.asTypeElement(receiverType);
    // The text of a record, bean or container can include an identity hash or omit a field.
    if (name.equals("hashCode")
        || (name.equals("toString") && !hasStableToString(receiverType, member))) {
      throw new ValidationException(DiagnosticCode.UNSTABLE_METHOD, name + "()");
    } else if (!accessors.isAccessible(owner) || !accessors.isAccessible(member)) {
      throw new ValidationException(
          DiagnosticCode.INACCESSIBLE,
          Mirrors.describe(accessors.isAccessible(owner) ? member : owner));
    }
    return new Access(
        member instanceof ExecutableElement ? Access.Kind.METHOD : Access.Kind.FIELD,
        name,
        mirrors.getMemberType(receiverType, member),
        step.nullSafe(),
        mirrors.elements.isDeprecated(member));
  }

  private boolean hasStableToString(DeclaredType type, Element toString) {
    TypeElement owner = Mirrors.getOwner(toString);
    return mirrors.isSubtype(type, "java.lang.CharSequence")
        || (Mirrors.isJdkType(owner)
            && mirrors.getElementTypes(type) == null
            && type.getTypeArguments().isEmpty()
            && !Mirrors.getQualifiedName(owner.asType())
                .matches("java\\.lang\\.(Object|Record|Throwable)|java\\.util\\.EventObject"));
  }

  private Access resolveIndex(TypeMirror type, Syntax.Literal index, Syntax.Step step) {
    boolean isIntegerIndex =
        index.kind() == Syntax.LiteralKind.NUMBER && index.text().matches("[0-9]{1,9}");
    for (TypeMirror bound : mirrors.getBounds(type)) {
      List<TypeMirror> elementTypes = mirrors.getElementTypes(bound);
      boolean isArray = bound.getKind() == TypeKind.ARRAY;
      if (elementTypes != null
          && isIntegerIndex
          && (isArray || mirrors.isSubtype(bound, "java.util.List"))) {
        return new Access(
            isArray ? Access.Kind.ARRAY_ELEMENT : Access.Kind.LIST_ELEMENT,
            index.text(),
            elementTypes.getFirst(),
            step.nullSafe(),
            false);
      } else if (elementTypes != null && elementTypes.size() == 2) {
        String key =
            formatMapKey(
                Mirrors.getQualifiedName(mirrors.getBounds(elementTypes.getFirst()).getFirst()),
                index,
                isIntegerIndex);
        if (key != null) {
          return new Access(
              Access.Kind.MAP_VALUE, key, elementTypes.get(1), step.nullSafe(), false);
        }
      }
    }
    throw new ValidationException(
        DiagnosticCode.BAD_INDEX,
        Mirrors.describe(type),
        index.kind() == Syntax.LiteralKind.TEXT ? "'" + index.text() + "'" : index.text());
  }

  /**
   * Returns {@code index} as Java source, or null if it is no {@code keyType}, which Map.get would
   * not detect.
   */
  private static @Nullable String formatMapKey(
      String keyType, Syntax.Literal index, boolean isIntegerIndex) {
    return switch (keyType) {
      case "java.lang.String", "java.lang.CharSequence", "java.lang.Object" ->
          index.kind() == Syntax.LiteralKind.TEXT
              ? CodeBlock.of("$S", index.text()).toString()
              : null;
      case "java.lang.Integer" -> isIntegerIndex ? index.text() : null;
      case "java.lang.Long" -> isIntegerIndex ? index.text() + "L" : null;
      default -> null;
    };
  }
}
