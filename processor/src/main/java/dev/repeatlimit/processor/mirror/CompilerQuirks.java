package dev.repeatlimit.processor.mirror;

import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.Stream;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.AnnotationValue;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import org.jspecify.annotations.Nullable;

/** Workarounds for particular compilers, build tools and processors. */
public final class CompilerQuirks {
  private CompilerQuirks() {}

  /** Returns javac's environment, which Gradle and IntelliJ wrap, or null for another compiler. */
  public static @Nullable ProcessingEnvironment unwrapJavacEnvironment(Object environment) {
    if (environment.getClass().getName().startsWith("com.sun.tools.javac.")) {
      return (ProcessingEnvironment) environment;
    }
    Object wrapper =
        java.lang.reflect.Proxy.isProxyClass(environment.getClass())
            ? java.lang.reflect.Proxy.getInvocationHandler(environment)
            : environment;
    for (Field field : wrapper.getClass().getDeclaredFields()) {
      if (field.getName().contains("delegate") && field.trySetAccessible()) {
        try {
          if (field.get(wrapper) instanceof ProcessingEnvironment inner) {
            return unwrapJavacEnvironment(inner);
          }
        } catch (IllegalAccessException e) {
          throw new LinkageError("the field was made accessible", e);
        }
      }
    }
    return null;
  }

  /** Returns whether {@code type} uses Lombok, whose members may appear only in the next round. */
  public static boolean usesLombok(TypeElement type, Mirrors mirrors) {
    return mirrors.getHierarchy(type).stream()
        .filter(owner -> owner.getKind().isClass() && !Mirrors.isJdkType(owner))
        .flatMap(
            owner -> Stream.<Element>concat(Stream.of(owner), owner.getEnclosedElements().stream()))
        .flatMap(element -> element.getAnnotationMirrors().stream())
        .anyMatch(annotation -> Mirrors.getQualifiedName(annotation).startsWith("lombok."));
  }

  /** Detects {@code arg0}, which javac and ecj report if a class file has no parameter names. */
  public static boolean lacksParameterNames(ExecutableElement method) {
    return !method.getParameters().isEmpty()
        && method.getParameters().get(0).getSimpleName().contentEquals("arg0");
  }

  /** Detects the placeholder that javac reports for an unresolved constant. */
  public static boolean isUnresolved(AnnotationValue value) {
    return "<error>".equals(value.getValue())
        || (value.getValue() instanceof List<?> values
            && values.stream().anyMatch(element -> isUnresolved((AnnotationValue) element)));
  }
}
