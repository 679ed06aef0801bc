package dev.repeatlimit.processor.model;

import com.palantir.javapoet.ClassName;
import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.OnFailure;
import dev.repeatlimit.processor.expression.ResolvedExpression;
import dev.repeatlimit.processor.expression.SuccessCondition;
import dev.repeatlimit.processor.mirror.MethodHierarchy;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.TimeUnit;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/**
 * The validated model of one generated class.
 *
 * @param superConstructor the constructor that a subclass has to declare a call to; null for an
 *     interface
 */
public record WrapperModel(
    TypeElement type,
    ClassName name,
    @Nullable ExecutableElement superConstructor,
    List<Method> methods,
    List<KeyObject> keyObjects) {

  /**
   * A method to override.
   *
   * @param keepsDefault whether an inherited default body runs on the wrapper, to guard its calls
   */
  public record Method(
      MethodHierarchy.Member member,
      List<String> parameterNames,
      @Nullable Guard guard,
      boolean keepsDefault) {}

  /** A checked annotation. */
  public record Guard(
      String operation,
      TimeSpan duration,
      TimeSpan maxWait,
      String message,
      OnDuplicate onDuplicate,
      OnFailure onFailure,
      List<TypeMirror> releaseOn,
      List<TypeMirror> blockOn,
      @Nullable Batch batch,
      Set<Integer> idempotencyKeyHeaderIndexes,
      boolean ownsTransaction,
      ReturnKind returnKind,
      TypeMirror resultType,
      boolean hasResult,
      List<Part> keys,
      @Nullable List<Part> fingerprint,
      @Nullable SuccessCondition successWhen) {}

  /** The parameter that {@code forEach} names. */
  public record Batch(int parameterIndex, TypeMirror elementType) {}

  /** A time value in the unit that the annotation uses. */
  public record TimeSpan(long amount, TimeUnit unit) {}

  /** One key path: the operands that it joins, each with its alternatives. */
  public record Part(String path, List<List<ResolvedExpression>> operands, boolean hasObjects) {}

  /**
   * A record or bean inside a key.
   *
   * @param isVariant whether its class distinguishes it from the other subclasses of a sealed type
   */
  public record KeyObject(
      TypeElement type, boolean isVariant, SortedMap<String, Element> properties) {}
}
