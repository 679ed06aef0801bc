package dev.repeatlimit.spring.support;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code repeatlimit}. A time with no unit is in seconds.
 *
 * @param store Where lock and completion records are stored.
 * @param namespace First part of each key. Defaults to spring.application.name.
 * @param lease How long a key stays locked after its process has died.
 * @param storeTimeout How long a caller waits for the store.
 * @param shutdownTimeout How long shutdown waits for running calls.
 * @param readFormat1Keys Whether keys that changed in stored format 2 are also read in format 1.
 * @param maxResultSize Largest result that is stored for REPLAY.
 * @param redis Settings of the Redis store.
 * @param jdbc Settings of the JDBC store.
 * @param memory Settings of the in-memory store.
 */
@ConfigurationProperties("repeatlimit")
public record RepeatLimitProperties(
    @DefaultValue("redis") StoreType store,
    @Nullable String namespace,
    @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS) Duration lease,
    @DefaultValue("3s") @DurationUnit(ChronoUnit.SECONDS) Duration storeTimeout,
    @DefaultValue("20s") @DurationUnit(ChronoUnit.SECONDS) Duration shutdownTimeout,
    @DefaultValue("true") boolean readFormat1Keys,
    @DefaultValue("1MB") DataSize maxResultSize,
    @DefaultValue Redis redis,
    @DefaultValue Jdbc jdbc,
    @DefaultValue Memory memory) {

  public enum StoreType {
    REDIS,
    JDBC,
    MEMORY
  }

  /**
   * The Redis store.
   *
   * @param replicaWait How long a write waits for a connected replica. 0 disables the wait.
   * @param allowEviction Whether to accept a maxmemory-policy that evicts records, and so lets
   *     duplicates run.
   */
  public record Redis(
      @DefaultValue("1s") @DurationUnit(ChronoUnit.SECONDS) Duration replicaWait,
      @DefaultValue("false") boolean allowEviction) {}

  /**
   * The JDBC store.
   *
   * @param sameTransaction Whether each call runs in one transaction with its record.
   * @param createTable Whether to create the table at start-up. Defaults to true on H2 only.
   * @param dataSource Name of the DataSource bean. Defaults to the primary one.
   */
  public record Jdbc(
      @DefaultValue("false") boolean sameTransaction,
      @Nullable Boolean createTable,
      @Nullable String dataSource) {}

  /**
   * The in-memory store.
   *
   * @param maxKeys Number of live keys past which new ones are refused.
   */
  public record Memory(@DefaultValue("1000000") int maxKeys) {}
}
