package dev.repeatlimit.spring.test;

import dev.repeatlimit.spring.bean.GuardAdvisor;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.test.util.AopTestUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Sets the {@code @MockitoSpyBean} field of a guarded bean to the spy itself, so that stubbing and
 * verification claim no key. Other beans still receive the proxy.
 */
final class SpyBeanListener extends AbstractTestExecutionListener {
  @Override
  public void prepareTestInstance(TestContext context) {
    unwrapSpies(context.getTestInstance());
  }

  @Override
  public void beforeTestMethod(TestContext context) {
    unwrapSpies(context.getTestInstance());
  }

  private static void unwrapSpies(Object test) {
    ReflectionUtils.doWithFields(
        test.getClass(),
        field -> {
          if (field.isAnnotationPresent(MockitoSpyBean.class)) {
            ReflectionUtils.makeAccessible(field);
            Object bean = field.get(test);
            if (GuardAdvisor.find(bean) != null) {
              field.set(test, AopTestUtils.getUltimateTargetObject(bean));
            }
          } else if (field.isSynthetic()
              && field.getName().startsWith("this$")
              && field.trySetAccessible()) {
            unwrapSpies(field.get(test)); // The enclosing instance of a @Nested test.
          }
        });
  }
}
