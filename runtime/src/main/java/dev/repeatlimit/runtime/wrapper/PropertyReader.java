package dev.repeatlimit.runtime.wrapper;

import org.jspecify.annotations.Nullable;

/** Generated code that reads the properties of records and beans, instead of reflection. */
@FunctionalInterface
public interface PropertyReader {
  /** Receives the properties of one object. */
  interface PropertySink {
    /** Adds a property. Properties must be added in the order of their names. */
    void add(String name, @Nullable Object value);
  }

  /** Adds the properties of {@code value}, or returns false if its exact class is not known. */
  boolean readProperties(Object value, PropertySink properties);
}
