package dev.repeatlimit.spring.support;

import org.mockito.Mockito;

/** Loaded only if Mockito is on the class path. */
public final class MockDetector {
  private MockDetector() {}

  /** Whether {@code bean} is a mock and not a spy, so that no real method would run. */
  public static boolean isMock(Object bean) {
    return Mockito.mockingDetails(bean).isMock() && !Mockito.mockingDetails(bean).isSpy();
  }
}
