package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.spring.support.GuardedClass;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;

/** The implementation of a guarded method in {@code beanClass}. */
record GuardedMethod(Class<?> beanClass, Method implementation, boolean isBatch) {
  static Stream<GuardedMethod> listAll(GuardedClass guardedClass) {
    return guardedClass.annotatedMethods().stream()
        .map(method ->
            new GuardedMethod(
                guardedClass.type(), guardedClass.getImplementation(method), isBatch(method)));
  }

  static boolean isBatch(Method annotatedMethod) {
    return !annotatedMethod.getAnnotation(RepeatExecuteLimit.class).forEach().isBlank();
  }

  /** Returns the method's annotations with {@code simpleName}. */
  Stream<MergedAnnotation<Annotation>> findAnnotations(String simpleName) {
    return findAnnotations(implementation, simpleName);
  }

  /** Returns the bean class's annotations with {@code simpleName}. */
  Stream<MergedAnnotation<Annotation>> findClassAnnotations(String simpleName) {
    return findAnnotations(beanClass, simpleName);
  }

  private static Stream<MergedAnnotation<Annotation>> findAnnotations(
      AnnotatedElement element, String simpleName) {
    return MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream()
        .filter(annotation -> annotation.getType().getSimpleName().equals(simpleName));
  }

  IllegalStateException createUnsafeException(String reasonAndFix) {
    return new IllegalStateException(
        "The @RepeatExecuteLimit listener %s.%s %s"
            .formatted(beanClass.getName(), implementation.getName(), reasonAndFix));
  }
}
