package dev.repeatlimit.runtime.internal.call;

import dev.repeatlimit.runtime.CallerContext;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.ResultCodec;
import dev.repeatlimit.runtime.internal.key.Digests;
import dev.repeatlimit.runtime.internal.record.StoredRecord;
import java.io.NotSerializableException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Stores the results of one operation in its completion records, bound to their caller. */
public final class ResultSerializer {
  private static final byte[] NULL_RESULT = new byte[0];

  /** A deserialized result, which may be null. */
  record Copy(@Nullable Object result) {}

  private final String operation;
  private final ResultCodec.Converter converter;
  private final RuntimeContext runtime;

  /** Creates the serializer for results of {@code type}. */
  public ResultSerializer(String operation, Type type, RuntimeContext runtime) {
    ResultCodec codec = runtime.codec();
    if (codec == null) {
      throw new IllegalStateException(
          operation
              + ": REPLAY needs a codec. Build with Idempotency.builder(store).codec(JacksonCodec.create())");
    }
    this.operation = operation;
    this.converter = codec.converterFor(type);
    this.runtime = runtime;
  }

  /** Returns the {@code done} record, which has no result if {@code result} cannot be replayed. */
  StoredRecord createCompletionRecord(
      StoredRecord lockRecord, @Nullable Object result, CallerContext.Identity identity) {
    int maxBytes = runtime.maxResultBytes();
    try {
      byte[] bytes = result == null ? NULL_RESULT : converter.encode(result, maxBytes);
      if (bytes == null || bytes.length > maxBytes) {
        reportNotReplayable("it is over the limit of " + maxBytes + " bytes");
      } else if (result != null && bytes.length == 0) {
        reportNotReplayable("the codec wrote no bytes");
      } else {
        return lockRecord.toDone(getCallerDigest(identity.callerId()), bytes);
      }
    } catch (Throwable failure) {
      reportCodecFailure(failure);
    }
    return lockRecord.toDone("", null);
  }

  /** Returns a new copy of the stored result, or null if there is none for {@code identity}. */
  @Nullable Copy deserialize(StoredRecord record, CallerContext.Identity identity) {
    byte[] bytes = record.result();
    if (bytes == null
        || !(record.detail().equals(getCallerDigest(identity.callerId()))
            || record.detail().equals(getCallerDigest(identity.principal())))) {
      return null;
    }
    try {
      return new Copy(bytes.length == 0 ? null : converter.decode(bytes));
    } catch (Exception | LinkageError failure) {
      reportCodecFailure(failure);
      return null;
    }
  }

  private static String getCallerDigest(@Nullable String callerId) {
    return callerId == null ? "" : Digests.toBase64Digest(callerId);
  }

  /** A codec's message may quote the result, so only that of one exception type is logged. */
  private void reportCodecFailure(Throwable failure) {
    reportNotReplayable(
        failure instanceof NotSerializableException
            ? String.valueOf(failure.getMessage())
            : "the codec threw " + failure.getClass().getName());
  }

  private void reportNotReplayable(String reason) {
    runtime
        .events()
        .publishIncident(
            operation, Event.RESULT_NOT_REPLAYABLE, "a result cannot be replayed: " + reason);
  }
}
