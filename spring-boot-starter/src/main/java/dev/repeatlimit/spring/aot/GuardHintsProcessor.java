package dev.repeatlimit.spring.aot;

import dev.repeatlimit.OnDuplicate;
import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.spring.store.RedisSettings;
import dev.repeatlimit.spring.support.GuardedClass;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.springframework.aop.framework.AopContext;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;

/** Tells Spring AOT which classes start-up finds by name, and which results Jackson builds. */
public final class GuardHintsProcessor implements BeanFactoryInitializationAotProcessor {
  @Override
  public BeanFactoryInitializationAotContribution processAheadOfTime(
      ConfigurableListableBeanFactory beanFactory) {
    List<GuardedClass> classes =
        Arrays.stream(beanFactory.getBeanDefinitionNames())
            .map(name -> beanFactory.getType(name, false))
            .filter(Objects::nonNull)
            .map(GuardedClass::find)
            .filter(Objects::nonNull)
            .toList();
    return (generation, code) -> {
      RuntimeHints hints = generation.getRuntimeHints();
      hints.resources().registerPattern("dev/repeatlimit/runtime/jdbc/*.sql");
      new BindingReflectionHintsRegistrar()
          .registerReflectionHints(hints.reflection(), RedisSettings.class);
      hints.reflection().registerType(AopContext.class, MemberCategory.INVOKE_DECLARED_METHODS);
      classes.forEach(guarded -> register(guarded, hints.reflection()));
    };
  }

  private static void register(GuardedClass guarded, ReflectionHints hints) {
    guarded
        .findWrapperClass()
        .ifPresent(wrapper ->
            hints.registerType(
                wrapper.generatedType(),
                MemberCategory.INVOKE_DECLARED_CONSTRUCTORS,
                MemberCategory.INVOKE_DECLARED_METHODS,
                MemberCategory.DECLARED_FIELDS));
    for (Method method : guarded.annotatedMethods()) {
      hints.registerType(method.getDeclaringClass(), MemberCategory.INVOKE_DECLARED_METHODS);
      if (method.getAnnotation(RepeatExecuteLimit.class).onDuplicate() == OnDuplicate.REPLAY) {
        new BindingReflectionHintsRegistrar()
            .registerReflectionHints(
                hints, ResolvableType.forMethodReturnType(method, guarded.type()).getType());
      }
    }
  }
}
