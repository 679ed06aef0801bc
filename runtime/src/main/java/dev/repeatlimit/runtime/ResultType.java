package dev.repeatlimit.runtime;

import java.lang.reflect.Type;

/** Names a generic result type: {@code new ResultType<List<Receipt>>() {}}. */
@SuppressWarnings("UnusedTypeParameter") // It is read from the subclass's signature.
public abstract class ResultType<T> {
  /** For an anonymous subclass that states {@code T}. */
  protected ResultType() {}

  final Type getType() {
    return ((java.lang.reflect.ParameterizedType) getClass().getGenericSuperclass())
        .getActualTypeArguments()[0];
  }
}
