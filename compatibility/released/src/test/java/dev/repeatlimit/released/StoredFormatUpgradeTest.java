package dev.repeatlimit.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.repeatlimit.OnFailure;
import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.InProgressException;
import dev.repeatlimit.runtime.Key;
import dev.repeatlimit.runtime.Operation;
import dev.repeatlimit.runtime.OutcomeUnknownException;
import dev.repeatlimit.runtime.PayloadMismatchException;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.key.Digests;
import dev.repeatlimit.runtime.jackson.JacksonCodec;
import dev.repeatlimit.runtime.jdbc.JdbcStore;
import dev.repeatlimit.runtime.jdbc.Transactions;
import dev.repeatlimit.runtime.redis.RedissonStore;
import dev.repeatlimit.testing.DatabaseServer;
import dev.repeatlimit.testing.RedisServer;
import dev.repeatlimit.testing.ReleasedBuild;
import java.security.Identity;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

/** Records that the released commit wrote still reject and replay their duplicates. */
class StoredFormatUpgradeTest {
  private static final Map<String, String> PIN_CHANGE =
      Map.of("currentPin", "1234", "nextPin", "9876");

  /** Runs in a child JVM on the released runtime, so it uses only the released API. */
  public static final class ReleasedWriter {
    public static void main(String[] arguments) {
      Store store = createStore(arguments[0]);
      Idempotency idempotency = Idempotency.builder(store).codec(JacksonCodec.create()).build();
      Operation<String> operation = createOperation(idempotency);
      getKeys().forEach(key -> operation.call(key, () -> "first"));
      operation.call(Key.of("\"quoted\"").withFingerprint("\"quoted\""), () -> "first");
      var _ = operation.begin(Key.of(Map.of("state", "running")));
      idempotency
          .operation("op")
          .duration(Duration.ofMinutes(10))
          .onFailure(OnFailure.BLOCK)
          .build()
          .begin(Key.of(Map.of("state", "failed")))
          .failed();
      Runtime.getRuntime().halt(0);
    }

    /** A scalar key, a whole object, and a whole object that format 1 shortens. */
    private static List<Key> getKeys() {
      return List.of(
          Key.of(7, "plain"),
          Key.of(7, PIN_CHANGE).withFingerprint(PIN_CHANGE),
          Key.of(Map.of("text", "x".repeat(300))));
    }

    private static Store createStore(String url) {
      return url.startsWith("redis")
          ? RedissonStore.create(Redisson.create(RedisServer.createConfig(url)))
          : JdbcStore.create(DatabaseServer.createPool(url, 4)).createTable();
    }

    private static Operation<String> createOperation(Idempotency idempotency) {
      return idempotency
          .operation("op")
          .duration(Duration.ofMinutes(10))
          .replay(String.class)
          .build();
    }

    private ReleasedWriter() {}
  }

  private static void assertUpgraded(String url, Store store) {
    ReleasedBuild.startJvm(ReleasedWriter.class, url).awaitExit();
    // The caller has an identity that format 1 did not store.
    CallerContext context =
        new CallerContext() {
          @Override
          public Identity getIdentity() {
            return new Identity("token", null, () -> {});
          }
        };
    try (Idempotency idempotency =
        Idempotency.builder(store).codec(JacksonCodec.create()).callerContext(context).build()) {
      Operation<String> operation = ReleasedWriter.createOperation(idempotency);
      Key quotedHeader =
          key -> {
            key.part("#key").add(key.unquoteHeader("\"quoted\""));
            key.beginFingerprint();
            key.part("#key").add(key.unquoteHeader("\"quoted\""));
          };
      assertThat(Stream.concat(ReleasedWriter.getKeys().stream(), Stream.of(quotedHeader)))
          .allSatisfy(key ->
              assertThat(operation.<String, RuntimeException>call(key, () -> "second"))
                  .isEqualTo("first"));
      assertThatThrownBy(() -> operation.begin(Key.of(7, PIN_CHANGE).withFingerprint("other")))
          .isInstanceOf(PayloadMismatchException.class);
      assertThatThrownBy(() -> operation.begin(Key.of(Map.of("state", "running"))))
          .isInstanceOf(InProgressException.class);
      assertThatThrownBy(() -> operation.begin(Key.of(Map.of("state", "failed"))))
          .isInstanceOf(OutcomeUnknownException.class);
      assertThat(idempotency.status("op", 7, PIN_CHANGE)).isEqualTo(Status.DONE);

      assertThat(idempotency.forget("op", 7, PIN_CHANGE)).isTrue();
      assertThat(operation.<String, RuntimeException>call(Key.of(7, PIN_CHANGE), () -> "second"))
          .isEqualTo("second");
      String format1Key = "repeatlimit:op:7:(currentPin=1234,nextPin=9876)";
      assertThat(store.read(format1Key).join()).isNull();
      assertThat(store.read("repeatlimit:op:#" + Digests.toHexDigest(format1Key)).join())
          .isNotNull();
    }
  }

  @Test
  void redis_format1Records_areHonored() {
    try (RedisServer redis = RedisServer.start()) {
      RedissonClient client = redis.createClient();
      assertUpgraded(redis.getUrl(), RedissonStore.create(client));
      assertThat(redis.command("KEYS", "*")).doesNotContain("Pin");
      client.shutdown();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void postgresql_format1Records_areHonored(boolean inTransaction) throws SQLException {
    try (DatabaseServer server = DatabaseServer.startPostgresql();
        HikariDataSource pool = DatabaseServer.createPool(server.getUrl(), 4);
        Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      Transactions transactions =
          new Transactions() {
            @Override
            public boolean isAvailable() {
              return inTransaction;
            }

            @Override
            public Transaction begin() {
              return new Transaction() {
                @Override
                public Connection connection() {
                  return connection;
                }

                @Override
                public void commit() throws SQLException {
                  connection.commit();
                }

                @Override
                public void rollback() throws SQLException {
                  connection.rollback();
                }
              };
            }
          };
      assertUpgraded(server.getUrl(), JdbcStore.sameTransaction(pool, transactions));
    }
  }
}
