package dev.repeatlimit.bench.guards;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.repeatlimit.testing.RespConnection;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The minimum cost in Redis and the kernel: one socket without a client library, a SET per claim,
 * and one owner-checking script for all finishes.
 */
final class SocketBatchingBaseline extends BatchingBaseline {
  private static final String FINISH =
      """
      local call, keys, locks, completed = redis.call, KEYS, ARGV, 0
      for i, held in ipairs(call('MGET', unpack(keys))) do
        if held == locks[i] then
          call('PSETEX', keys[i], '%s000', 'done')
          completed = completed + 1
        end
      end
      return completed
      """
          .formatted(GuardImplementation.DURATION_SECONDS);

  private final Queue<Batch> inFlightBatches = new ConcurrentLinkedQueue<>();
  private final String finishSha;
  private final Socket socket;

  SocketBatchingBaseline(int port) {
    try (RespConnection redis = new RespConnection(port)) {
      finishSha = redis.call("SCRIPT", "LOAD", FINISH);
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setTcpNoDelay(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Thread reader = new Thread(this::readUntilRedisStops, "shared-socket");
    reader.setDaemon(true);
    reader.start();
  }

  @Override
  void send(Batch batch) {
    inFlightBatches.add(batch);
    try {
      socket.getOutputStream().write(encodeCommands(batch).getBytes(US_ASCII));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String encodeCommands(Batch batch) {
    StringBuilder out = new StringBuilder(4096);
    for (Request claim : batch.claims()) {
      out.append("*6\r\n");
      append(out, "SET", claim.key(), claim.lock(), "NX", "PX", "30000");
    }
    int finishes = batch.finishes().size();
    if (finishes > 0) {
      out.append('*').append(3 + 2 * finishes).append("\r\n");
      append(out, "EVALSHA", finishSha, Integer.toString(finishes));
      batch.finishes().forEach(finish -> append(out, finish.key()));
      batch.finishes().forEach(finish -> append(out, finish.lock()));
    }
    return out.toString();
  }

  private static void append(StringBuilder out, String... arguments) {
    for (String argument : arguments) {
      out.append('$').append(argument.length()).append("\r\n").append(argument).append("\r\n");
    }
  }

  private void readUntilRedisStops() {
    try (BufferedReader replies =
        new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII))) {
      for (String first = replies.readLine(); first != null; first = replies.readLine()) {
        Batch batch = inFlightBatches.remove();
        String reply = first;
        int remainingReplyCount = batch.claims().size() + Math.min(1, batch.finishes().size());
        for (Request claim : batch.claims()) {
          claim.accepted().complete("+OK".equals(reply));
          reply = --remainingReplyCount > 0 ? replies.readLine() : reply;
        }
        boolean allCompleted = (":" + batch.finishes().size()).equals(reply);
        batch.finishes().forEach(finish -> finish.accepted().complete(allCompleted));
        onBatchCompleted();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      failAllCallers();
    }
  }
}
