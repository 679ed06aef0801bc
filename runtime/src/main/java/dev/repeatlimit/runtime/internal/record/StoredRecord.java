package dev.repeatlimit.runtime.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A lock record or a completion record. Its bytes are {@code 1|state|token}, followed by as many of
 * {@code |fingerprint|detail|result} as it needs.
 *
 * @param detail the hold time of a {@code HOLDING} record, or the digest of a result's caller
 */
@SuppressWarnings("ArrayRecordComponent") // Results may be large, so they are not copied.
public record StoredRecord(
    State state, String token, String fingerprint, String detail, byte @Nullable [] result) {
  private static final String VERSION = "1";
  private static final char SEPARATOR = '|';
  private static final int TEXT_FIELD_COUNT = 5;

  /** The second field of a record. */
  public enum State {
    RUNNING("run"),
    /** Running, with an expiry so far past the lease that the record outlives a crash. */
    HOLDING("hold"),
    DONE("done"),
    FAILED("failed");

    private final String storedName;

    State(String storedName) {
      this.storedName = storedName;
    }
  }

  /** Returns a lock record that blocks its key for {@code holdMillis} after its lease expires. */
  public static StoredRecord createLock(String token, String fingerprint, long holdMillis) {
    return holdMillis == 0
        ? new StoredRecord(State.RUNNING, token, fingerprint, "", null)
        : new StoredRecord(State.HOLDING, token, fingerprint, Long.toString(holdMillis), null);
  }

  /** Returns the completion record of a success under this lock record. */
  public StoredRecord toDone(String callerDigest, byte @Nullable [] result) {
    return new StoredRecord(State.DONE, token, fingerprint, callerDigest, result);
  }

  /** Returns the completion record that blocks this lock record's key. */
  public StoredRecord toFailed() {
    return new StoredRecord(State.FAILED, token, fingerprint, "", null);
  }

  /** Returns the stored form. */
  public byte[] toBytes() {
    String text = VERSION + SEPARATOR + state.storedName + SEPARATOR + token;
    if (result != null) {
      byte[] header =
          (text + SEPARATOR + fingerprint + SEPARATOR + detail + SEPARATOR).getBytes(UTF_8);
      return ByteBuffer.allocate(header.length + result.length).put(header).put(result).array();
    } else if (!detail.isEmpty()) {
      text += SEPARATOR + fingerprint + SEPARATOR + detail;
    } else if (!fingerprint.isEmpty()) {
      text += SEPARATOR + fingerprint;
    }
    return text.getBytes(UTF_8);
  }

  /** Returns null if {@code bytes} is not a record that this version can read. */
  static @Nullable StoredRecord parse(byte[] bytes) {
    String[] fields = {"", "", "", "", ""};
    int start = 0;
    for (int field = 0; field < TEXT_FIELD_COUNT && start <= bytes.length; field++) {
      int end = start;
      while (end < bytes.length && bytes[end] != SEPARATOR) {
        end++;
      }
      fields[field] = new String(bytes, start, end - start, UTF_8);
      start = end + 1;
    }
    if (!fields[0].equals(VERSION) || fields[2].isEmpty()) {
      return null;
    }
    for (State state : State.values()) {
      if (state.storedName.equals(fields[1])
          && (state != State.HOLDING || fields[4].matches("[0-9]{1,18}"))) {
        byte[] result =
            start > bytes.length ? null : Arrays.copyOfRange(bytes, start, bytes.length);
        return new StoredRecord(state, fields[2], fields[3], fields[4], result);
      }
    }
    return null;
  }
}
