package dev.repeatlimit.processor.writer;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.NameAllocator;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.OnFailure;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.processor.expression.SuccessCondition;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.mirror.RuntimeNames;
import dev.repeatlimit.processor.model.ReturnKind;
import dev.repeatlimit.processor.model.WrapperModel;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Writes one guarded method: its operation's field, how that is built, and the method's body. */
final class GuardWriter {
  private final WrapperModel.Method method;
  private final WrapperModel.Guard guard;
  private final TypeNames typeNames;
  final String field;
  final TypeName resultType;

  GuardWriter(
      WrapperModel.Method method, WrapperModel.Guard guard, String field, TypeNames typeNames) {
    this.method = method;
    this.guard = guard;
    this.field = field;
    this.typeNames = typeNames;
    this.resultType =
        guard.returnKind() != ReturnKind.FLUX
                && guard.hasResult()
                && (isReplayEnabled()
                    || guard.successWhen() != null
                    || !Mirrors.containsType(
                        guard.resultType(),
                        type ->
                            type.getKind() == TypeKind.TYPEVAR
                                || type.getKind() == TypeKind.WILDCARD))
            ? typeNames.getFieldTypeName(guard.resultType())
            : ClassName.OBJECT;
  }

  private boolean isReplayEnabled() {
    return guard.onDuplicate() == OnDuplicate.REPLAY && guard.hasResult();
  }

  CodeBlock writeOperation(String idempotency) {
    CodeBlock.Builder code =
        CodeBlock.builder().add("$L.operation($S)$>$>", idempotency, guard.operation());
    if (guard.duration().amount() > 0) {
      code.add("\n.duration($L)", writeDuration(guard.duration()));
    }
    if (guard.maxWait().amount() > 0) {
      code.add("\n.waitFor($L)", writeDuration(guard.maxWait()));
    }
    if (!guard.message().equals(RepeatExecuteLimit.DEFAULT_MESSAGE)) {
      code.add("\n.message($S)", guard.message());
    }
    if (guard.onFailure() != OnFailure.RELEASE) {
      code.add("\n.onFailure($T.$L)", OnFailure.class, guard.onFailure().name());
    }
    addFailureRule(code, "releaseOn", guard.releaseOn());
    addFailureRule(code, "blockOn", guard.blockOn());
    if (guard.ownsTransaction()) {
      code.add("\n.outsideCallersTransaction()");
    }
    if (isReplayEnabled()) {
      code.add(
          "\n.replay(new $T() {})",
          ParameterizedTypeName.get(RuntimeNames.RESULT_TYPE, resultType));
    } else if (guard.onDuplicate() != OnDuplicate.REJECT) {
      code.add("\n.skipDuplicates()");
    }
    SuccessCondition condition = guard.successWhen();
    if (condition != null) {
      code.add(
          "\n.successWhen(($T result) ->$W$L)",
          resultType,
          new SuccessConditionWriter("result", typeNames).write(condition));
    }
    return code.add("\n.build()$<$<").build();
  }

  private void addFailureRule(CodeBlock.Builder code, String methodName, List<TypeMirror> types) {
    if (!types.isEmpty()) {
      code.add(
          "\n.$L($L)",
          methodName,
          types.stream()
              .map(type ->
                  CodeBlock.of("$T.class", typeNames.getClassName(Mirrors.asTypeElement(type))))
              .collect(CodeBlock.joining(", ")));
    }
  }

  /** Writes {@code span} as a {@link Duration} in the unit that the annotation uses. */
  private static CodeBlock writeDuration(WrapperModel.TimeSpan span) {
    String amount = span.amount() + (span.amount() > Integer.MAX_VALUE ? "L" : "");
    // Duration has a factory method for every TimeUnit except MICROSECONDS.
    return span.unit() == TimeUnit.MICROSECONDS
        ? CodeBlock.of("$T.of($L, $T.MICROS)", Duration.class, amount, ChronoUnit.class)
        : CodeBlock.of("$T.of$L($L)", Duration.class, span.unit().toChronoUnit(), amount);
  }

  CodeBlock writeBody(String delegate, NameAllocator locals, CodeBlock propertyReader) {
    String call = locals.newName("call");
    WrapperModel.Batch batch = guard.batch();
    if (batch != null) {
      return writeBatchBody(batch, delegate, call, locals, propertyReader);
    }
    CodeBlock invocation =
        CodeBlock.of(
            "$L.$L($L)",
            delegate,
            method.member().getName(),
            String.join(", ", method.parameterNames()));
    CodeBlock key =
        KeyLambdaWriter.writeLambda(
            guard, method.parameterNames(), locals.clone(), typeNames, propertyReader);
    return switch (guard.returnKind()) {
      case BLOCKING -> writeBlockingBody(key, invocation, call, locals);
      case FUTURE -> CodeBlock.of("return $L.callAsync($L, () -> $L);\n", field, key, invocation);
      case MONO, FLUX ->
          CodeBlock.of(
              "return $T.$L($L, $L, () -> $L);\n",
              RuntimeNames.REACTOR_CALLS,
              guard.returnKind().name().toLowerCase(Locale.ROOT),
              field,
              key,
              invocation);
    };
  }

  /** Writes the call inline, because a lambda cannot rethrow two checked exception types. */
  private CodeBlock writeBlockingBody(
      CodeBlock key, CodeBlock invocation, String call, NameAllocator locals) {
    TypeMirror returnType = method.member().type().getReturnType();
    boolean isVoid = returnType.getKind() == TypeKind.VOID;
    String result = isVoid ? "null" : locals.newName("result");
    String failure = locals.newName("failure");
    CodeBlock.Builder code = CodeBlock.builder();
    code.add(
        "$T $L = $L.begin($L);\n",
        ParameterizedTypeName.get(RuntimeNames.CALL, resultType),
        call,
        field,
        key);
    if (guard.onDuplicate() != OnDuplicate.REJECT) {
      code.beginControlFlow("if ($L.isDuplicate())", call);
      code.add(
          isReplayEnabled()
              ? CodeBlock.of("return $L.firstResult();\n", call)
              : CodeBlock.of(isVoid ? "return;\n" : "return null;\n"));
      code.endControlFlow();
    }
    if (!isVoid) {
      code.add("$T $L;\n", typeNames.getTypeName(returnType).withoutAnnotations(), result);
    }
    code.beginControlFlow("try").add("$L$L;\n", isVoid ? "" : result + " = ", invocation);
    addCatchBlock(code, call, failure);
    code.add("$L.returned($L);\n", call, result);
    return (isVoid ? code : code.add("return $L;\n", result)).build();
  }

  private static void addCatchBlock(CodeBlock.Builder code, String call, String failure) {
    code.nextControlFlow("catch ($T $L)", Throwable.class, failure)
        .add("$1L.failed($2L);\nthrow $2L;\n", call, failure)
        .endControlFlow();
  }

  private CodeBlock writeBatchBody(
      WrapperModel.Batch batch,
      String delegate,
      String call,
      NameAllocator locals,
      CodeBlock propertyReader) {
    int index = batch.parameterIndex();
    String parameter = method.parameterNames().get(index);
    List<String> keyVariables = new ArrayList<>(method.parameterNames());
    keyVariables.set(index, locals.newName("element"));
    CodeBlock elements = CodeBlock.of("$L", parameter);
    CodeBlock newElements = CodeBlock.of("$L.getElements()", call);
    if (batch.elementType().getKind().isPrimitive()) {
      String primitive = Mirrors.describe(batch.elementType());
      elements = CodeBlock.of("$T.stream($L).boxed().toList()", Arrays.class, parameter);
      newElements =
          CodeBlock.of(
              "$L.stream().mapTo$L$L($T::$LValue).toArray()",
              newElements,
              Character.toUpperCase(primitive.charAt(0)),
              primitive.substring(1),
              Number.class,
              primitive);
    } else if (method.member().type().getParameterTypes().get(index).getKind() == TypeKind.ARRAY) {
      elements = CodeBlock.of("$T.asList($L)", Arrays.class, parameter);
      newElements =
          CodeBlock.of("$L.toArray($T.copyOf($L, 0))", newElements, Arrays.class, parameter);
    }
    List<CodeBlock> arguments =
        new ArrayList<>(
            method.parameterNames().stream().map(name -> CodeBlock.of("$L", name)).toList());
    arguments.set(index, newElements);
    CodeBlock.Builder code =
        CodeBlock.builder()
            .add(
                "var $L = $L.beginBatch($L, $L -> $L);\n",
                call,
                field,
                elements,
                keyVariables.get(index),
                KeyLambdaWriter.writeLambda(
                    guard, keyVariables, locals.clone(), typeNames, propertyReader))
            .beginControlFlow("if ($L.isEmpty())", call)
            .add("return;\n")
            .endControlFlow()
            .beginControlFlow("try")
            .add(
                "$L.$L($L);\n",
                delegate,
                method.member().getName(),
                CodeBlock.join(arguments, ", "));
    addCatchBlock(code, call, locals.newName("failure"));
    return code.add("$L.returned();\n", call).build();
  }
}
