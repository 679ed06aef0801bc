package dev.repeatlimit.runtime.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.batch.RequestBatcher;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One store request, and its part of the script's argument and reply. */
public final class Command implements RequestBatcher.Request {
  public static final byte[] NONE = new byte[0];

  /** In the order that the script must meet them: see the note on memory in the script. */
  public enum Kind {
    CLAIM('c'),
    READ('g'),
    REPLACE('r'),
    REMOVE('d');

    private final byte code;

    Kind(char code) {
      this.code = (byte) code;
    }
  }

  final Kind kind;
  public final String key;
  private final byte[] expected;
  private final byte[] record;
  private final long ttlMillis;
  private final CompletableFuture<@Nullable Object> reply = new CompletableFuture<>();

  public Command(Kind kind, String key, byte[] expected, byte[] record, long ttlMillis) {
    this.kind = kind;
    this.key = key;
    this.expected = expected;
    this.record = record;
    this.ttlMillis = ttlMillis;
  }

  @Override
  public CompletableFuture<@Nullable Object> getReply() {
    return reply;
  }

  @Override
  public int getByteCount() {
    return 2 * Integer.BYTES + expected.length + record.length;
  }

  boolean sharesHeaderWith(@Nullable Command other) {
    return other != null && kind == other.kind && ttlMillis == other.ttlMillis;
  }

  int getHeaderSize() {
    return 1 + 2 * Integer.BYTES + Long.toString(ttlMillis).length();
  }

  /** Writes what this command has in common with those after it, up to the given number. */
  void writeHeaderTo(ByteBuffer argument, int last) {
    byte[] ttl = Long.toString(ttlMillis).getBytes(UTF_8);
    argument.put(kind.code).putInt(ttl.length).put(ttl).putInt(last);
  }

  void writeTo(ByteBuffer argument) {
    argument.putInt(expected.length).put(expected);
    argument.putInt(record.length).put(record);
  }

  /** Whether the next answer, a single byte, says that this command wrote its record. */
  boolean isNextReplyAWrite(ByteBuffer replies) {
    return kind != Kind.REMOVE && replies.get(replies.position()) == 'y';
  }

  /**
   * Reads this command's answer, and completes its reply.
   *
   * @param replicationError the failure to report for a write, or null
   */
  void complete(ByteBuffer replies, @Nullable RuntimeException replicationError) {
    boolean returnsEntry = kind == Kind.CLAIM || kind == Kind.READ;
    switch (replies.get()) {
      case 'y' -> {
        if (replicationError != null && kind != Kind.REMOVE) {
          reply.completeExceptionally(replicationError);
        } else {
          reply.complete(returnsEntry ? null : true);
        }
      }
      case 'n' -> reply.complete(returnsEntry ? null : false);
      case 'f' -> {
        long remaining = (long) replies.getDouble();
        reply.complete(
            new Store.Entry(readBytes(replies), remaining < 0 ? Long.MAX_VALUE : remaining));
      }
      default ->
          reply.completeExceptionally(
              RedisStoreException.fromReply(new String(readBytes(replies), UTF_8)));
    }
  }

  static byte[] readBytes(ByteBuffer replies) {
    byte[] bytes = new byte[replies.getInt()];
    replies.get(bytes);
    return bytes;
  }
}
