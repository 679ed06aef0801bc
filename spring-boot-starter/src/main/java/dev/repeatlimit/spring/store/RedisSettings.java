package dev.repeatlimit.spring.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.net.URL;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.redisson.config.BaseConfig;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslManagerBundle;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Boot's {@code spring.data.redis} settings, whose own class differs between its versions. */
public record RedisSettings(
    @Nullable String url,
    @DefaultValue("localhost") String host,
    @DefaultValue("6379") int port,
    int database,
    @Nullable String username,
    @Nullable String password,
    @Nullable Duration timeout,
    @Nullable Duration connectTimeout,
    @Nullable String clientName,
    @DefaultValue Ssl ssl,
    @Nullable Sentinel sentinel,
    @Nullable Nodes cluster,
    @Nullable Nodes masterreplica) {
  private static final int THREAD_COUNT = 2;

  /** Two concurrent batches for each master. The pool grows while requests are being redirected. */
  private static final int IDLE_CONNECTION_COUNT = 2;

  private static final Pattern URL =
      Pattern.compile(
          "(?i)redis(?<tls>s)?://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?(?<host>\\[.+]|[^:/@?]+)(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,9})?)?(?:\\?.*)?");

  record Ssl(@Nullable Boolean enabled, @Nullable String bundle) {}

  record Sentinel(
      String master,
      @DefaultValue List<String> nodes,
      @Nullable String username,
      @Nullable String password) {}

  record Nodes(@DefaultValue List<String> nodes) {}

  static RedisSettings of(Environment environment) {
    return Binder.get(environment)
        .bindOrCreate("spring.data.redis", RedisSettings.class)
        .withUrlApplied();
  }

  private RedisSettings withUrlApplied() {
    if (url == null || url.isBlank()) {
      return this;
    }
    Matcher parts = URL.matcher(url.strip());
    if (!parts.matches()) { // Not quoted, since it may hold a password.
      throw new IllegalArgumentException(
          "spring.data.redis.url must look like redis://user:password@host:6379/0, or start with rediss:// for TLS");
    }
    boolean hasLogin = parts.group("password") != null;
    return new RedisSettings(
        null,
        parts.group("host"),
        Integer.parseInt(requireNonNullElse(parts.group("port"), "6379")),
        Integer.parseInt(requireNonNullElse(parts.group("database"), "" + database)),
        hasLogin ? decode(parts.group("user")) : username,
        hasLogin ? decode(parts.group("password")) : password,
        timeout,
        connectTimeout,
        clientName,
        parts.group("tls") == null ? ssl : new Ssl(true, ssl.bundle()),
        sentinel,
        cluster,
        masterreplica);
  }

  static String formatAddress(String host, int port) {
    return (host.matches("[^\\[].*:.*:.*|::.*") ? "[" + host + "]" : host) + ":" + port;
  }

  @Nullable SslBundle findSslBundle(Supplier<SslBundles> bundles) {
    String name = emptyToNull(ssl.bundle());
    return name == null ? null : bundles.get().getBundle(name.strip());
  }

  /** Returns a client configuration that is sized for the store, which batches its requests. */
  Config toConfig(@Nullable SslBundle sslBundle) {
    Config config =
        new Config()
            .setThreads(THREAD_COUNT)
            .setNettyThreads(THREAD_COUNT)
            .setUsername(emptyToNull(username))
            .setPassword(emptyToNull(password));
    BaseConfig<?> servers;
    if (sentinel != null && !sentinel.nodes().isEmpty()) {
      servers =
          config
              .useSentinelServers()
              .setMasterName(
                  requireNonNull(
                          emptyToNull(sentinel.master()),
                          "spring.data.redis.sentinel.master is missing")
                      .strip())
              .setDatabase(database)
              .setSentinelUsername(emptyToNull(sentinel.username()))
              .setSentinelPassword(emptyToNull(sentinel.password()))
              .setCheckSentinelsList(false)
              .addSentinelAddress(toAddresses(sentinel.nodes()));
    } else if (cluster != null && !cluster.nodes().isEmpty()) {
      servers = config.useClusterServers().addNodeAddress(toAddresses(cluster.nodes()));
    } else if (masterreplica != null && !masterreplica.nodes().isEmpty()) {
      servers =
          config
              .useReplicatedServers()
              .setDatabase(database)
              .addNodeAddress(toAddresses(masterreplica.nodes()));
    } else {

      servers =
          config
              .useSingleServer()
              .setDatabase(database)
              .setAddress(toAddress(formatAddress(host.strip(), port)))
              .setConnectionMinimumIdleSize(IDLE_CONNECTION_COUNT)
              .setSubscriptionConnectionMinimumIdleSize(0);
    }
    if (servers instanceof BaseMasterSlaveServersConfig<?> replicated) {
      replicated.setReadMode(ReadMode.MASTER);
      replicated.setMasterConnectionMinimumIdleSize(IDLE_CONNECTION_COUNT);
      replicated.setSlaveConnectionMinimumIdleSize(0);
      replicated.setSubscriptionConnectionMinimumIdleSize(0);
    }
    servers.setClientName(emptyToNull(clientName));
    if (timeout != null) {
      servers.setTimeout(Math.toIntExact(timeout.toMillis()));
    }
    if (connectTimeout != null) {
      servers.setConnectTimeout(Math.toIntExact(connectTimeout.toMillis()));
    }
    if (sslBundle != null) {
      SslManagerBundle managers = sslBundle.getManagers();
      config
          .setSslTrustManagerFactory(managers.getTrustManagerFactory())
          .setSslKeyManagerFactory(managers.getKeyManagerFactory());
    }
    return config;
  }

  @Override
  public String toString() {
    return "spring.data.redis";
  } // It holds passwords.

  private String[] toAddresses(List<String> nodes) {
    return nodes.stream().map(this::toAddress).toArray(String[]::new);
  }

  private String toAddress(String node) {
    return (requireNonNullElse(ssl.enabled(), emptyToNull(ssl.bundle()) != null)
            ? "rediss://"
            : "redis://")
        + node.strip();
  }

  private static @Nullable String emptyToNull(@Nullable String text) {
    return text == null || text.isEmpty() ? null : text;
  }

  private static @Nullable String decode(@Nullable String text) {
    return text == null ? null : StringUtils.uriDecode(text, UTF_8);
  }
}
