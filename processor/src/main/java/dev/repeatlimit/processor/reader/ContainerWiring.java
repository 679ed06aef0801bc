package dev.repeatlimit.processor.reader;

import dev.repeatlimit.processor.diagnostic.DiagnosticCode;
import dev.repeatlimit.processor.diagnostic.DiagnosticList;
import dev.repeatlimit.processor.diagnostic.SourceLocation;
import dev.repeatlimit.processor.mirror.Mirrors;
import dev.repeatlimit.processor.mirror.RuntimeNames;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.ElementFilter;

/**
 * Finds CDI and Micronaut beans, which their container would inject without the generated class.
 */
public final class ContainerWiring {
  private static final Pattern CONTAINER_ANNOTATION =
      Pattern.compile(
          "jakarta\\.enterprise\\.context\\.(\\w+Scoped?|Dependent)|io\\.micronaut\\..*\\.(Controller|Prototype|Bean|Context|\\w+Listener)");
  private static final Pattern SHARED_ANNOTATION =
      Pattern.compile("jakarta\\.inject\\.(Singleton|Scope)|jakarta\\.ws\\.rs\\.Path");
  private static final List<String> CONTAINERS =
      List.of("io.quarkus.arc.Arc", "io.micronaut.context.BeanContext");

  private final Set<String> wiredTypes = new HashSet<>();

  /**
   * Records the types that the producer methods of {@code type} receive, presumably to wrap them.
   */
  public void registerProducers(TypeElement type) {
    boolean isFactory = Mirrors.hasAnnotation(type, "io.micronaut.context.annotation.Factory");
    ElementFilter.methodsIn(type.getEnclosedElements()).stream()
        .filter(method ->
            isFactory || Mirrors.hasAnnotation(method, "jakarta.enterprise.inject.Produces"))
        .filter(method ->
            method.getParameters().stream()
                .anyMatch(parameter ->
                    Mirrors.getQualifiedName(parameter.asType())
                        .equals(RuntimeNames.IDEMPOTENCY.canonicalName())))
        .flatMap(method -> method.getParameters().stream())
        .forEach(parameter -> wiredTypes.add(Mirrors.getQualifiedName(parameter.asType())));
  }

  /**
   * Reports {@code diagnostics.type} if it is a bean that no producer in this compilation wraps.
   */
  public void check(DiagnosticList diagnostics, Mirrors mirrors) {
    TypeElement type = diagnostics.type;
    boolean hasContainer = CONTAINERS.stream().anyMatch(name -> mirrors.isTypeVisible(type, name));
    if (type.getKind().isInterface()
        || Mirrors.allowsBypass(type)
        || Mirrors.hasAnnotation(type, "jakarta.enterprise.inject.Vetoed")
        || mirrors.getHierarchy(type).stream()
            .anyMatch(owner ->
                mirrors.isGuarded(owner)
                    && wiredTypes.contains(owner.getQualifiedName().toString()))) {
      return;
    }
    Stream.of(CONTAINER_ANNOTATION, SHARED_ANNOTATION)
        .limit(hasContainer ? 2 : 1)
        .flatMap(pattern -> FrameworkAnnotations.findAnnotations(type, pattern))
        .findFirst()
        .ifPresent(annotation ->
            diagnostics.add(
                SourceLocation.of(type),
                DiagnosticCode.UNWIRED_BEAN,
                Mirrors.describe(type),
                Mirrors.describe(annotation.getAnnotationType()),
                Mirrors.BYPASS_WARNING));
  }
}
