package dev.repeatlimit.testing;

import static dev.repeatlimit.testing.Polling.waitUntil;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A RabbitMQ node with default settings and its own epmd, all on free loopback ports. */
public final class RabbitServer implements AutoCloseable {
  private final int port = Executables.findFreePort();
  private final ChildProcess epmd;
  private final ChildProcess node;

  private RabbitServer() throws IOException {
    Path directory = Executables.createTempDirectory();
    Path program = Path.of(Executables.findInstalled("rabbitmq", "rabbitmq-server"));
    int epmdPort = Executables.findFreePort();
    Files.writeString(
        directory.resolve("rabbitmq.conf"), "listeners.tcp.1 = 127.0.0.1:" + port + "\n");
    Files.writeString(directory.resolve("plugins"), "[].\n");
    epmd =
        ChildProcess.start(
            directory,
            List.of(
                Executables.findInstalled("rabbitmq", "epmd"),
                "-address",
                "127.0.0.1",
                "-port",
                "" + epmdPort));
    waitUntil(
        "epmd listens on port " + epmdPort,
        () -> {
          try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), epmdPort)) {
            return socket.isConnected();
          }
        });
    node =
        ChildProcess.start(
            directory,
            List.of(
                "env",
                "PATH=" + program.getParent() + ":" + System.getenv("PATH"),
                "HOME=" + directory,
                "ERL_EPMD_ADDRESS=127.0.0.1",
                "ERL_EPMD_PORT=" + epmdPort,
                "RABBITMQ_NODENAME=test@localhost",
                "RABBITMQ_DIST_PORT=" + Executables.findFreePort(),
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none",
                "RABBITMQ_CONFIG_FILE=" + directory.resolve("rabbitmq.conf"),
                "RABBITMQ_ENABLED_PLUGINS_FILE=" + directory.resolve("plugins"),
                "RABBITMQ_MNESIA_BASE=" + directory.resolve("data"),
                "RABBITMQ_LOG_BASE=" + directory,
                "RABBITMQ_LOGS=-",
                program.toString()));
    node.awaitOutput("Server startup complete");
  }

  public static RabbitServer start() {
    try {
      return new RabbitServer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int getPort() {
    return port;
  }

  @Override
  public void close() {
    node.kill();
    epmd.kill();
  }
}
