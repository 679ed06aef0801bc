package dev.repeatlimit.spring.actuate;

import dev.repeatlimit.RepeatExecuteLimit;
import dev.repeatlimit.spring.bean.GuardingPostProcessor;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.core.annotation.AnnotationUtils;

/** The actuator endpoint {@code repeatlimit}, which lists what is guarded. */
@Endpoint(id = "repeatlimit")
final class GuardsEndpoint {
  private final GuardingPostProcessor guards;

  GuardsEndpoint(GuardingPostProcessor guards) {
    this.guards = guards;
  }

  @ReadOperation
  public Map<String, Object> beans() {
    Map<String, Object> beans = new LinkedHashMap<>();
    guards
        .getGuardedBeans()
        .forEach((name, bean) ->
            beans.put(
                name,
                new TreeMap<>(
                    Map.of(
                        "type",
                        bean.guardedClass().type().getName(),
                        "operations",
                        bean.operationNames(),
                        "methods",
                        bean.guardedClass().annotatedMethods().stream()
                            .sorted(Comparator.comparing(Method::toString))
                            .map(GuardsEndpoint::describe)
                            .toList()))));
    return Map.of("beans", beans);
  }

  private static Map<String, Object> describe(Method method) {
    Map<String, Object> description =
        new LinkedHashMap<>(
            Map.of("method", method.getDeclaringClass().getSimpleName() + "." + method.getName()));
    description.putAll(
        AnnotationUtils.getAnnotationAttributes(method.getAnnotation(RepeatExecuteLimit.class)));
    return description;
  }
}
