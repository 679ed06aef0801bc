package dev.repeatlimit.spring.support;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.runtime.wrapper.IdempotentWrapper;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/** A bean class, and the annotated methods in its type hierarchy. */
public record GuardedClass(Class<?> type, List<Method> annotatedMethods) {
  private static final ClassValue<List<Method>> ANNOTATED_METHODS =
      new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
          return getHierarchy(type)
              .filter(owner -> AnnotationUtils.isCandidateClass(owner, RepeatExecuteLimit.class))
              .flatMap(GuardedClass::getDeclaredMethods)
              .filter(method ->
                  !method.isBridge() && method.isAnnotationPresent(RepeatExecuteLimit.class))
              .toList();
        }
      };

  /** Returns null if {@code beanClass} has no guarded method, or is a generated class. */
  public static @Nullable GuardedClass find(Class<?> beanClass) {
    Class<?> type = ClassUtils.getUserClass(beanClass);
    List<Method> annotatedMethods = ANNOTATED_METHODS.get(type);
    return annotatedMethods.isEmpty() || IdempotentWrapper.class.isAssignableFrom(type)
        ? null
        : new GuardedClass(type, annotatedMethods);
  }

  /** Returns the generated class of the nearest type that declares or inherits all annotations. */
  public Optional<WrapperClass> findWrapperClass() {
    return getHierarchy(type)
        .filter(candidate ->
            annotatedMethods.stream()
                .allMatch(method -> method.getDeclaringClass().isAssignableFrom(candidate)))
        .flatMap(candidate -> WrapperClass.findFor(candidate).stream())
        .findFirst();
  }

  /** As {@link #findWrapperClass}, but throws an exception that names {@code beanName}. */
  public WrapperClass requireWrapperClass(String beanName) {
    return findWrapperClass()
        .orElseThrow(() ->
            new IllegalStateException(
                "Bean '%s' has @RepeatExecuteLimit methods, but the class %s was not generated. Put dev.repeatlimit:repeatlimit-processor on the annotation processor path of the module with %s, and rebuild it. If it is there, annotate that class with @GenerateIdempotent, and the compiler reports what to change."
                    .formatted(beanName, WrapperClass.getGeneratedName(type), type.getName())));
  }

  /** Returns the method that runs when {@code method} is invoked on this class. */
  public Method getImplementation(Method method) {
    return AopUtils.getMostSpecificMethod(method, type);
  }

  /**
   * Returns the annotated declaration that applies to {@code method}, or null if it is unguarded.
   */
  public @Nullable Method findAnnotatedMethod(Method method) {
    return annotatedMethods.stream()
        .filter(annotated ->
            annotated.getName().equals(method.getName())
                && (getImplementation(annotated).equals(getImplementation(method))
                    || overrides(annotated, BridgeMethodResolver.findBridgedMethod(method))))
        .findFirst()
        .orElse(null);
  }

  /** Resolves type variables itself, because a JDK proxy class has no bridge methods to follow. */
  private static boolean overrides(Method annotated, Method method) {
    return method.getDeclaringClass().isAssignableFrom(annotated.getDeclaringClass())
        && method.getParameterCount() == annotated.getParameterCount()
        && IntStream.range(0, method.getParameterCount())
            .allMatch(i ->
                ResolvableType.forMethodParameter(method, i, annotated.getDeclaringClass())
                        .toClass()
                    == annotated.getParameterTypes()[i]);
  }

  /**
   * Whether {@code method} is an inherited default method that can call a guarded method which is
   * annotated only in a subtype. The processor cannot report such a self-invocation.
   */
  public boolean isUncheckedDefaultMethod(Method method) {
    Method implementation = getImplementation(method);
    Class<?> owner = implementation.getDeclaringClass();
    return implementation.isDefault()
        && findAnnotatedMethod(method) == null
        && Arrays.stream(owner.getMethods())
            .map(this::findAnnotatedMethod)
            .anyMatch(annotated ->
                annotated != null && !annotated.getDeclaringClass().isAssignableFrom(owner));
  }

  /** Whether a post-processor registers a guarded method with a scheduler or a message broker. */
  public boolean hasRegisteredMethod() {
    return annotatedMethods.stream()
        .flatMap(method ->
            MergedAnnotations.from(
                getImplementation(method), MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                .stream())
        .map(annotation -> annotation.getType().getSimpleName())
        .anyMatch(
            name -> name.matches("Schedule[ds]|\\w+(?<!Event)Listeners?|(Kafka|Rabbit)Handler"));
  }

  private static Stream<Method> getDeclaredMethods(Class<?> type) {
    try {
      return Arrays.stream(type.getDeclaredMethods());
    } catch (NoClassDefFoundError _) {
      return Stream
          .empty(); // An optional library is missing, so Spring cannot introspect it either.
    }
  }

  /** Returns {@code type}, its superclasses, and then its interfaces. */
  private static Stream<Class<?>> getHierarchy(Class<?> type) {
    return Stream.concat(getClassChain(type), getInterfaces(type)).distinct();
  }

  private static Stream<Class<?>> getClassChain(Class<?> type) {
    return Stream.iterate(type, Objects::nonNull, Class::getSuperclass);
  }

  private static Stream<Class<?>> getInterfaces(Class<?> type) {
    return getClassChain(type)
        .flatMap(owner -> Arrays.stream(owner.getInterfaces()))
        .flatMap(direct -> Stream.concat(Stream.of(direct), getInterfaces(direct)));
  }
}
