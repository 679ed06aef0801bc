package dev.repeatlimit.processor.expression;

import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.Suggestions;
import dev.repeatlimit.processor.diagnostic.ValidationException;
import dev.repeatlimit.processor.expression.Syntax.LiteralKind;
import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.List;
import java.util.Locale;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/** A resolved {@code successWhen}: a disjunction of conjunctions of clauses. */
public record SuccessCondition(List<List<Clause>> anyOf) {
  /**
   * One comparison.
   *
   * @param operator a Java equality or relational operator
   * @param byEquals whether the values are objects that have to be compared with equals
   */
  public record Clause(
      ResolvedExpression.Chain left, String operator, ResolvedExpression right, boolean byEquals) {}

  public static SuccessCondition read(
      String text, TypeMirror result, PathResolver resolver, Mirrors mirrors) {
    PathResolver.Scope scope =
        new PathResolver.Scope("successWhen", List.of("result"), List.of(result), false);
    return new SuccessCondition(
        PathParser.parseCondition(text).stream()
            .map(allOf ->
                allOf.stream()
                    .map(comparison -> resolveClause(comparison, scope, resolver, mirrors))
                    .toList())
            .toList());
  }

  private static Clause resolveClause(
      Syntax.Comparison comparison,
      PathResolver.Scope scope,
      PathResolver resolver,
      Mirrors mirrors) {
    ResolvedExpression.Chain left = resolver.resolvePath(comparison.path(), scope);
    TypeMirror type = mirrors.getBounds(left.type()).getFirst();
    Syntax.Atom atom = comparison.right();
    if (atom == null) {
      if (getLiteralKind(type) != LiteralKind.BOOLEAN) {
        throw new ValidationException(
            DiagnosticCode.BAD_COMPARISON, Mirrors.describe(type), "a condition by itself");
      }
      Syntax.Literal expected =
          new Syntax.Literal(LiteralKind.BOOLEAN, String.valueOf(comparison.operator().isEmpty()));
      return new Clause(left, "==", new ResolvedExpression.Constant(expected), false);
    }
    String operator = comparison.operator();
    boolean isEnum =
        type.getKind() == TypeKind.DECLARED
            && Mirrors.asTypeElement(type).getKind() == ElementKind.ENUM;
    ResolvedExpression right =
        isEnum && atom instanceof Syntax.Literal name && name.kind() == LiteralKind.TEXT
            ? resolveEnumConstant(Mirrors.asTypeElement(type), name.text())
            : resolver.resolve(atom, scope);
    if (!isComparable(type, right, mirrors)
        || (!operator.matches("[=!]=")
            && (getLiteralKind(type) != LiteralKind.NUMBER || isNull(right)))) {
      String other =
          switch (right) {
            case ResolvedExpression.Constant(var literal) -> literal.text();
            case ResolvedExpression.Chain chain -> Mirrors.describe(chain.type());
          };
      throw new ValidationException(
          DiagnosticCode.BAD_COMPARISON,
          Mirrors.describe(type),
          "compared with " + operator + " " + other);
    }
    return new Clause(
        left,
        operator,
        right,
        !isEnum
            && !isNull(right)
            && getLiteralKind(type) != LiteralKind.NUMBER
            && getLiteralKind(type) != LiteralKind.BOOLEAN);
  }

  public static boolean isNull(ResolvedExpression value) {
    return value instanceof ResolvedExpression.Constant constant
        && constant.literal().kind() == LiteralKind.NULL;
  }

  private static boolean isComparable(TypeMirror type, ResolvedExpression right, Mirrors mirrors) {
    return switch (right) {
      case ResolvedExpression.Constant(var literal) ->
          isNull(right) ? !type.getKind().isPrimitive() : literal.kind() == getLiteralKind(type);
      case ResolvedExpression.Chain chain -> {
        TypeMirror other = mirrors.getBounds(chain.type()).getFirst();
        yield getLiteralKind(type) == null
            ? mirrors.types.isSameType(type, other)
            : getLiteralKind(type) == getLiteralKind(other);
      }
    };
  }

  /** The kind of literal that a value of this type can be compared with. */
  private static @Nullable LiteralKind getLiteralKind(TypeMirror type) {
    String name =
        type.getKind().isPrimitive()
            ? Mirrors.describe(type)
            : Mirrors.getQualifiedName(type).replace("java.lang.", "");
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "boolean" -> LiteralKind.BOOLEAN;
      case "byte", "short", "int", "integer", "long", "float", "double" -> LiteralKind.NUMBER;
      case "string" -> LiteralKind.TEXT;
      default -> null;
    };
  }

  private static ResolvedExpression resolveEnumConstant(TypeElement type, String name) {
    List<String> constants =
        type.getEnclosedElements().stream()
            .filter(member -> member.getKind() == ElementKind.ENUM_CONSTANT)
            .map(member -> member.getSimpleName().toString())
            .toList();
    if (!constants.contains(name)) {
      throw new ValidationException(
          DiagnosticCode.UNKNOWN_CONSTANT,
          type.getSimpleName(),
          name,
          Suggestions.suggestName(name, constants));
    }
    return new ResolvedExpression.Chain(
        -1,
        type,
        type.asType(),
        List.of(
            new ResolvedExpression.Access(
                ResolvedExpression.Access.Kind.FIELD, name, type.asType(), false, false)));
  }
}
