package dev.repeatlimit.testing;

import static dev.repeatlimit.testing.Polling.waitUntil;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A Kafka node from the test class path, on free loopback ports. Kafka's embedded test cluster
 * would listen on every interface.
 */
public final class KafkaServer implements AutoCloseable {
  private static final String CLUSTER_ID = "AAAAAAAAAAAAAAAAAAAAAg";

  private final int port = Executables.findFreePort();
  private final ChildProcess process;

  private KafkaServer() throws IOException, ClassNotFoundException {
    Path directory = Executables.createTempDirectory();
    Path config =
        Files.writeString(
            directory.resolve("server.properties"),
            createConfig(port, Executables.findFreePort(), directory.resolve("data")));
    Path logging =
        Files.writeString(
            directory.resolve("logback.xml"),
            "<configuration><root level=\"OFF\"/></configuration>");
    String java = Executables.findJdkTool("java");
    List<String> options = List.of("-Dlogback.configurationFile=" + logging);
    ChildProcess.startJvm(
            java,
            options,
            Class.forName("kafka.tools.StorageTool"),
            "format",
            "-t",
            CLUSTER_ID,
            "-c",
            config)
        .awaitExit();
    process = ChildProcess.startJvm(java, options, Class.forName("kafka.Kafka"), config);
    waitUntil(
        "Kafka listens on port " + port,
        () -> {
          try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
          }
        });
  }

  /** Differs from the defaults only as a single node requires, and in the first rebalance delay. */
  private static String createConfig(int port, int controllerPort, Path dataDirectory) {
    return """
    process.roles=broker,controller
    node.id=1
    listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
    controller.listener.names=CONTROLLER
    controller.quorum.voters=1@127.0.0.1:%2$d
    log.dirs=%3$s
    group.initial.rebalance.delay.ms=0
    offsets.topic.num.partitions=1
    offsets.topic.replication.factor=1
    transaction.state.log.num.partitions=1
    transaction.state.log.replication.factor=1
    transaction.state.log.min.isr=1
    share.coordinator.state.topic.num.partitions=1
    share.coordinator.state.topic.replication.factor=1
    share.coordinator.state.topic.min.isr=1
    """
        .formatted(port, controllerPort, dataDirectory);
  }

  public static KafkaServer start() {
    try {
      return new KafkaServer();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("cannot start Kafka", e);
    }
  }

  public String getAddress() {
    return "127.0.0.1:" + port;
  }

  @Override
  public void close() {
    process.kill();
  }
}
