package dev.repeatlimit.processor.reader;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.ValidationException;
import dev.repeatlimit.processor.expression.PathParser;
import dev.repeatlimit.processor.expression.PathResolver;
import dev.repeatlimit.processor.expression.ResolvedExpression;
import dev.repeatlimit.processor.expression.Syntax;
import dev.repeatlimit.processor.mirror.MethodHierarchy;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.model.WrapperModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Reads and checks the {@code forEach} attribute. */
final class BatchReader {
  private static final String ELEMENT = "element";
  private static final Set<String> COLLECTION_TYPES =
      Set.of("java.util.List", "java.util.Collection");
  private static final Set<TypeKind> PRIMITIVE_ELEMENTS =
      Set.of(TypeKind.INT, TypeKind.LONG, TypeKind.DOUBLE);

  private BatchReader() {}

  /**
   * Returns the batch parameter that {@code path} names, or throws a {@link ValidationException}.
   */
  static WrapperModel.Batch read(
      String path,
      MethodHierarchy.Member member,
      PathResolver.Scope parameters,
      PathResolver resolver,
      Mirrors mirrors) {
    List<Syntax.Operand> operands = PathParser.parseKey(path);
    if (operands.size() > 1
        || operands.getFirst().alternatives().size() > 1
        || !(resolver.resolve(operands.getFirst().alternatives().getFirst(), parameters)
            instanceof ResolvedExpression.Chain chain)
        || !chain.accesses().isEmpty()) {
      throw new ValidationException(
          DiagnosticCode.BAD_BATCH,
          "forEach must name a parameter, because the method receives a filtered copy of it. Write forEach = \"#messages\"");
    }
    int index = chain.variableIndex();
    TypeMirror type = chain.type();
    boolean isSupported =
        type instanceof ArrayType array
            ? !array.getComponentType().getKind().isPrimitive()
                || PRIMITIVE_ELEMENTS.contains(array.getComponentType().getKind())
            : COLLECTION_TYPES.contains(Mirrors.getQualifiedName(type));
    if (!isSupported) {
      throw new ValidationException(
          DiagnosticCode.BAD_BATCH,
          "forEach cannot filter "
              + Mirrors.describe(type)
              + ". Declare a List, a Collection, or an array of objects, int, long or double");
    } else if (member.type().getReturnType().getKind() != TypeKind.VOID) {
      throw new ValidationException(
          DiagnosticCode.BAD_BATCH,
          "a forEach method has no result when all elements are duplicates. Make it void");
    }
    for (int i = 0; i < parameters.names().size(); i++) {
      String name = parameters.names().get(i);
      if (i != index && name.equals(ELEMENT)) {
        throw new ValidationException(
            DiagnosticCode.BAD_BATCH,
            "#element would hide the parameter 'element'. Rename the parameter");
      } else if (i != index
          && mirrors.isSubtype(parameters.types().get(i), "java.util.List")
          && isMessageHeader(member, i)) {
        throw new ValidationException(
            DiagnosticCode.BAD_BATCH,
            "the indexes of the header list '"
                + name
                + "' would not match the filtered elements. Declare a List of ConsumerRecord or Message, and read the headers from each element");
      }
    }
    return new WrapperModel.Batch(index, requireNonNull(mirrors.getElementTypes(type)).getFirst());
  }

  private static boolean isMessageHeader(MethodHierarchy.Member member, int index) {
    return member.declarations().stream()
        .anyMatch(declaration ->
            Mirrors.hasAnnotation(
                declaration.getParameters().get(index),
                "org.springframework.messaging.handler.annotation.Header"));
  }

  /** Returns {@code parameters} with {@code #element} in place of the batch parameter. */
  static PathResolver.Scope createElementScope(
      PathResolver.Scope parameters, WrapperModel.Batch batch) {
    List<String> names = new ArrayList<>(parameters.names());
    List<TypeMirror> types = new ArrayList<>(parameters.types());
    names.set(batch.parameterIndex(), ELEMENT);
    types.set(batch.parameterIndex(), batch.elementType());
    return new PathResolver.Scope(parameters.owner(), names, types, parameters.lacksNames());
  }

  /** Whether one of {@code keys} reads {@code #element}. */
  static boolean readsElement(List<WrapperModel.Part> keys, WrapperModel.Batch batch) {
    return keys.stream()
        .flatMap(part -> part.operands().stream())
        .flatMap(List::stream)
        .anyMatch(value ->
            value instanceof ResolvedExpression.Chain chain
                && chain.variableIndex() == batch.parameterIndex());
  }
}
