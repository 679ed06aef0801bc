package dev.repeatlimit.testing;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A Redis or Valkey process on a free loopback port. */
public final class RedisServer implements AutoCloseable {
  private final int port = Executables.findFreePort();
  private final Path directory = Executables.createTempDirectory();
  private final List<String> command = new ArrayList<>();
  private ChildProcess process;

  private RedisServer(String program, String config, List<String> options) {
    try {
      Files.writeString(directory.resolve("server.conf"), config);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    command.addAll(List.of(program, "server.conf", "--port", "" + port, "--bind", "127.0.0.1"));
    command.addAll(options);
    process = startProcess();
  }

  /** The {@code redis-server} on the PATH, with no persistence unless the options ask for it. */
  public static RedisServer start(String... options) {
    return startProgram(Executables.findOnPath("redis-server"), options);
  }

  public static RedisServer startProgram(String program, String... options) {
    return new RedisServer(program, "save \"\"\nrepl-diskless-sync-delay 0\n", List.of(options));
  }

  public static RedisServer startSentinel(RedisServer master, String name) {
    String config =
        """
        sentinel monitor %1$s 127.0.0.1 %2$d 1
        sentinel down-after-milliseconds %1$s 1000
        sentinel failover-timeout %1$s 3000
        """
            .formatted(name, master.port);
    return new RedisServer(Executables.findOnPath("redis-server"), config, List.of("--sentinel"));
  }

  /** Starts a replica of this server, and waits until it acknowledges writes. */
  public RedisServer startReplica() {
    RedisServer replica = start("--replicaof", "127.0.0.1", "" + port);
    waitUntil(
        "the replica is online",
        () -> command("INFO", "replication").contains("port=" + replica.port + ",state=online"));
    replica.awaitAcknowledgement(this);
    return replica;
  }

  /**
   * Waits for a new replica's first acknowledgement, which takes 1 s and starts the replication
   * stream.
   */
  void awaitAcknowledgement(RedisServer master) {
    waitUntil(
        "the replication link is up",
        () -> command("INFO", "replication").contains("master_link_status:up"));
    Polling.sleepMillis(1100);
    waitUntil(
        "the replica has acknowledged an offset",
        () -> {
          master.writeTemporaryKey();
          return master
              .command("INFO", "replication")
              .matches("(?s).*port=" + port + ",state=online,offset=[1-9].*");
        });
  }

  private ChildProcess startProcess() {
    ChildProcess child = ChildProcess.start(directory, command);
    waitUntil("Redis answers on port " + port, () -> command("PING").matches("PONG|NOAUTH.*"));
    return child;
  }

  public int getPort() {
    return port;
  }

  public String getUrl() {
    return "redis://127.0.0.1:" + port;
  }

  public ChildProcess process() {
    return process;
  }

  /** Kills the server if it runs, and starts it again on the same port and files. */
  public void restart() {
    process.kill();
    process = startProcess();
  }

  /** A new client, which the caller shuts down. */
  public RedissonClient createClient() {
    return Redisson.create(createConfig(getUrl()));
  }

  public static Config createConfig(String url) {
    Config config = new Config();
    config.useSingleServer().setAddress(url);
    return config;
  }

  /** Sends one command on a new connection. An array reply is returned as lines, and nil as "". */
  public String command(String... arguments) {
    try (RespConnection connection = new RespConnection(port)) {
      return connection.call(arguments);
    }
  }

  @Override
  public void close() {
    process.kill();
  }

  /**
   * Advances the replication offset. On a Cluster, it writes a key in one of this master's slots.
   */
  private void writeTemporaryKey() {
    IntStream.range(0, 100)
        .mapToObj(i -> "offset" + i)
        .filter(key -> command("SET", key, "").equals("OK"))
        .findFirst()
        .ifPresent(key -> command("DEL", key));
  }

  /** Starts twemproxy on {@code port}, which distributes keys over {@code shards}. */
  public static ChildProcess startShardingProxy(int port, RedisServer... shards) {
    Path directory = Executables.createTempDirectory();
    String servers =
        Arrays.stream(shards)
            .map(shard -> "    - 127.0.0.1:" + shard.port + ":1\n")
            .collect(joining());
    try {
      Files.writeString(
          directory.resolve("proxy.yml"),
          // The default hash can put all of a test's sequential keys on one shard.
          "shards:\n  listen: 127.0.0.1:"
              + port
              + "\n  redis: true\n  hash: md5\n  servers:\n"
              + servers);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ChildProcess proxy =
        ChildProcess.start(
            directory,
            List.of(
                Executables.findOnPath("nutcracker"),
                "-c",
                "proxy.yml",
                "-a",
                "127.0.0.1",
                "-s",
                "" + Executables.findFreePort()));
    waitUntil(
        "the proxy accepts connections",
        () -> {
          try (RespConnection connection = new RespConnection(port)) {
            return connection.call("PING").equals("PONG");
          }
        });
    return proxy;
  }
}
