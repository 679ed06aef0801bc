package dev.repeatlimit.processor.reader;

import dev.repeatlimit.processor.mirror.MethodHierarchy;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.mirror.RuntimeNames;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;

/** Reads the Spring and Jakarta annotations that select a method's thread and transaction. */
final class FrameworkAnnotations {
  private static final Pattern ASYNC =
      Pattern.compile("org\\.springframework\\.scheduling\\.annotation\\.Async");
  private static final Pattern TRANSACTIONAL =
      Pattern.compile(
          "(org\\.springframework\\.transaction\\.annotation|jakarta\\.transaction)\\.Transactional");
  private static final Pattern HTTP_HEADER =
      Pattern.compile(
          ".*\\.(RequestHeader|HeaderParam|RestHeader)|io\\.micronaut\\.http\\.annotation\\.Header");
  private static final Set<String> SUSPENDING_PROPAGATIONS =
      Set.of("REQUIRES_NEW", "NOT_SUPPORTED");

  private FrameworkAnnotations() {}

  /**
   * Returns the indexes of the parameters of {@code member} that are bound to {@code
   * Idempotency-Key}.
   */
  static Set<Integer> findIdempotencyKeyHeaders(MethodHierarchy.Member member) {
    return IntStream.range(0, member.type().getParameterTypes().size())
        .filter(index ->
            member.declarations().stream()
                .flatMap(declaration ->
                    findAnnotations(declaration.getParameters().get(index), HTTP_HEADER))
                .flatMap(annotation -> annotation.getElementValues().values().stream())
                .anyMatch(value ->
                    value.getValue() instanceof String name
                        && RuntimeNames.isIdempotencyKeyHeader(name)))
        .boxed()
        .collect(Collectors.toSet());
  }

  static boolean isAsync(ExecutableElement declaration) {
    return Stream.of(declaration, Mirrors.getOwner(declaration))
        .anyMatch(element -> findAnnotations(element, ASYNC).findAny().isPresent());
  }

  /**
   * Returns whether the writes of {@code member} survive a rollback of the caller's transaction.
   */
  static boolean runsOutsideCallerTransaction(
      MethodHierarchy.Member member, TypeElement wrappedType) {
    // The first annotation in Spring's search order applies.
    Optional<AnnotationMirror> transactional =
        Stream.<Stream<? extends Element>>of(
                member.declarations().stream(),
                member.declarations().stream().map(Mirrors::getOwner),
                Stream.of(wrappedType))
            .flatMap(
                elements -> elements.flatMap(element -> findAnnotations(element, TRANSACTIONAL)))
            .findFirst();
    return member.declarations().stream().anyMatch(FrameworkAnnotations::isAsync)
        || transactional.stream()
            .flatMap(annotation -> annotation.getElementValues().values().stream())
            .anyMatch(value ->
                value.getValue() instanceof VariableElement constant
                    && SUSPENDING_PROPAGATIONS.contains(constant.getSimpleName().toString()));
  }

  /**
   * Finds the annotations and meta-annotations of {@code element} that match {@code namePattern}.
   */
  static Stream<AnnotationMirror> findAnnotations(Element element, Pattern namePattern) {
    return element.getAnnotationMirrors().stream()
        .flatMap(annotation ->
            Stream.<AnnotationMirror>concat(
                Stream.of(annotation),
                annotation.getAnnotationType().asElement().getAnnotationMirrors().stream()))
        .filter(annotation -> namePattern.matcher(Mirrors.getQualifiedName(annotation)).matches());
  }
}
