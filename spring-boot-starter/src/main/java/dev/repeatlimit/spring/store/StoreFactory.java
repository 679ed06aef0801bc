package dev.repeatlimit.spring.store;

import static java.util.Objects.requireNonNullElseGet;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.jdbc.JdbcStore;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import dev.repeatlimit.runtime.redis.RedissonStore;
import dev.repeatlimit.spring.support.ClasspathDetector;
import dev.repeatlimit.spring.support.RepeatLimitProperties;
import dev.repeatlimit.spring.transaction.SpringTransactions;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.util.StringUtils;

/**
 * Creates the store that the properties select, and owns the Redis client if it had to create one.
 */
public final class StoreFactory implements AutoCloseable {
  private final ApplicationContext context;
  private @Nullable RedissonClient ownClient;

  public StoreFactory(ApplicationContext context) {
    this.context = context;
  }

  public Store create(RepeatLimitProperties properties) {
    return switch (properties.store()) {
      case REDIS -> createRedisStore(properties.redis());
      case JDBC -> createJdbcStore(properties.jdbc());
      case MEMORY -> InMemoryStore.create(properties.memory().maxKeys());
    };
  }

  private Store createRedisStore(RepeatLimitProperties.Redis settings) {
    RedissonStore store =
        RedissonStore.create(
            context.getBeanProvider(RedissonClient.class).getIfAvailable(this::createClient),
            settings.replicaWait());
    return settings.allowEviction() ? store.allowEviction() : store;
  }

  private RedissonClient createClient() {
    RedisSettings properties = RedisSettings.of(context.getEnvironment());
    Object details = RedisConnectionDetailsReader.findBean(context);
    Config config =
        details == null
            ? properties.toConfig(properties.findSslBundle(() -> context.getBean(SslBundles.class)))
            : RedisConnectionDetailsReader.toSettings(details, properties)
                .toConfig(RedisConnectionDetailsReader.getSslBundle(details));
    try {
      ownClient = Redisson.create(config);
      return ownClient;
    } catch (org.redisson.client.RedisException failure) {
      throw new IllegalStateException(
          "RepeatLimit cannot reach Redis. Check spring.data.redis.*, or set repeatlimit.store to jdbc, or to memory for a single process.",
          failure);
    }
  }

  private Store createJdbcStore(RepeatLimitProperties.Jdbc settings) {
    DataSource dataSource =
        StringUtils.hasText(settings.dataSource())
            ? context.getBean(settings.dataSource().strip(), DataSource.class)
            : context.getBeanProvider(DataSource.class).getIfAvailable();
    if (dataSource == null || !ClasspathDetector.HAS_JDBC) {
      throw new IllegalStateException(
          "repeatlimit.store is jdbc, which needs a DataSource. Add spring-boot-starter-jdbc, and set spring.datasource.url.");
    }
    DataSources.requireSingleDatabase(dataSource);
    JdbcStore store =
        SpringTransactions.createStore(
            dataSource,
            DataSources.unwrapProxies(dataSource),
            settings.sameTransaction() ? context : null);
    return requireNonNullElseGet(settings.createTable(), () -> isH2(dataSource))
        ? store.createTable()
        : store;
  }

  private static boolean isH2(DataSource dataSource) {
    try (Connection connection = dataSource.getConnection()) {
      return connection.getMetaData().getDatabaseProductName().equals("H2");
    } catch (SQLException failure) {
      throw new IllegalStateException(
          "RepeatLimit cannot reach the database. Check spring.datasource.*.", failure);
    }
  }

  @Override
  public void close() {
    if (ownClient != null) {
      ownClient.shutdown();
    }
  }
}
