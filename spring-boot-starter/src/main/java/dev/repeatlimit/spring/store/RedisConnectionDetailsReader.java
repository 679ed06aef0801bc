package dev.repeatlimit.spring.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Reads Boot's Redis connection details, as {@code @ServiceConnection} and Docker Compose register
 * them. It reads them by property name, because Boot 3 and 4 name the interface differently.
 */
final class RedisConnectionDetailsReader {
  private RedisConnectionDetailsReader() {}

  /** Returns the bean, or null if there is none or it only mirrors the properties. */
  static @Nullable Object findBean(ListableBeanFactory beans) {
    return Arrays.stream(beans.getBeanNamesForType(ConnectionDetails.class))
        .filter(name -> isRedisDetails(requireNonNullElse(beans.getType(name), Object.class)))
        .map(beans::getBean)
        .filter(details -> !details.getClass().getSimpleName().startsWith("Properties"))
        .findFirst()
        .orElse(null);
  }

  static @Nullable SslBundle getSslBundle(Object details) {
    return (SslBundle) getProperty(details, "SslBundle");
  }

  private static boolean isRedisDetails(Class<?> type) {
    return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
        .anyMatch(each -> each.getSimpleName().endsWith("RedisConnectionDetails"));
  }

  /**
   * Returns the address and credentials of {@code details}, with the timeouts of {@code
   * properties}.
   */
  static RedisSettings toSettings(Object details, RedisSettings properties) {
    Object standalone = getProperty(details, "Standalone");
    Object sentinel = getProperty(details, "Sentinel");

    return new RedisSettings(
        null,
        requireNonNullElse((String) getProperty(standalone, "Host"), properties.host()),
        requireNonNullElse((Integer) getProperty(standalone, "Port"), properties.port()),
        requireNonNullElse(
            (Integer) getProperty(sentinel == null ? standalone : sentinel, "Database"), 0),
        (String) getProperty(details, "Username"),
        (String) getProperty(details, "Password"),
        properties.timeout(),
        properties.connectTimeout(),
        properties.clientName(),
        new RedisSettings.Ssl(getSslBundle(details) != null, null),
        sentinel == null
            ? null
            : new RedisSettings.Sentinel(
                String.valueOf(getProperty(sentinel, "Master")),
                getNodes(sentinel),
                (String) getProperty(sentinel, "Username"),
                (String) getProperty(sentinel, "Password")),
        new RedisSettings.Nodes(getNodes(getProperty(details, "Cluster"))),
        new RedisSettings.Nodes(getNodes(getProperty(details, "MasterReplica"))));
  }

  private static List<String> getNodes(@Nullable Object topology) {
    return getProperty(topology, "Nodes") instanceof List<?> nodes
        ? nodes.stream()
            .map(node ->
                RedisSettings.formatAddress(
                    String.valueOf(invoke(node, "host")),
                    (Integer) requireNonNull(invoke(node, "port"))))
            .toList()
        : List.of();
  }

  private static @Nullable Object getProperty(@Nullable Object target, String name) {
    return invoke(target, "get" + name);
  }

  private static @Nullable Object invoke(@Nullable Object target, String methodName) {
    Method method =
        target == null ? null : ReflectionUtils.findMethod(target.getClass(), methodName);
    if (method == null) {
      return null;
    }
    ReflectionUtils.makeAccessible(method);
    return ReflectionUtils.invokeMethod(method, target);
  }
}
