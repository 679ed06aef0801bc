package dev.repeatlimit.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A TCP proxy on loopback that delays or drops the traffic between a client and a server. */
public final class FaultProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final int serverPort;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicInteger remainingDropCount = new AtomicInteger();
  private final AtomicReference<@Nullable CompletableFuture<Void>> heldRequest =
      new AtomicReference<>();
  private volatile String triggerText = "EVAL";
  private volatile long replyDelayMillis;
  private volatile boolean partitioned;

  public FaultProxy(int serverPort) {
    this.serverPort = serverPort;
    try {
      listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    runInBackground(this::acceptConnections);
  }

  public int getPort() {
    return listener.getLocalPort();
  }

  public String getRedisUrl() {
    return "redis://127.0.0.1:" + getPort();
  }

  /** Lets the next {@code count} scripts run, but closes their connections before the reply. */
  public void dropReplies(int count) {
    remainingDropCount.set(count);
  }

  /**
   * Forwards the next request that contains {@code text}, and closes its connection before the
   * reply.
   */
  public void dropReplyTo(String text) {
    triggerText = text;
    dropReplies(1);
  }

  public void delayReplies(long millis) {
    replyDelayMillis = millis;
  }

  /** The next script reaches the server only when the returned future is completed. */
  public CompletableFuture<Void> delayNextRequest() {
    CompletableFuture<Void> release = new CompletableFuture<>();
    heldRequest.set(release);
    return release;
  }

  /** While {@code partitioned} is true, no bytes are forwarded in either direction. */
  public void partition(boolean partitioned) {
    this.partitioned = partitioned;
  }

  public void breakConnections() {
    sockets.forEach(this::closeSocket);
  }

  private void acceptConnections() {
    while (!listener.isClosed()) {
      try {
        connectToServer(listener.accept());
      } catch (IOException closed) {
        return;
      }
    }
  }

  private void connectToServer(Socket client) {
    try {
      Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
      sockets.addAll(List.of(client, server));
      AtomicBoolean dropReply = new AtomicBoolean();
      runInBackground(() -> forwardBytes(client, server, chunk -> filterRequest(chunk, dropReply)));
      runInBackground(() -> forwardBytes(server, client, chunk -> filterReply(dropReply)));
    } catch (IOException serverDown) {
      closeSocket(client);
    }
  }

  private boolean filterRequest(ByteBuffer chunk, AtomicBoolean dropReply) {
    if ((remainingDropCount.get() > 0 || heldRequest.get() != null)
        && ISO_8859_1.decode(chunk).toString().contains(triggerText)) {
      dropReply.compareAndSet(
          false, remainingDropCount.getAndUpdate(remaining -> Math.max(0, remaining - 1)) > 0);
      CompletableFuture<Void> release = heldRequest.getAndSet(null);
      if (release != null) {
        release.join();
      }
    }
    return true;
  }

  private boolean filterReply(AtomicBoolean dropReply) {
    if (replyDelayMillis > 0) {
      Polling.sleepMillis(replyDelayMillis);
    }
    return !dropReply.get();
  }

  private void forwardBytes(Socket source, Socket destination, Predicate<ByteBuffer> filter) {
    byte[] buffer = new byte[64 << 10];
    try {
      destination.setTcpNoDelay(true);
      for (int byteCount;
          (byteCount = source.getInputStream().read(buffer)) > 0
              && filter.test(ByteBuffer.wrap(buffer, 0, byteCount)); ) {
        while (partitioned) {
          Polling.sleepMillis(5);
        }
        destination.getOutputStream().write(buffer, 0, byteCount);
      }
    } catch (IOException connectionFailure) {
      // The finally block closes both sockets.
    } finally {
      closeSocket(source);
      closeSocket(destination);
    }
  }

  private void closeSocket(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void runInBackground(Runnable task) {
    Thread thread = new Thread(task, "fault-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    partitioned = false;
    listener.close();
    breakConnections();
  }
}
