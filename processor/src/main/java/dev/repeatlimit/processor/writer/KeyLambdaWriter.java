package dev.repeatlimit.processor.writer;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.NameAllocator;
import dev.repeatlimit.processor.expression.ResolvedExpression;
import dev.repeatlimit.processor.expression.ResolvedExpression.Access;
import dev.repeatlimit.processor.mirror.Accessors;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.mirror.RuntimeNames;
import dev.repeatlimit.processor.model.WrapperModel;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.lang.model.element.TypeElement;
import org.jspecify.annotations.Nullable;

/** Writes the lambda that builds one method's key and fingerprint. */
final class KeyLambdaWriter {
  private final List<String> parameters;
  private final NameAllocator locals;
  private final TypeNames typeNames;
  private final Set<Integer> headerIndexes;
  private final String key;
  private final CodeBlock.Builder code = CodeBlock.builder();

  private KeyLambdaWriter(
      List<String> parameters,
      Set<Integer> headerIndexes,
      NameAllocator locals,
      TypeNames typeNames) {
    this.parameters = parameters;
    this.locals = locals;
    this.headerIndexes = headerIndexes;
    this.typeNames = typeNames;
    this.key = locals.newName("key");
  }

  static CodeBlock writeLambda(
      WrapperModel.Guard guard,
      List<String> parameters,
      NameAllocator locals,
      TypeNames typeNames,
      CodeBlock propertyReader) {
    return new KeyLambdaWriter(parameters, guard.idempotencyKeyHeaderIndexes(), locals, typeNames)
        .write(guard, propertyReader);
  }

  static CodeBlock writeBoundsCheck(CodeBlock target, Access index) {
    return CodeBlock.of(
        "$L.$L > $L",
        target,
        index.kind() == Access.Kind.ARRAY_ELEMENT ? "length" : "size()",
        index.operand());
  }

  static CodeBlock writeRoot(
      ResolvedExpression.Chain chain, List<String> variables, TypeNames typeNames) {
    chain.accesses().forEach(access -> typeNames.recordUse(access.deprecated()));
    TypeElement owner = chain.staticOwner();
    return owner == null
        ? CodeBlock.of("$L", variables.get(chain.variableIndex()))
        : CodeBlock.of("$T", typeNames.getClassName(owner));
  }

  private CodeBlock write(WrapperModel.Guard guard, CodeBlock propertyReader) {
    List<WrapperModel.Part> fingerprint = guard.fingerprint();
    if (Stream.concat(guard.keys().stream(), Stream.ofNullable(fingerprint).flatMap(List::stream))
        .anyMatch(WrapperModel.Part::hasObjects)) {
      code.add("$L.setPropertyReader($L);\n", key, propertyReader);
    }
    guard.keys().forEach(part -> writePart(part, false));
    if (fingerprint != null) {
      code.add("$L.beginFingerprint();\n", key);
      fingerprint.forEach(part -> writePart(part, true));
    }
    return code.isEmpty()
        ? CodeBlock.of("$L -> {}", key)
        : CodeBlock.of("$L -> {\n$>$L$<}", key, code.build());
  }

  private void writePart(WrapperModel.Part part, boolean nullsAllowed) {
    CodeBlock start = CodeBlock.of("$L.part($S)", key, part.path());
    if (part.operands().stream()
        .allMatch(
            operand -> operand.size() == 1 && needsNoLocal(operand.getFirst(), nullsAllowed))) {
      code.add("$L", start);
      part.operands()
          .forEach(
              operand -> code.add("$L", writeAddCall(operand.getFirst(), nullsAllowed, false)));
      code.add(";\n");
    } else {
      code.add("$L;\n", start);
      part.operands()
          .forEach(operand -> writeAlternatives(operand, nullsAllowed, operand.size() > 1));
    }
  }

  private static boolean needsNoLocal(ResolvedExpression value, boolean nullsAllowed) {
    return !(value instanceof ResolvedExpression.Chain chain)
        || IntStream.range(0, chain.accesses().size())
            .noneMatch(i ->
                chain.accesses().get(i).isIndex()
                    || (i > 0 && (nullsAllowed || chain.accesses().get(i).nullSafe())));
  }

  private void writeAlternatives(
      List<ResolvedExpression> alternatives, boolean nullsAllowed, boolean isFallback) {
    if (alternatives.size() == 1) {
      CodeBlock addCall = writeAddCall(alternatives.getFirst(), nullsAllowed, isFallback);
      code.add("$L$L;\n", key, addCall);
      return;
    }
    ResolvedExpression.Chain first = (ResolvedExpression.Chain) alternatives.getFirst();
    CodeBlock value =
        declareLocal(first, first.accesses().size(), writeChain(first, nullsAllowed, true).code());
    code.beginControlFlow("if (!$T.isMissing($L))", RuntimeNames.KEY_WRITER, value)
        .add("$L.add($L);\n", key, value)
        .nextControlFlow("else");
    writeAlternatives(alternatives.subList(1, alternatives.size()), nullsAllowed, true);
    code.endControlFlow();
  }

  /** Writes the call that appends {@code value}. A fallback literal is encoded as a value. */
  private CodeBlock writeAddCall(
      ResolvedExpression value, boolean nullsAllowed, boolean isFallback) {
    return switch (value) {
      case ResolvedExpression.Constant(var literal) ->
          CodeBlock.of(isFallback ? ".add($S)" : ".addLiteral($S)", literal.text());
      case ResolvedExpression.Chain chain -> {
        ChainCode chainCode = writeChain(chain, nullsAllowed, nullsAllowed);
        yield CodeBlock.of(
            chainCode.mayBeNull() ? ".addNullable($L)" : ".add($L)", chainCode.code());
      }
    };
  }

  private record ChainCode(CodeBlock code, boolean mayBeNull) {}

  /** Writes the locals that the chain needs, so that no accessor is called twice. */
  private ChainCode writeChain(
      ResolvedExpression.Chain chain, boolean allStepsSafe, boolean endMayBeNull) {
    CodeBlock value = writeRoot(chain, parameters, typeNames);
    CodeBlock nullableTarget = null;
    boolean lastWasSafe = false;
    for (int i = 0; i < chain.accesses().size(); i++) {
      Access access = chain.accesses().get(i);
      boolean isStaticAccess = i == 0 && chain.staticOwner() != null;
      lastWasSafe = access.nullSafe() || allStepsSafe;
      CodeBlock target = isStaticAccess || lastWasSafe ? value : writeRequireCall(value);
      if (!isStaticAccess && (lastWasSafe || access.isIndex())) {
        target =
            i == 0 && lastWasSafe
                ? target
                : declareLocal(chain, i, writeNullGuard(nullableTarget, target));
        nullableTarget = lastWasSafe || nullableTarget != null ? target : null;
      }
      value =
          access.isIndex()
              ? CodeBlock.of(
                  "($L ? $L$L : null)", writeBoundsCheck(target, access), target, access.toSource())
              : CodeBlock.of("$L$L", target, access.toSource());
    }
    if (isIdempotencyKeyHeader(chain)) {
      value = CodeBlock.of("$L.unquoteHeader($L)", key, value);
    }
    boolean nullable = endMayBeNull || lastWasSafe;
    return new ChainCode(
        writeNullGuard(
            nullableTarget, nullableTarget == null || nullable ? value : writeRequireCall(value)),
        nullableTarget != null || nullable);
  }

  private boolean isIdempotencyKeyHeader(ResolvedExpression.Chain chain) {
    Access last = chain.accesses().isEmpty() ? null : chain.accesses().getLast();
    return Mirrors.describe(chain.type()).matches("String|Optional<String>")
        && (last == null
            ? headerIndexes.contains(chain.variableIndex())
            : last.kind() == Access.Kind.MAP_VALUE
                && RuntimeNames.isIdempotencyKeyHeader(last.operand().replace("\"", "")));
  }

  private CodeBlock writeRequireCall(CodeBlock value) {
    return CodeBlock.of("$L.require($L)", key, value);
  }

  private static CodeBlock writeNullGuard(@Nullable CodeBlock nullableTarget, CodeBlock value) {
    return nullableTarget == null
        ? value
        : CodeBlock.of("$L == null ? null : $L", nullableTarget, value);
  }

  /** Declares a local for the value of {@code chain} after {@code accessCount} accesses. */
  private CodeBlock declareLocal(ResolvedExpression.Chain chain, int accessCount, CodeBlock value) {
    Access last = accessCount == 0 ? null : chain.accesses().get(accessCount - 1);
    boolean isNamed =
        last != null && (last.kind() == Access.Kind.FIELD || last.kind() == Access.Kind.METHOD);
    String name =
        locals.newName(
            last != null && isNamed ? Accessors.toPropertyName(last.operand()) : "value");
    code.add("var $L = $L;\n", name, value);
    return CodeBlock.of("$L", name);
  }
}
