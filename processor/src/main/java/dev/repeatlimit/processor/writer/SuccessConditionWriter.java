package dev.repeatlimit.processor.writer;

import com.palantir.javapoet.CodeBlock;
import dev.repeatlimit.processor.expression.ResolvedExpression;
import dev.repeatlimit.processor.expression.SuccessCondition;
import dev.repeatlimit.processor.expression.Syntax;
import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.lang.model.element.ElementKind;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/**
 * Writes a {@link SuccessCondition} as an expression. A null inside a path makes its clause false.
 */
final class SuccessConditionWriter {
  private final List<String> variables;
  private final TypeNames typeNames;

  SuccessConditionWriter(String result, TypeNames typeNames) {
    this.variables = List.of(result);
    this.typeNames = typeNames;
  }

  CodeBlock write(SuccessCondition condition) {
    List<CodeBlock> alternatives = new ArrayList<>();
    for (List<SuccessCondition.Clause> allOf : condition.anyOf()) {
      Set<CodeBlock> conditions = new LinkedHashSet<>();
      allOf.forEach(clause -> addConditions(clause, conditions));
      CodeBlock conjunction = CodeBlock.join(conditions, "$W&& ");
      alternatives.add(
          condition.anyOf().size() > 1 ? CodeBlock.of("($L)", conjunction) : conjunction);
    }
    return CodeBlock.join(alternatives, "$W|| ");
  }

  private void addConditions(SuccessCondition.Clause clause, Set<CodeBlock> conditions) {
    CodeBlock left = writeOperand(clause.left(), conditions);
    CodeBlock right = writeOperand(clause.right(), conditions);
    String operator = clause.operator();
    TypeMirror type = clause.left().type();
    boolean isEnum =
        type.getKind() == TypeKind.DECLARED
            && Mirrors.asTypeElement(type).getKind() == ElementKind.ENUM;
    if (clause.byEquals()) {
      conditions.add(
          CodeBlock.of(
              "$L$T.equals($L, $L)", operator.equals("!=") ? "!" : "", Objects.class, left, right));
      return;
    } else if (isEnum || SuccessCondition.isNull(clause.right())) {
      conditions.add(CodeBlock.of("$L $L $L", left, operator, right));
      return;
    }
    if (clause.right() instanceof ResolvedExpression.Chain chain
        && !chain.type().getKind().isPrimitive()) {
      conditions.add(CodeBlock.of("$L != null", right));
      // Unbox, because == compares two boxed values by identity.
      right =
          CodeBlock.of(
              Mirrors.getQualifiedName(chain.type()).endsWith("Boolean")
                  ? "$L.booleanValue()"
                  : "+$L",
              right);
    }
    CodeBlock comparison =
        operator.equals("==") && right.toString().equals("true")
            ? left
            : CodeBlock.of("$L $L $L", left, operator, right);
    // The result variable is always boxed.
    if (type.getKind().isPrimitive() && !clause.left().accesses().isEmpty()) {
      conditions.add(comparison);
    } else if (operator.equals("!=")) {
      conditions.add(CodeBlock.of("($L == null || $L)", left, comparison));
    } else {
      conditions.addAll(List.of(CodeBlock.of("$L != null", left), comparison));
    }
  }

  private CodeBlock writeOperand(ResolvedExpression value, Set<CodeBlock> conditions) {
    return switch (value) {
      case ResolvedExpression.Constant(var literal) -> writeLiteral(literal);
      case ResolvedExpression.Chain chain -> writeChain(chain, conditions);
    };
  }

  private static CodeBlock writeLiteral(Syntax.Literal literal) {
    String text = literal.text();
    return literal.kind() == Syntax.LiteralKind.TEXT
        ? CodeBlock.of("$S", text)
        : CodeBlock.of("$L$L", text, text.matches("-?[0-9]{10,}") ? "L" : "");
  }

  /** Writes {@code chain}, and adds its null checks and bounds checks to {@code conditions}. */
  private CodeBlock writeChain(ResolvedExpression.Chain chain, Set<CodeBlock> conditions) {
    CodeBlock code = KeyLambdaWriter.writeRoot(chain, variables, typeNames);
    boolean isStaticAccess = chain.staticOwner() != null;
    for (ResolvedExpression.Access access : chain.accesses()) {
      if (!isStaticAccess) {
        conditions.add(CodeBlock.of("$L != null", code));
      }
      if (access.isIndex()) {
        conditions.add(KeyLambdaWriter.writeBoundsCheck(code, access));
      }
      code = CodeBlock.of("$L$L", code, access.toSource());
      isStaticAccess = false;
    }
    return code;
  }
}
