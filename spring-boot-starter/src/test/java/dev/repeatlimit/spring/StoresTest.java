package dev.repeatlimit.spring;

import static dev.repeatlimit.spring.TestApplications.assertGuarded;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import dev.repeatlimit.spring.support.RepeatLimitProperties;
import dev.repeatlimit.testing.DatabaseServer;
import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.RedisCluster;
import dev.repeatlimit.testing.RedisServer;
import dev.repeatlimit.testing.RespConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RedissonClient;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.MapPropertySource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class StoresTest {
  private static final ApplicationContextRunner APP =
      TestApplications.createRunner(WiringTest.WebOrders.class);
  @TempDir Path directory;

  private static void assertWorks(ApplicationContextRunner app, int id, String... properties) {
    app.withPropertyValues(properties)
        .run(context -> assertGuarded(() -> context.getBean(WiringTest.Orders.class).create(id)));
  }

  @Test
  void redis_clientBean_isUsedWithApplicationNamespace() {
    try (RedisServer redis = RedisServer.start()) {
      ApplicationContextRunner app =
          APP.withBean(
              RedissonClient.class,
              redis::createClient,
              definition -> definition.setDestroyMethodName("shutdown"));
      assertWorks(app, 1, "spring.application.name=shop");
      assertWorks(app, 2, "spring.application.name=shop", "repeatlimit.namespace=own");
      assertThat(redis.command("KEYS", "*").lines())
          .map(key -> key.replaceAll(":.*:", " "))
          .containsExactlyInAnyOrder("shop 1", "own 2");
    }
  }

  @Test
  void redis_urlOrProperties_createsClient() {
    try (RedisServer redis = RedisServer.start()) {
      redis.command("ACL", "SETUSER", "shop", "on", ">p@ss:w/rd", "~*", "&*", "+@all");
      try (RespConnection admin = new RespConnection(redis.getPort())) {
        admin.call("CONFIG", "SET", "requirepass", "secret");
        assertWorks(
            APP,
            1,
            "spring.data.redis.url=REDIS://shop:p%40ss%3Aw%2Frd@127.0.0.1:"
                + redis.getPort()
                + "/3");
        assertWorks(
            APP,
            2,
            "spring.data.redis.url=redis://secret@127.0.0.1:" + redis.getPort(),
            "spring.data.redis.database=3");
        assertWorks(
            APP,
            3,
            "spring.data.redis.host=127.0.0.1",
            "spring.data.redis.port=" + redis.getPort(),
            "spring.data.redis.username=shop",
            "spring.data.redis.password=p@ss:w/rd",
            "spring.data.redis.database=3",
            "spring.data.redis.timeout=2s");
        assertThat(admin.call("INFO", "keyspace")).contains("db3:keys=3");
      }
    }
  }

  @Test
  void redis_sslBundle_usesTls() {
    Executables.runCommand(
        directory,
        List.of(
            "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
                .split(" ", 0)));
    int port = Executables.findFreePort();
    try (RedisServer redis =
        RedisServer.start(
            "--tls-port",
            "" + port,
            "--tls-cert-file",
            directory + "/cert.pem",
            "--tls-key-file",
            directory + "/key.pem",
            "--tls-auth-clients",
            "no")) {
      assertWorks(
          APP.withConfiguration(AutoConfigurations.of(SslAutoConfiguration.class)),
          1,
          "spring.data.redis.host=127.0.0.1",
          "spring.data.redis.port=" + port,
          "spring.data.redis.ssl.bundle=redis",
          "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + directory + "/cert.pem");
      assertThat(redis.command("DBSIZE")).isEqualTo("1");
    }
  }

  @Test
  @org.junit.jupiter.api.Tag("slow")
  void redis_sentinelClusterOrReplicas_connects() {
    try (RedisServer master = RedisServer.start();
        RedisServer sentinel = RedisServer.startSentinel(master, "main");
        RedisCluster cluster = new RedisCluster()) {
      assertWorks(
          APP,
          1,
          "spring.data.redis.sentinel.master=main",
          "spring.data.redis.sentinel.nodes=127.0.0.1:" + sentinel.getPort());
      assertWorks(
          APP,
          1,
          "spring.data.redis.cluster.nodes=127.0.0.1:"
              + cluster.master(0).getPort()
              + " , 127.0.0.1:"
              + cluster.master(1).getPort());
      assertWorks(APP, 2, "spring.data.redis.masterreplica.nodes=127.0.0.1:" + master.getPort());
      assertThat(master.command("DBSIZE")).isEqualTo("2");
    }
  }

  /** Has the properties of Boot's interface, whose name differs between its versions. */
  interface RedisConnectionDetails extends ConnectionDetails {
    Standalone getStandalone();
  }

  record Standalone(int port) {
    public String getHost() {
      return "127.0.0.1";
    }

    public int getPort() {
      return port;
    }

    public int getDatabase() {
      return 2;
    }
  }

  @Test
  void redis_connectionDetailsBean_takesPrecedenceAndOpensFewConnections() {
    try (RedisServer redis = RedisServer.start()) {
      APP.withPropertyValues(
              "spring.data.redis.url=redis://127.0.0.1:" + Executables.findFreePort())
          .withBean(RedisConnectionDetails.class, () -> () -> new Standalone(redis.getPort()))
          .run(context -> {
            assertGuarded(() -> context.getBean(WiringTest.Orders.class).create(1));
            assertThat(redis.command("INFO", "keyspace")).contains("db2:keys=1");
            assertThat(redis.command("INFO", "clients"))
                .containsPattern("connected_clients:\\d\\s");
          });
    }
  }

  @Test
  void redis_evictingPolicy_failsStartUpUnlessAllowed() {
    try (RedisServer redis =
        RedisServer.start("--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru")) {
      ApplicationContextRunner app =
          APP.withPropertyValues("spring.data.redis.url=" + redis.getUrl());
      app.run(context ->
          assertThat(context)
              .getFailure()
              .hasStackTraceContaining("repeatlimit.redis.allow-eviction=true"));
      assertWorks(app, 1, "repeatlimit.redis.allow-eviction=true");
    }
  }

  @Test
  void jdbc_routingDataSource_failsStartUpUnlessOneDatabaseIsNamed() {
    DataSource database = new DriverManagerDataSource("jdbc:h2:mem:routed;DB_CLOSE_DELAY=-1");
    AbstractRoutingDataSource routing =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return "tenant";
          }
        };
    routing.setTargetDataSources(Map.of("tenant", database));
    routing.afterPropertiesSet();
    ApplicationContextRunner app =
        APP.withPropertyValues("repeatlimit.store=jdbc")
            .withBean("records", DataSource.class, () -> database)
            .withBean(
                "routing",
                DataSource.class,
                () -> new LazyConnectionDataSourceProxy(routing),
                definition -> definition.setPrimary(true));
    app.run(context ->
        assertThat(context)
            .getFailure()
            .hasStackTraceContaining("Set repeatlimit.jdbc.data-source"));
    assertWorks(app, 1, "repeatlimit.jdbc.data-source=records");
  }

  @Test
  void jdbc_transactionAwareProxy_joinsCallersTransaction() {
    DataSource proxy =
        new TransactionAwareDataSourceProxy(
            new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID()));
    APP.withPropertyValues("repeatlimit.store=jdbc")
        .withBean(DataSource.class, () -> proxy)
        .run(context ->
            new TransactionTemplate(new JdbcTransactionManager(proxy))
                .executeWithoutResult(status -> {
                  context.getBean(WiringTest.Orders.class).create(1);
                  assertThat(
                          new JdbcTemplate(proxy)
                              .queryForObject(
                                  "SELECT UTF8TOSTRING(record_value) FROM repeatlimit_record",
                                  String.class))
                      .startsWith("1|done");
                  status.setRollbackOnly();
                }));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void jdbc_transactionOnOtherDatabase_keepsRecordOutOfUnrelatedConnection(
      boolean insideOwnTransaction) {
    HikariDataSource pool = DatabaseServer.createPool("jdbc:h2:mem:" + UUID.randomUUID(), 2);
    pool.setAutoCommit(false);
    TransactionTemplate other =
        new TransactionTemplate(
            new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:ledger")));
    APP.withPropertyValues("repeatlimit.store=jdbc")
        .withBean(HikariDataSource.class, () -> pool)
        .run(context -> {
          Runnable call =
              () ->
                  other.executeWithoutResult(_ -> {
                    new JdbcTemplate(pool).execute("SELECT 1");
                    context.getBean(WiringTest.Orders.class).create(1);
                  });
          assertGuarded(
              !insideOwnTransaction
                  ? call
                  : () ->
                      new TransactionTemplate(new JdbcTransactionManager(pool))
                          .executeWithoutResult(outer -> {
                            outer.setRollbackOnly();
                            call.run();
                          }));
        });
  }

  @Test
  void startUp_storeMisconfigured_failsWithoutFallback() {
    APP.withPropertyValues("spring.data.redis.url=redis://127.0.0.1:" + Executables.findFreePort())
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContaining("RepeatLimit cannot reach Redis"));
    APP.withPropertyValues("repeatlimit.store=jdbc")
        .run(
            context -> assertThat(context).getFailure().hasMessageContaining("needs a DataSource"));
    APP.withPropertyValues("repeatlimit.store=redsi")
        .run(context -> assertThat(context).getFailure().hasStackTraceContaining("redsi"));
    APP.withPropertyValues("spring.data.redis.url=http://:secret@127.0.0.1")
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContaining("must look like")
                .hasMessageNotContaining("secret"));
  }

  @Test
  void properties_spacesAndLetterCase_areAccepted() {
    APP.withSystemProperties()
        .withInitializer(context ->
            context
                .getEnvironment()
                .getPropertySources()
                .addFirst(
                    new MapPropertySource(
                        "typed",
                        Map.of("repeatlimit.store", " Memory \r", "repeatlimit.lease", "45"))))
        .run(context -> {
          assertThat(context.getBean(Store.class)).isInstanceOf(InMemoryStore.class);
          assertThat(context.getBean(RepeatLimitProperties.class).lease())
              .isEqualTo(Duration.ofSeconds(45));
        });
  }
}
