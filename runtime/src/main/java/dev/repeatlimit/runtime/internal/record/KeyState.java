package dev.repeatlimit.runtime.internal.record;

import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.Store;
import org.jspecify.annotations.Nullable;

/**
 * The state of a key that has a record.
 *
 * @param record null if the record is uncommitted or unreadable
 */
public record KeyState(Status status, @Nullable StoredRecord record) {
  /** Returns the state that the store's {@code entry} represents. */
  public static KeyState fromEntry(Store.Entry entry) {
    if (entry.equals(Store.Entry.UNCOMMITTED)) {
      return new KeyState(Status.IN_PROGRESS, null);
    }
    StoredRecord record = StoredRecord.parse(entry.record());
    return record == null
            || (record.state() == StoredRecord.State.HOLDING
                && entry.ttlMillis() <= Long.parseLong(record.detail()))
        ? new KeyState(Status.OUTCOME_UNKNOWN, record)
        : fromRecord(record);
  }

  /** Returns the state of {@code record}, whose lease has not expired. */
  public static KeyState fromRecord(StoredRecord record) {
    Status status =
        switch (record.state()) {
          case RUNNING, HOLDING -> Status.IN_PROGRESS;
          case DONE -> Status.DONE;
          case FAILED -> Status.OUTCOME_UNKNOWN;
        };
    return new KeyState(status, record);
  }
}
