package dev.repeatlimit.runtime.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.internal.batch.RequestBatcher;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One store request, and the next SQL step that it needs. Its steps are never concurrent. */
final class SqlRequest implements RequestBatcher.Request {
  enum Kind {
    CLAIM,
    READ,
    REPLACE,
    REMOVE
  }

  enum Step {
    LOOKUP,
    INSERT,
    UPDATE,
    DELETE,
    DONE
  }

  final Kind kind;
  final String key;
  final byte[] keyBytes;
  final byte[] expected;
  final byte[] record;
  final long ttlMillis;
  final long createdAt = System.nanoTime();
  private final CompletableFuture<@Nullable Object> reply = new CompletableFuture<>();
  private Step step;
  private int stepCount;
  private @Nullable Object result;

  SqlRequest(Kind kind, String key, byte[] expected, byte[] record, long ttlMillis) {
    this.kind = kind;
    this.key = key;
    this.keyBytes = key.getBytes(UTF_8); // Bytes, so that no collation can make two keys equal.
    this.expected = expected;
    this.record = record;
    this.ttlMillis = ttlMillis;
    this.step = getFirstStep();
  }

  static SqlRequest createClaim(String key, byte[] record, long ttlMillis) {
    return new SqlRequest(Kind.CLAIM, key, record, record, ttlMillis);
  }

  static SqlRequest createRead(String key) {
    return new SqlRequest(Kind.READ, key, new byte[0], new byte[0], 0);
  }

  private Step getFirstStep() {
    return switch (kind) {
      case CLAIM -> Step.INSERT;
      case READ -> Step.LOOKUP;
      case REPLACE -> Step.UPDATE;
      case REMOVE -> Step.DELETE;
    };
  }

  @Override
  public CompletableFuture<@Nullable Object> getReply() {
    return reply;
  }

  @Override
  public int getByteCount() {
    return keyBytes.length + expected.length + record.length;
  }

  Step getStep() {
    return step;
  }

  /** Returns the result, which counts only once the transaction of the last step has committed. */
  @Nullable Object getResult() {
    return result;
  }

  /** Chooses the next step from the key's current {@code row}, which may be expired or null. */
  void handleRow(Store.@Nullable Entry row) {
    Store.Entry live = row != null && row.ttlMillis() > 0 ? row : null;
    boolean isOwn =
        live != null
            && (Arrays.equals(live.record(), expected)
                || (kind == Kind.REPLACE && Arrays.equals(live.record(), record)));
    result = kind == Kind.CLAIM || kind == Kind.READ ? live : (Object) false;
    step =
        switch (kind) {
          case READ -> Step.DONE;
          case CLAIM -> row == null ? Step.INSERT : live == null || isOwn ? Step.UPDATE : Step.DONE;
          case REPLACE, REMOVE -> isOwn ? getFirstStep() : Step.DONE;
        };
  }

  void handleWritten() {
    result = kind == Kind.CLAIM ? null : (Object) true;
    step = Step.DONE;
  }

  /** The write changed no row, because the row differs or is locked. A lookup tells which. */
  void handleSkipped() {
    step = kind == Kind.CLAIM ? Step.INSERT : Step.LOOKUP;
  }

  /** Another open transaction has written the key. Only a claim can be answered without waiting. */
  void handleUncommitted() {
    if (kind == Kind.CLAIM) {
      result = Store.Entry.UNCOMMITTED;
      step = Step.DONE;
    }
  }

  /** Starts again, because the transaction of the last step rolled back. */
  void reset() {
    step = getFirstStep();
  }

  /** Whether the row has been locked for longer than the purge locks an expired one. */
  boolean hasBackedOff() {
    return stepCount > 10;
  }

  /** Counts a repetition. More than a lookup and a write mean that the row is locked. */
  boolean shouldBackOff() {
    return ++stepCount > 2;
  }
}
