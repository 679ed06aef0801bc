package dev.repeatlimit.runtime.wrapper;

import static java.util.Objects.requireNonNull;

/** Constructs generated classes. No guarded call uses these methods. */
public final class WrapperSupport {
  private WrapperSupport() {}

  /**
   * Returns {@code delegate}. A wrapper around a wrapper would reject every call as a duplicate.
   */
  public static <T> T requireUnwrapped(T delegate) {
    if (requireNonNull(delegate, "delegate") instanceof IdempotentWrapper) {
      throw new IllegalArgumentException(
          delegate.getClass().getName() + " is already guarded; use it without wrapping it again");
    }
    return delegate;
  }

  /**
   * Creates an instance of {@code wrapperClass} without running a constructor of the user's class.
   */
  public static <T extends IdempotentWrapper> T allocateInstance(Class<T> wrapperClass) {
    return new org.objenesis.ObjenesisStd(false).newInstance(wrapperClass);
  }

  /**
   * Whether {@code delegate} overrides the default method {@code methodName}. If not, the default
   * body runs on the wrapper, so that its calls are guarded.
   */
  public static boolean overridesDefault(
      Object delegate, String methodName, Class<?>... parameterTypes) {
    Class<?> type = delegate.getClass();
    // A Spring proxy overrides every method only to forward it.
    Class<?> userClass = type.getName().contains("$$SpringCGLIB$$") ? type.getSuperclass() : type;
    try {
      return !userClass.getMethod(methodName, parameterTypes).isDefault();
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("the generated class is out of date; rebuild it", e);
    }
  }
}
