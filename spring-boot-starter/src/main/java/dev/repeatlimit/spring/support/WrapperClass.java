package dev.repeatlimit.spring.support;

import static java.util.Objects.requireNonNull;

import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.wrapper.IdempotentWrapper;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A generated class, and the type that it wraps. */
public record WrapperClass(Class<?> wrappedType, Class<?> generatedType) {
  /** Returns the binary name of the class that the processor generates for {@code type}. */
  static String getGeneratedName(Class<?> type) {
    Class<?> outer = type.getDeclaringClass();
    return (outer == null
            ? type.getName()
            : getGeneratedName(outer).replaceFirst("Idempotent$", "_") + type.getSimpleName())
        + "Idempotent";
  }

  /** Returns the class that was generated for {@code type} itself. */
  public static Optional<WrapperClass> findFor(Class<?> type) {
    try {
      Class<?> generated = Class.forName(getGeneratedName(type), false, type.getClassLoader());
      return type.isAssignableFrom(generated) && IdempotentWrapper.class.isAssignableFrom(generated)
          ? Optional.of(new WrapperClass(type, generated))
          : Optional.empty();
    } catch (ClassNotFoundException _) {
      return Optional.empty();
    }
  }

  /** Calls the generated constructor, or the generated {@code wrap} method. */
  public Object createWrapper(Object delegate, Idempotency idempotency) {
    if (wrappedType.isInterface()) {
      return BeanUtils.instantiateClass(
          requireNonNull(
              ClassUtils.getConstructorIfAvailable(generatedType, wrappedType, Idempotency.class)),
          delegate,
          idempotency);
    }
    Method wrap = ClassUtils.getMethod(generatedType, "wrap", wrappedType, Idempotency.class);
    ReflectionUtils.makeAccessible(wrap);
    return requireNonNull(ReflectionUtils.invokeMethod(wrap, null, delegate, idempotency));
  }

  /** Returns the sorted names of the operations in the fields of {@code wrapper}. */
  public List<String> getOperationNames(Object wrapper) {
    return Arrays.stream(generatedType.getDeclaredFields())
        .filter(field -> field.getType() == Operation.class)
        .map(field -> {
          ReflectionUtils.makeAccessible(field);
          return ((Operation<?>) requireNonNull(ReflectionUtils.getField(field, wrapper))).name();
        })
        .sorted()
        .toList();
  }
}
