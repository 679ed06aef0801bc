package dev.repeatlimit.runtime.jackson;

import java.io.NotSerializableException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a result with its copy, field by field and in iteration order. A class's own {@code
 * equals} is not enough: many classes have none, and an entity compares only its ID.
 */
final class DeepComparator {
  /** The fields that a class declares outside the JDK, or nothing if they are not accessible. */
  private static final ClassValue<Optional<List<Field>>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Optional<List<Field>> computeValue(Class<?> type) {
          List<Field> fields =
              getClassChain(type)
                  .filter(owner -> !(isContainer(type) && isJdkClass(owner)))
                  .flatMap(owner -> Arrays.stream(owner.getDeclaredFields()))
                  .filter(field ->
                      !Modifier.isStatic(field.getModifiers())
                          && !(field.isSynthetic() && isContainer(type))
                          && (!Modifier.isTransient(field.getModifiers()) || hasGetter(field)))
                  .toList();
          return !isJdkClass(type) && fields.stream().allMatch(Field::trySetAccessible)
              ? Optional.of(fields)
              : Optional.empty();
        }
      };

  private DeepComparator() {}

  /**
   * Throws an exception that names the first property in which {@code copy} differs, and no value.
   */
  static void requireEqual(Object result, @Nullable Object copy)
      throws NotSerializableException, IllegalAccessException {
    String path = findDifference(result, copy);
    if (path != null) {
      throw new NotSerializableException(
          "result" + path + " is not the same after it is read back from JSON");
    }
  }

  /** Returns the path of the first difference, or null if there is none. */
  private static @Nullable String findDifference(@Nullable Object original, @Nullable Object copy)
      throws IllegalAccessException {
    if (original == null
        || copy == null
        || original instanceof String
        || original instanceof Enum) {
      return Objects.equals(original, copy) ? null : "";
    }
    return switch (original) {
      case Optional<?> optional when copy instanceof Optional<?> other ->
          findDifference(optional.orElse(null), other.orElse(null));
      case Map.Entry<?, ?> entry
          when isJdkClass(entry.getClass()) && copy instanceof Map.Entry<?, ?> other ->
          compareElements(
              Arrays.asList(entry.getKey(), entry.getValue()),
              Arrays.asList(other.getKey(), other.getValue()));
      case Map<?, ?> map when copy instanceof Map<?, ?> other -> {
        String path = compareElements(map.keySet(), other.keySet());
        path = path == null ? compareElements(map.values(), other.values()) : path;
        yield path == null ? compareAddedFields(map, other) : path;
      }
      case Collection<?> elements when copy instanceof Collection<?> other -> {
        String path =
            elements instanceof Set == other instanceof Set ? compareElements(elements, other) : "";
        yield path == null ? compareAddedFields(elements, other) : path;
      }
      case Object[] array when copy instanceof Object[] other ->
          compareElements(Arrays.asList(array), Arrays.asList(other));
      default -> compareObjects(original, copy);
    };
  }

  private static @Nullable String compareElements(Collection<?> original, Collection<?> copy)
      throws IllegalAccessException {
    if (original.size() != copy.size()) {
      return "";
    }
    Iterator<?> copies = copy.iterator();
    for (Object element : original) {
      String path = findDifference(element, copies.next());
      if (path != null) {
        return "[]" + path;
      }
    }
    return null;
  }

  /** A custom container, such as a page with a total count, has state beside its elements. */
  private static @Nullable String compareAddedFields(Object original, Object copy)
      throws IllegalAccessException {
    Class<?> type = original.getClass();
    boolean addsFields =
        !FIELDS.get(type).orElse(List.of()).isEmpty()
            && (type == copy.getClass()
                || getClassChain(type)
                    .anyMatch(owner ->
                        isJdkClass(owner)
                            && isContainer(owner)
                            && !Modifier.isAbstract(owner.getModifiers())));
    return addsFields ? compareObjects(original, copy) : null;
  }

  private static @Nullable String compareObjects(Object original, Object copy)
      throws IllegalAccessException {
    Class<?> type = original.getClass();
    Optional<List<Field>> fields = type.isArray() ? Optional.empty() : FIELDS.get(type);
    if (type != copy.getClass()) {
      return " (a " + type.getName() + ")";
    } else if (fields.isEmpty()) {
      return Objects.deepEquals(original, copy) ? null : "";
    }
    for (Field field : fields.get()) {
      String path = findDifference(field.get(original), field.get(copy));
      if (path != null) {
        return "." + field.getName() + path;
      }
    }
    return null;
  }

  private static Stream<Class<?>> getClassChain(Class<?> type) {
    return Stream.iterate(type, Objects::nonNull, Class::getSuperclass);
  }

  private static boolean isJdkClass(Class<?> type) {
    return type.getName().startsWith("java.");
  }

  private static boolean isContainer(Class<?> type) {
    return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
  }

  private static boolean hasGetter(Field field) {
    return Arrays.stream(field.getDeclaringClass().getMethods())
        .anyMatch(method ->
            method.getParameterCount() == 0
                && (method.getName().equalsIgnoreCase("get" + field.getName())
                    || method.getName().equalsIgnoreCase("is" + field.getName())));
  }
}
